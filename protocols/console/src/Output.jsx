import { useState } from "preact/hooks";
import { Comparison } from "./Comparison.jsx";
import { bytes, count, isOver, several, time } from "./format.js";
import { Grid } from "./Grid.jsx";
import { Profile } from "./Profile.jsx";
import { Bar, Choice, Empty, Notice } from "./parts.jsx";
import { QuickChart } from "./QuickChart.jsx";
import { csv } from "./result.js";
import { firstWord } from "./statements.js";
import { usePolling } from "./usePolling.js";

const VIEWS = ["Result", "Chart", "Stages"];

function download(result) {
  const link = document.createElement("a");
  // Without the mark, Excel does not read UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", csv(result)], { type: "text/csv" }));
  link.download = result.cut ? `first-${result.rows.length}-rows.csv` : "result.csv";
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A statement's own settings, or a fallback, may have chosen another than the tab's. */
function engineOf(run, query) {
  if (!query) {
    return run.engine;
  }
  return query.onClickHouse ? "ClickHouse" : "Weft";
}

function Progress({ run, query }) {
  const { scannedRows = -1, tasks = 0, endedTasks = 0 } = query?.totals ?? {};
  const percent = query?.percent ?? -1;
  return (
    <span class="progress">
      <Bar share={percent >= 0 ? percent / 100 : endedTasks / tasks} tone="busy" />
      {query?.state === "QUEUED"
        ? `Queued in ${query.group || "ClickHouse"}`
        : `Running on ${engineOf(run, query)}`}
      {query && ` · ${time(query.nanos)}`}
      {percent >= 0 && ` · ${percent}% done`}
      {scannedRows >= 0 && ` · ${count(scannedRows)} rows scanned`}
      {tasks > 0 && ` · ${endedTasks} of ${tasks} tasks`}
    </span>
  );
}

function Summary({ run, query }) {
  const { scannedRows = -1, scannedBytes } = query?.totals ?? {};
  return (
    <span class="quiet summary">
      {run.result?.columns.length > 0 && `${several(run.result.rows.length, "row")} · `}
      {time(run.nanos)} on {engineOf(run, query)}
      {scannedRows > 0 && ` · ${several(scannedRows, "row")} scanned, ${bytes(scannedBytes)}`}
    </span>
  );
}

/** The statements of a selection, of which one is shown. */
function Steps({ batch: { runs, planned, running }, shown, onChoose }) {
  const left = planned - runs.length;
  return (
    <div class="steps">
      {runs.map((run, index) => (
        <button
          type="button"
          key={run.id}
          class={run.error ? "danger" : ""}
          title={run.sql.slice(0, 300)}
          aria-pressed={run === shown}
          onClick={() => onChoose(run.id)}
        >
          {index + 1} {firstWord(run.sql)}
        </button>
      ))}
      {left > 0 && (
        <span class="quiet">
          {several(left, "statement")} {running ? "to go" : "did not run"}
        </span>
      )}
    </div>
  );
}

function Rows({ run: { id, result, error }, tab, change, theme }) {
  if (error) {
    return <Notice tone="error">{error.message}</Notice>;
  }
  if (result.text !== undefined) {
    return <pre class="raw">{result.text}</pre>;
  }
  if (result.columns.length === 0) {
    return <Empty>{result.changes ? "Done. It holds for this tab." : "Done."}</Empty>;
  }
  return tab.view === "Chart" ? (
    <QuickChart
      key={id}
      {...{ result, theme }}
      chart={tab.chart}
      onChange={(chart) => change({ chart })}
    />
  ) : (
    <Grid key={id} {...result} />
  );
}

function Runs({ batch, tab, change, theme, onStatement }) {
  const { runs, comparing } = batch;
  const [chosen, choose] = useState();
  const usual = comparing && !batch.running ? runs[0] : runs.at(-1);
  const run = runs.find(({ id }) => id === chosen) ?? usual;
  const running = run.nanos === undefined;
  const { data } = usePolling("query", {
    parameters: { query_id: run.id },
    millis: 300,
    round: running,
    isFinal: ({ query }) => (query ? isOver(query) : !running),
  });
  const { result } = run;
  function content() {
    if (tab.view === "Stages" && data?.query) {
      // The editor's lines are in the error that the request got.
      const error = run.error?.message ?? data.query.error;
      return <Profile {...data} query={{ ...data.query, error }} onStatement={onStatement} />;
    }
    if (running) {
      return null;
    }
    return comparing && runs.length > 1 && tab.view === "Result" ? (
      <Comparison runs={runs} />
    ) : (
      <Rows {...{ run, tab, change, theme }} />
    );
  }
  return (
    <>
      {!comparing && batch.planned > 1 && <Steps batch={batch} shown={run} onChoose={choose} />}
      <div class="status">
        <Choice
          kind="tabs"
          label="Show"
          options={VIEWS}
          value={tab.view}
          onChange={(view) => change({ view })}
        />
        {running ? <Progress run={run} query={data?.query} /> : <Summary run={run} {...data} />}
        {result?.columns.length > 0 && (
          <button type="button" id="download" onClick={() => download(result)}>
            Download CSV
          </button>
        )}
      </div>
      {result?.cut && (
        <Notice>This is only the beginning of the result. Use weft sql for all of it.</Notice>
      )}
      {result?.share && (
        <Notice>The answer is partial: {result.share}% of a table was read.</Notice>
      )}
      <div class="content">{content()}</div>
    </>
  );
}

export function Output(properties) {
  const { id, running, runs, problem } = properties.batch;
  return (
    <div class="output" data-run={running ? "" : id}>
      {problem && <Notice tone="error">{problem}</Notice>}
      {runs.length > 0 && <Runs {...properties} />}
    </div>
  );
}
