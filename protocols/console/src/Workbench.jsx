import { useRef, useState } from "preact/hooks";
import { Editor } from "./Editor.jsx";
import { History } from "./History.jsx";
import { Output } from "./Output.jsx";
import { Choice, Empty, Notice } from "./parts.jsx";
import { SchemaTree, useSchema } from "./SchemaTree.jsx";
import { Tabs } from "./Tabs.jsx";
import { dialectOf, useRuns } from "./useRuns.js";
import { DIALECTS, ENGINES, useWorkspace } from "./workspace.js";

const SIDES = ["Tables", "History"];

function Select({ label, options, value, onChange, ...rest }) {
  return (
    <label>
      <span>{label}</span>
      <select
        name={label.toLowerCase()}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
        {...rest}
      >
        {[...new Set([...options, value])].map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

/** What SET has changed in a tab, besides its engine and its dialect. */
function Settings({ settings, onRemove }) {
  return (
    Object.keys(settings).length > 0 && (
      <div class="settings">
        {Object.entries(settings).map(([name, value]) => (
          <button type="button" key={name} title="Reset it" onClick={() => onRemove(name)}>
            {name} = {value} ×
          </button>
        ))}
      </div>
    )
  );
}

export function Workbench({ hidden, theme, session }) {
  const view = useRef();
  const workspace = useWorkspace(session);
  const runs = useRuns(workspace);
  const { schema, error, refresh } = useSchema();
  const [side, setSide] = useState(SIDES[0]);
  const { tab } = workspace;
  const batch = runs.batches[tab.id];
  const change = (fields) => workspace.change(tab.id, fields);

  function start(comparing) {
    const { doc, selection } = view.current.state;
    runs.start(tab, { script: doc.toString(), selection: selection.main }, comparing);
  }

  function insert(text) {
    view.current.dispatch(view.current.state.replaceSelection(text));
    view.current.focus();
  }

  /** At the end of the tab, since a SET holds only there, and with the cursor on it. */
  function append(statement) {
    const script = view.current.state.doc.toString();
    const gap = /^\s*$|;\s*$/.test(script) ? "\n" : "\n;\n";
    const insert = `${gap}${statement};`;
    view.current.dispatch({
      changes: { from: script.length, insert },
      selection: { anchor: script.length + insert.length },
      scrollIntoView: true,
    });
    view.current.focus();
  }

  function reset(name) {
    const { [name]: _, ...settings } = tab.settings;
    runs.renewSession(tab.id);
    change({ settings });
  }

  function close(id) {
    runs.forget(id);
    workspace.close(id);
  }

  return (
    <main class="workbench" hidden={hidden}>
      <aside>
        <Choice kind="switch" label="Side" options={SIDES} value={side} onChange={setSide} />
        {side === "Tables" ? (
          <SchemaTree {...{ schema, error, refresh }} current={tab.database} onPick={insert} />
        ) : (
          <History entries={workspace.history} onPick={workspace.add} />
        )}
      </aside>
      <section>
        <Tabs {...workspace} batches={runs.batches} close={close} />
        <div class="tools">
          <button
            type="button"
            id="run"
            class="primary"
            disabled={batch?.running}
            onClick={() => start(false)}
          >
            Run <kbd>Ctrl ↵</kbd>
          </button>
          <button type="button" id="compare" disabled={batch?.running} onClick={() => start(true)}>
            Compare engines
          </button>
          {batch?.running && (
            <button type="button" id="cancel" class="danger" onClick={() => runs.cancel(tab.id)}>
              Cancel
            </button>
          )}
          <Select
            label="Database"
            options={schema.keys()}
            value={tab.database}
            onChange={(database) => change({ database })}
          />
          <Select
            label="Dialect"
            options={DIALECTS}
            value={dialectOf(tab)}
            disabled={tab.engine !== ENGINES[0]}
            onChange={(dialect) => change({ dialect })}
          />
          <Choice
            kind="switch"
            label="Engine"
            options={ENGINES}
            value={tab.engine}
            onChange={(engine) => change({ engine })}
          />
        </div>
        <Settings settings={tab.settings} onRemove={reset} />
        {workspace.unsaved && (
          <Notice>The browser's storage is full, so a reload would lose the last changes.</Notice>
        )}
        <Editor
          {...{ view, schema, tab }}
          fault={batch?.runs?.find((each) => each.error?.fault)?.error.fault}
          onText={(id, text) => workspace.change(id, { text })}
          onRun={() => start(false)}
        />
        {batch ? (
          <Output key={batch.id} {...{ batch, tab, change, theme }} onStatement={append} />
        ) : (
          <Empty>Run a statement to see its rows and its stages.</Empty>
        )}
      </section>
    </main>
  );
}
