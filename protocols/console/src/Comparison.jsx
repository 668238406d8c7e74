import { useMemo } from "preact/hooks";
import { several, time } from "./format.js";
import { Grid } from "./Grid.jsx";
import { Bar, Empty, Notice } from "./parts.jsx";
import { differences } from "./result.js";

function Verdict({ runs, extra }) {
  if (!extra) {
    const failed = runs.some(({ error }) => error);
    return (
      <Notice>
        The rows were not compared:{" "}
        {failed ? "an engine gave an error." : "a result is too long, or has its own FORMAT."}
      </Notice>
    );
  }
  return extra.flat().length === 0 ? (
    <Notice tone="good">Both engines gave the same rows.</Notice>
  ) : (
    <Notice>The answers differ. Each side shows the rows that the other lacks.</Notice>
  );
}

function Side({ run: { engine, nanos, result, error }, rows, longest }) {
  return (
    <div class="side">
      <header>
        <strong>{engine}</strong>
        <Bar share={nanos / longest} />
        <span>{time(nanos)}</span>
        {result && <span class="quiet">{several(result.rows.length, "row")}</span>}
      </header>
      {error && <Notice tone="error">{error.message}</Notice>}
      {rows?.length > 0 && <Grid columns={result.columns} rows={rows} />}
      {rows?.length === 0 && <Empty>No rows.</Empty>}
    </div>
  );
}

export function Comparison({ runs }) {
  const extra = useMemo(() => {
    const results = runs.map(({ result }) => result);
    const whole = results.every((result) => result && !result.cut && result.text === undefined);
    return whole ? differences(...results) : undefined;
  }, [runs]);
  const differ = extra?.flat().length > 0;
  const longest = Math.max(...runs.map(({ nanos }) => nanos));
  return (
    <div class={`comparison ${differ ? "differing" : ""}`}>
      <Verdict {...{ runs, extra }} />
      {runs.map((run, index) => (
        <Side key={run.id} {...{ run, longest }} rows={differ ? extra[index] : run.result?.rows} />
      ))}
    </div>
  );
}
