import { useState } from "preact/hooks";
import { cancel } from "./api.js";
import { bytes, count, isOver, time } from "./format.js";
import { Profile } from "./Profile.jsx";
import { Empty, Notice, State } from "./parts.jsx";
import { usePolling } from "./usePolling.js";

function Cancel({ query }) {
  return (
    !isOver(query) && (
      <button type="button" class="danger" onClick={() => cancel(query.id)}>
        Cancel
      </button>
    )
  );
}

export function QueryList() {
  const [filter, setFilter] = useState("");
  const { data, error } = usePolling("queries", { millis: 2000 });
  const wanted = ({ sql, user, id, state }) =>
    [sql, user, id, state].some((text) => text.toLowerCase().includes(filter.toLowerCase()));
  return (
    <main class="page">
      <div class="tools">
        <h2>Running and recent statements</h2>
        <input
          type="search"
          placeholder="Filter by text, user, id or state"
          aria-label="Filter"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      </div>
      {error && <Notice tone="error">{error.message}</Notice>}
      {data?.silent.length > 0 && <Notice>No answer from {data.silent.join(", ")}.</Notice>}
      <div class="card queries">
        <table>
          <thead>
            <tr>
              {["State", "Statement", "User", "Node", "Engine", "Started"].map((title) => (
                <th key={title}>{title}</th>
              ))}
              {["Time", "Scanned", "Shuffled", ""].map((title) => (
                <th key={title} class="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {data?.items.filter(wanted).map((query) => (
              <tr key={`${query.id} ${query.startMillis}`}>
                <td>
                  <State of={query.state} />
                </td>
                <td class="statement">
                  <a href={`#${new URLSearchParams({ page: "queries", id: query.id })}`}>
                    {query.sql}
                  </a>
                </td>
                <td>{query.user}</td>
                <td>{query.node}</td>
                <td>{query.onClickHouse ? "ClickHouse" : "Weft"}</td>
                <td>{new Date(query.startMillis).toLocaleTimeString()}</td>
                <td class="number">{time(query.nanos)}</td>
                <td class="number">{count(query.totals.scannedRows)}</td>
                <td class="number">{bytes(query.totals.shuffledBytes)}</td>
                <td>
                  <Cancel query={query} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </main>
  );
}

export function QueryPage({ queryId }) {
  const { data, error } = usePolling("query", {
    queryId,
    millis: 500,
    isFinal: ({ query }) => !query || isOver(query),
  });
  const query = data?.query;
  return (
    <main class="page">
      {error && <Notice tone="error">{error.message}</Notice>}
      {data && !query && (
        <Empty>No node remembers a statement of yours with the id {queryId}.</Empty>
      )}
      {query && (
        <>
          <div class="tools">
            <h2>
              {query.id}{" "}
              <span class="quiet">
                by {query.user} on {query.node}, at {new Date(query.startMillis).toLocaleString()}
              </span>
            </h2>
            <Cancel query={query} />
          </div>
          <pre class="card text">{query.sql}</pre>
          <Profile {...data} />
        </>
      )}
    </main>
  );
}
