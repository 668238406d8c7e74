import { bytes, count, several, sum, time } from "./format.js";
import { Bar, Empty, Figure, Notice, State } from "./parts.jsx";
import { usePolling } from "./usePolling.js";

function Gauge({ label, used, limit, show }) {
  return (
    <div class="gauge">
      <span>{label}</span>
      <span class="quiet">
        {show(used)} of {show(limit)}
      </span>
      <Bar share={used / limit} />
    </div>
  );
}

function Member({ member: { name, master, address, state, buckets, clients, load } }) {
  return (
    <section class="card member">
      <h2>
        {name} <State of={state} />
      </h2>
      <p class="quiet">
        {master ? "Master" : "Node"} {address && `at ${address}`}
        {buckets > 0 && ` · ${several(buckets, "bucket")}`}
      </p>
      {load && (
        <>
          <Gauge label="Slots" used={load.busySlots} limit={load.slots} show={count} />
          <Gauge label="Query memory" used={load.queryBytes} limit={load.queryLimit} show={bytes} />
          <Gauge label="Heap" used={load.heapBytes} limit={load.heapLimit} show={bytes} />
        </>
      )}
      {clients && (
        <p>
          {several(clients.connections, "connection")} · {clients.running} running ·{" "}
          {clients.queued} queued
        </p>
      )}
    </section>
  );
}

/** More than these would hide what to do. */
const MOST_NAMED = 30;

function Outage({ outage: { node, unreadable, remedy } }) {
  const more = unreadable.length - MOST_NAMED;
  return (
    <Notice tone="error">
      <b>{node} does not answer.</b>{" "}
      {unreadable.length === 0
        ? "None of your tables depends on it alone."
        : `Queries that need its rows of these tables fail: ${unreadable.slice(0, MOST_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}.`}
      {`\n${remedy}`}
    </Notice>
  );
}

function Queues({ queries }) {
  const open = queries.filter(({ group }) => group);
  return (
    <section class="card">
      <h2>Queues</h2>
      {open.length === 0 ? (
        <Empty>No query that you may see runs or waits in a resource group.</Empty>
      ) : (
        <table>
          <thead>
            <tr>
              <th>Resource group</th>
              <th class="number">Running</th>
              <th class="number">Waiting</th>
              <th class="number">Longest wait</th>
            </tr>
          </thead>
          <tbody>
            {[...Map.groupBy(open, ({ group }) => group)].sort().map(([group, queries]) => {
              const waits = queries
                .filter(({ state }) => state === "QUEUED")
                .map(({ nanos }) => nanos);
              return (
                <tr key={group}>
                  <td>{group}</td>
                  <td class="number">{queries.length - waits.length}</td>
                  <td class="number">{waits.length}</td>
                  <td class="number">{waits.length > 0 && time(Math.max(...waits))}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
    </section>
  );
}

function Share({ buckets, most }) {
  if (buckets.some(({ size }) => !size)) {
    return <span class="quiet">{several(buckets.length, "bucket")}, no answer</span>;
  }
  const sizes = buckets.map(({ size }) => size);
  const rows = sum(sizes, "rows");
  return (
    <>
      <span class="buckets">
        {buckets.map(({ bucket, size, movingTo }) => (
          <span
            key={bucket}
            class={movingTo ? "moving" : ""}
            style={{ width: `${(100 * size.rows) / most}%` }}
            title={`Bucket ${bucket}: ${several(size.rows, "row")}${movingTo && `, moving to ${movingTo}`}`}
          />
        ))}
      </span>
      <small>
        {count(rows)} {rows === 1 ? "row" : "rows"} · {bytes(sum(sizes, "bytes"))}
      </small>
    </>
  );
}

function Balance({ buckets, nodes }) {
  const tables = Map.groupBy(buckets, ({ database, table }) => `${database}.${table}`);
  return (
    <section class="card balance">
      <h2>
        Buckets <span class="quiet">each as wide as its rows</span>
      </h2>
      <table>
        <thead>
          <tr>
            <th>Table</th>
            {nodes.map(({ name }) => (
              <th key={name}>{name}</th>
            ))}
            <th class="number">Fullest node to mean</th>
          </tr>
        </thead>
        <tbody>
          {[...tables].map(([table, own]) => {
            const shares = nodes.map(({ name }) => own.filter(({ node }) => node === name));
            const rows = shares.map((share) =>
              sum(
                share.flatMap(({ size }) => size ?? []),
                "rows",
              ),
            );
            const most = Math.max(1, ...rows);
            const mean = rows.reduce((one, other) => one + other) / nodes.length;
            return (
              <tr key={table}>
                <td>{table}</td>
                {shares.map((share, index) => (
                  <td key={index}>
                    <Share buckets={share} most={most} />
                  </td>
                ))}
                <td class="number">
                  {mean > 0 && own.every(({ size }) => size) && `${(most / mean).toFixed(2)}×`}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}

export function Cluster() {
  const { data, error } = usePolling("cluster", { millis: 2000 });
  const nodes = data?.members.filter(({ master }) => !master) ?? [];
  const masters = data?.members.filter(({ master }) => master) ?? [];
  const mastersUp = masters.filter(({ state }) => state === "UP" || state === "LEADER");
  const loads = nodes.flatMap(({ load }) => load ?? []);
  const clients = nodes.flatMap((node) => node.clients ?? []);
  return (
    <main class="page">
      {error && <Notice tone="error">{error.message}</Notice>}
      {data && !error && (
        <>
          <div class="figures">
            <Figure label="Nodes up">
              {loads.length} of {nodes.length}
            </Figure>
            <Figure label="Masters up">
              {mastersUp.length} of {masters.length}
            </Figure>
            <Figure label="Slots busy">
              {sum(loads, "busySlots")} of {sum(loads, "slots")}
            </Figure>
            <Figure label="Running">{sum(clients, "running")}</Figure>
            <Figure label="Queued">{sum(clients, "queued")}</Figure>
            <Figure label="Data">
              {data.attached ? `Attached to ${data.attached}` : data.storage}
            </Figure>
          </div>
          {mastersUp.length === 0 && (
            <Notice tone="error">
              <b>No master answers.</b> Nothing can be planned, and no table changed. Start a master
              on its data folder; the nodes need no restart.
            </Notice>
          )}
          {data.outages.map((outage) => (
            <Outage key={outage.node} outage={outage} />
          ))}
          <div class="members">
            {data.members.map((member) => (
              <Member key={member.name} member={member} />
            ))}
          </div>
          <Queues queries={data.open} />
          {data.buckets.length > 0 && <Balance buckets={data.buckets} nodes={nodes} />}
        </>
      )}
    </main>
  );
}
