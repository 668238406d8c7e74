import { useEffect, useState } from "preact/hooks";
import { newId, useConnection } from "./api.js";
import { Notice } from "./parts.jsx";
import { run } from "./result.js";
import { usePolling } from "./usePolling.js";

const OWN = "lower(#) NOT IN ('system', 'information_schema')";

/** A map from each database to one from each of its tables to the columns. */
async function loadSchema(connection) {
  const rows = async (sql) =>
    (await run(connection, sql, { use_mpp_engine: 0, query_id: newId() })).rows;
  const databases = await rows(
    `SELECT name FROM system.databases WHERE ${OWN.replace("#", "name")} ORDER BY name`,
  );
  const columns = await rows(
    `SELECT database, table, name, type FROM system.columns WHERE ${OWN.replace("#", "database")}
     ORDER BY database, table, position`,
  );
  const schema = new Map(databases.map(([name]) => [name, new Map()]));
  for (const [database, table, name, type] of columns) {
    const tables = schema.get(database);
    tables?.set(table, [...(tables.get(table) ?? []), { name, type }]);
  }
  return schema;
}

/** The tables that the user may read. They are read again when any client has changed the catalog. */
export function useSchema() {
  const connection = useConnection();
  const [state, setState] = useState({ schema: new Map() });
  const [round, setRound] = useState(0);
  const version = usePolling("session", { millis: 1000 }).data?.catalogVersion;
  useEffect(() => {
    let wanted = version !== undefined;
    if (wanted) {
      loadSchema(connection).then(
        (schema) => wanted && setState({ schema }),
        (error) => wanted && setState(({ schema }) => ({ schema, error })),
      );
    }
    return () => {
      wanted = false;
    };
  }, [version, round]);
  return { ...state, refresh: () => setRound(round + 1) };
}

function quoted(name) {
  return /^[a-z_]\w*$/i.test(name) ? name : `\`${name.replace(/[\\`]/g, "\\$&")}\``;
}

function Table({ database, name, columns, onPick }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="table" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span>{name}</span>
        <button
          type="button"
          title="Write a query on it"
          onClick={() => onPick(`SELECT * FROM ${quoted(database)}.${quoted(name)} LIMIT 100;`)}
        >
          select
        </button>
      </summary>
      {open &&
        columns.map((column) => (
          <button
            type="button"
            class="column"
            key={column.name}
            title={column.type}
            onClick={() => onPick(quoted(column.name))}
          >
            <span>{column.name}</span>
            <small>{column.type}</small>
          </button>
        ))}
    </details>
  );
}

export function SchemaTree({ schema, error, refresh, current, onPick }) {
  const [filter, setFilter] = useState("");
  const wanted = ([name]) => name.toLowerCase().includes(filter.toLowerCase());
  return (
    <div class="schema">
      <div class="tools">
        <input
          type="search"
          placeholder="Find a table"
          aria-label="Find a table"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <button type="button" title="Read the tables again" onClick={refresh}>
          ↻
        </button>
      </div>
      {error && <Notice tone="error">{error.message}</Notice>}
      {[...schema].map(([database, tables]) => (
        <details key={database} open={database === current || filter !== ""}>
          <summary>
            <strong>{database}</strong>
            <small>{tables.size}</small>
          </summary>
          {[...tables].filter(wanted).map(([name, columns]) => (
            <Table key={name} {...{ database, name, columns, onPick }} />
          ))}
        </details>
      ))}
    </div>
  );
}
