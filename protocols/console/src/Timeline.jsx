import { count, time } from "./format.js";

/** Each node's tasks, timed from the query's arrival there. */
export function Timeline({ stages, nanos, selected, onSelect }) {
  const tasks = stages
    .toReversed()
    .flatMap(({ id, tasks }) =>
      tasks.map((task) => ({ ...task, stage: id, end: task.endNanos < 0 ? nanos : task.endNanos })),
    );
  const longest = tasks.reduce((most, { end }) => Math.max(most, end), 1);
  const percent = (span) => `${(100 * span) / longest}%`;
  return (
    <section class="card timeline">
      <h2>
        Tasks <span class="quiet">pale until their first row, over {time(longest)}</span>
      </h2>
      {[...Map.groupBy(tasks, ({ node }) => node)].sort().map(([node, own]) => (
        <div key={node} class="lane">
          <b>{node}</b>
          <div>
            {own.map(({ stage, end, firstRowNanos, rowsScanned, rowsReceived }) => (
              <button
                type="button"
                key={stage}
                aria-pressed={stage === selected.id}
                onClick={() => onSelect(stage)}
              >
                <small>Stage {stage}</small>
                <span class="track">
                  <span style={{ width: percent(firstRowNanos < 0 ? end : firstRowNanos) }} />
                  {firstRowNanos >= 0 && (
                    <span class="working" style={{ width: percent(end - firstRowNanos) }} />
                  )}
                </span>
                <small class="number">{count(rowsScanned + rowsReceived)} in</small>
                <small class="number">{time(end)}</small>
              </button>
            ))}
          </div>
        </div>
      ))}
    </section>
  );
}
