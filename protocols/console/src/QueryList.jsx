import { useEffect, useState } from "preact/hooks";
import { useConnection } from "./api.js";
import { bytes, count, isOver, moment, several, time } from "./format.js";
import { Profile } from "./Profile.jsx";
import { Empty, Notice, State } from "./parts.jsx";
import { usePolling } from "./usePolling.js";

/** The pause in typing after which the history is searched. */
const TYPING_MILLIS = 250;

const FIGURES = {
  STARTED: { title: "Started", show: ({ startMillis }) => moment(startMillis) },
  TIME: { title: "Time", show: ({ nanos }) => time(nanos) },
  SCANNED: { title: "Rows scanned", show: ({ totals }) => count(totals.scannedRows) },
  SHUFFLED: { title: "Shuffled", show: ({ totals }) => bytes(totals.shuffledBytes) },
  MEMORY: { title: "Memory", show: ({ totals }) => bytes(totals.peakBytes) },
};

function Cancel({ query, onFailure }) {
  const connection = useConnection();
  function cancel() {
    onFailure(undefined);
    connection
      .cancel(query.id)
      .catch(({ message }) => onFailure(`${query.id} was not cancelled: ${message}`));
  }
  return (
    !isOver(query) && (
      <button type="button" class="danger" onClick={cancel}>
        Cancel
      </button>
    )
  );
}

function Row({ query, onFailure }) {
  return (
    <tr>
      <td>
        <State of={query.state} />
        {!isOver(query) && query.percent >= 0 && ` ${query.percent}%`}
      </td>
      <td class="statement">
        <a href={`#${new URLSearchParams({ page: "queries", id: query.id })}`}>{query.sql}</a>
      </td>
      <td>{query.user}</td>
      <td>{query.node}</td>
      <td>{query.onClickHouse ? "ClickHouse" : "Weft"}</td>
      {Object.entries(FIGURES).map(([name, { show }]) => (
        <td key={name} class="number">
          {show(query)}
        </td>
      ))}
      <td>
        <Cancel {...{ query, onFailure }} />
      </td>
    </tr>
  );
}

export function QueryList() {
  const [typed, setTyped] = useState("");
  // `starts` has the place after which each page but the first begins, up to the one that is shown.
  const [{ starts, ...search }, setSearch] = useState({
    search: "",
    order: "STARTED",
    ascending: false,
    starts: [],
  });
  const [failure, setFailure] = useState();
  const change = (fields) => setSearch((last) => ({ ...last, starts: [], ...fields }));
  useEffect(() => {
    const timer = typed !== search.search && setTimeout(change, TYPING_MILLIS, { search: typed });
    return () => clearTimeout(timer);
  }, [typed]);
  const { data, error } = usePolling("queries", {
    parameters: { ...search, ...starts.at(-1) },
    millis: 2000,
    isSearch: true,
  });
  const direction = search.ascending ? "ascending" : "descending";
  return (
    <main class="page">
      <div class="tools">
        <h2>
          Statements{" "}
          {data && (
            <span class="quiet matches">
              {data.running.length > 0 && `${data.running.length} running, `}
              {several(data.matches, "ended statement")}
            </span>
          )}
        </h2>
        <input
          type="search"
          placeholder="Search text, user, id, node, state or error"
          aria-label="Search"
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </div>
      {error && <Notice tone="error">{error.message}</Notice>}
      {failure && <Notice tone="error">{failure}</Notice>}
      {data?.silent.length > 0 && (
        <Notice>No answer from {data.silent.join(", ")}, whose statements are missing.</Notice>
      )}
      <div class="card queries">
        <table>
          <thead>
            <tr>
              {["State", "Statement", "User", "Node", "Engine"].map((title) => (
                <th key={title}>{title}</th>
              ))}
              {Object.entries(FIGURES).map(([order, { title }]) => (
                <th
                  key={order}
                  class="number"
                  aria-sort={order === search.order ? direction : undefined}
                >
                  <button
                    type="button"
                    onClick={() =>
                      change({ order, ascending: order === search.order && !search.ascending })
                    }
                  >
                    {title}
                  </button>
                </th>
              ))}
              <th />
            </tr>
          </thead>
          <tbody>
            {[...(data?.running ?? []), ...(data?.ended ?? [])].map((query) => (
              <Row
                key={`${query.node} ${query.id} ${query.startMillis}`}
                query={query}
                onFailure={setFailure}
              />
            ))}
          </tbody>
        </table>
      </div>
      {(starts.length > 0 || data?.next) && (
        <div class="tools">
          <button
            type="button"
            disabled={starts.length === 0}
            onClick={() => change({ starts: starts.slice(0, -1) })}
          >
            Previous
          </button>
          <button
            type="button"
            disabled={!data?.next}
            onClick={() => change({ starts: [...starts, data.next] })}
          >
            Next
          </button>
        </div>
      )}
    </main>
  );
}

export function QueryPage({ queryId }) {
  const [failure, setFailure] = useState();
  const { data, error } = usePolling("query", {
    parameters: { query_id: queryId },
    millis: 500,
    isFinal: ({ query }) => !query || isOver(query),
  });
  const query = data?.query;
  return (
    <main class="page">
      {error && <Notice tone="error">{error.message}</Notice>}
      {failure && <Notice tone="error">{failure}</Notice>}
      {data && !query && (
        <Empty>No running node has a statement of yours with the id {queryId}.</Empty>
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
            <Cancel query={query} onFailure={setFailure} />
          </div>
          <pre class="card text">{query.sql}</pre>
          <Profile {...data} />
        </>
      )}
    </main>
  );
}
