import { useMemo } from "preact/hooks";
import { several, time } from "./format.js";
import { Grid } from "./Grid.jsx";
import { Bar, Empty, Notice } from "./parts.jsx";
import { differences } from "./result.js";

function isEmpty({ rows, footer = [] }) {
  return rows.length + footer.length === 0;
}

function Verdict({ runs, extra, differ }) {
  if (!extra) {
    const failed = runs.some(({ error }) => error);
    return (
      <Notice>
        The rows were not compared:{" "}
        {failed
          ? "an engine gave an error. Both get the query in ClickHouse's dialect."
          : "a result is too long, or has its own FORMAT."}
      </Notice>
    );
  }
  return !differ ? (
    <Notice tone="good">Both engines gave the same rows, in ClickHouse's dialect.</Notice>
  ) : (
    <Notice>
      The answers differ, in ClickHouse's dialect. Each side shows the rows that the other lacks.
    </Notice>
  );
}

function Side({ run: { engine, nanos, result, error }, shown, longest }) {
  return (
    <div class="side">
      <header>
        <strong>{engine}</strong>
        <Bar share={nanos / longest} />
        <span>{time(nanos)}</span>
        {result && <span class="quiet">{several(result.rows.length, "row")}</span>}
      </header>
      {error && <Notice tone="error">{error.message}</Notice>}
      {shown && (isEmpty(shown) ? <Empty>No rows.</Empty> : <Grid {...result} {...shown} />)}
    </div>
  );
}

export function Comparison({ runs }) {
  const extra = useMemo(() => {
    const results = runs.map(({ result }) => result);
    const whole = results.every((result) => result && !result.cut && result.text === undefined);
    return whole ? differences(...results) : undefined;
  }, [runs]);
  const differ = extra?.some((side) => !isEmpty(side));
  const longest = Math.max(...runs.map(({ nanos }) => nanos));
  return (
    <div class={`comparison ${differ ? "differing" : ""}`}>
      <Verdict {...{ runs, extra, differ }} />
      {runs.map((run, index) => (
        <Side key={run.id} {...{ run, longest }} shown={differ ? extra[index] : run.result} />
      ))}
    </div>
  );
}
