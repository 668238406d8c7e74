import { useEffect, useRef, useState } from "preact/hooks";
import { cancel, newId } from "./api.js";
import { chosenText, Editor } from "./Editor.jsx";
import { Output } from "./Output.jsx";
import { Choice, Empty } from "./parts.jsx";
import { run } from "./result.js";
import { loadSchema, SchemaTree } from "./SchemaTree.jsx";
import { DIALECT, dialectAfter, firstWord, isQuery } from "./statements.js";

const ENGINES = ["Weft", "ClickHouse"];
const DEFINES = ["CREATE", "DROP", "ALTER", "RENAME", "EXCHANGE", "RESTORE"];

export function Workbench({ hidden, theme, user }) {
  const view = useRef();
  const cancelled = useRef(false);
  const [session] = useState(newId);
  const dialect = useRef(DIALECT);
  const [engine, setEngine] = useState(ENGINES[0]);
  const [database, setDatabase] = useState("default");
  const [{ schema, error }, setSchema] = useState({ schema: new Map() });
  // One run, or one on each engine: { engine, id }, and then its nanos and its result or error.
  const [runs, setRuns] = useState([]);
  const running = runs.find((each) => each.nanos === undefined);

  function refresh() {
    loadSchema().then(
      (loaded) => {
        setSchema({ schema: loaded });
        setDatabase((chosen) => (loaded.has(chosen) ? chosen : ([...loaded.keys()][0] ?? chosen)));
      },
      (failure) => setSchema({ schema, error: failure }),
    );
  }
  useEffect(refresh, []);

  async function outcome(sql, { engine, id }) {
    if (cancelled.current) {
      throw new Error("The query was cancelled.");
    }
    const result = await run(sql, {
      database,
      use_mpp_engine: engine === "Weft" ? 1 : 0,
      ...(dialect.current && { sql_dialect: dialect.current }),
      query_id: id,
      session_id: session,
      session_timeout: 3600,
    });
    dialect.current = dialectAfter(sql, dialect.current);
    return result;
  }

  /** In turn, so that neither slows the other. */
  async function start(engines) {
    if (running) {
      return;
    }
    let sql;
    try {
      sql = chosenText(view.current);
      if (engines.length > 1 && !isQuery(sql)) {
        throw new Error("Only a SELECT can be compared, since it runs twice.");
      }
    } catch (refusal) {
      setRuns([{ id: newId(), engine, nanos: 0, error: refusal }]);
      return;
    }
    cancelled.current = false;
    const all = engines.map((name) => ({ engine: name, id: newId() }));
    setRuns([...all]);
    for (const [index, each] of all.entries()) {
      const began = performance.now();
      const end = await outcome(sql, each).then(
        (result) => ({ result }),
        (failure) => ({ error: failure }),
      );
      all[index] = { ...each, ...end, nanos: (performance.now() - began) * 1e6 };
      setRuns([...all]);
    }
    if (DEFINES.includes(firstWord(sql))) {
      refresh();
    }
  }

  function stop() {
    cancelled.current = true;
    cancel(running.id);
  }

  function insert(text) {
    view.current.dispatch(view.current.state.replaceSelection(text));
    view.current.focus();
  }

  return (
    <main class="workbench" hidden={hidden}>
      <SchemaTree {...{ schema, error }} current={database} onPick={insert} />
      <section>
        <div class="tools">
          <button
            type="button"
            id="run"
            class="primary"
            disabled={running}
            onClick={() => start([engine])}
          >
            Run <kbd>Ctrl ↵</kbd>
          </button>
          <button type="button" id="compare" disabled={running} onClick={() => start(ENGINES)}>
            Compare engines
          </button>
          {running && (
            <button type="button" id="cancel" class="danger" onClick={stop}>
              Cancel
            </button>
          )}
          <label>
            Database
            <select value={database} onChange={(event) => setDatabase(event.currentTarget.value)}>
              {[...schema.keys()].map((name) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>
          </label>
          <Choice
            kind="switch"
            label="Engine"
            options={ENGINES}
            value={engine}
            onChange={setEngine}
          />
        </div>
        <Editor
          {...{ view, schema, database }}
          storageKey={`weft-sql-${user}`}
          onRun={() => start([engine])}
        />
        {runs.length > 0 ? (
          <Output {...{ runs, running, theme }} />
        ) : (
          <Empty>Run a statement to see its rows and its stages.</Empty>
        )}
      </section>
    </main>
  );
}
