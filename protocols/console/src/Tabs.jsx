import { useEffect, useRef, useState } from "preact/hooks";

function NameField({ name, onDone }) {
  const field = useRef();
  useEffect(() => field.current.select(), []);
  return (
    <input
      ref={field}
      aria-label="The tab's name"
      defaultValue={name}
      maxLength={60}
      onBlur={({ currentTarget }) => onDone(currentTarget.value.trim() || name)}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
    />
  );
}

/** The editor's tabs. A double click renames one. */
export function Tabs({ tabs, tab, batches, choose, change, add, close }) {
  const [renamed, setRenamed] = useState();
  function rename(id, name) {
    change(id, { name });
    setRenamed(undefined);
  }
  return (
    <div class="sheets">
      {tabs.map(({ id, name }) => (
        <span key={id} class={batches[id]?.running ? "busy" : ""} aria-current={id === tab.id}>
          {id === renamed ? (
            <NameField name={name} onDone={(typed) => rename(id, typed)} />
          ) : (
            <button
              type="button"
              class="name"
              title="Double-click to rename"
              onClick={() => choose(id)}
              onDblClick={() => setRenamed(id)}
            >
              {name}
            </button>
          )}
          <button
            type="button"
            class="close"
            aria-label={`Close ${name}`}
            onClick={() => close(id)}
          >
            ×
          </button>
        </span>
      ))}
      <button type="button" id="add-tab" aria-label="New tab" onClick={() => add({})}>
        +
      </button>
    </div>
  );
}
