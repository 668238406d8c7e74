import { useState } from "preact/hooks";
import { moment } from "./format.js";
import { Empty, State } from "./parts.jsx";

/** What the user has run in this browser. `onPick` opens an entry in a tab of its own. */
export function History({ entries, onPick }) {
  const [filter, setFilter] = useState("");
  const wanted = ({ text }) => text.toLowerCase().includes(filter.toLowerCase());
  return (
    <div class="history">
      <input
        type="search"
        placeholder="Find a statement"
        aria-label="Find a statement"
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      {entries.length === 0 && <Empty>What you run is listed here.</Empty>}
      {entries.filter(wanted).map(({ outcome, at, ...fields }) => (
        <button type="button" key={`${at} ${fields.text}`} onClick={() => onPick(fields)}>
          <code>{fields.text.slice(0, 300)}</code>
          <small>
            {outcome !== "finished" && <State of={outcome} />} {fields.database} · {moment(at)}
          </small>
        </button>
      ))}
    </div>
  );
}
