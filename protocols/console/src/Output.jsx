import { useState } from "preact/hooks";
import { Comparison } from "./Comparison.jsx";
import { count, isOver, several, time } from "./format.js";
import { Grid } from "./Grid.jsx";
import { Profile } from "./Profile.jsx";
import { Bar, Choice, Empty, Notice } from "./parts.jsx";
import { QuickChart } from "./QuickChart.jsx";
import { csv } from "./result.js";
import { usePolling } from "./usePolling.js";

const TABS = ["Result", "Chart", "Stages"];

function download(result) {
  const link = document.createElement("a");
  // Without the mark, Excel does not read UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", csv(result)], { type: "text/csv" }));
  link.download = result.cut ? `first-${result.rows.length}-rows.csv` : "result.csv";
  link.click();
  URL.revokeObjectURL(link.href);
}

function Progress({ engine, query }) {
  const { scannedRows = -1, tasks = 0, endedTasks = 0 } = query?.totals ?? {};
  return (
    <span class="progress">
      <Bar share={endedTasks / tasks} tone="busy" />
      {query?.state === "QUEUED" ? `Queued in ${query.group}` : `Running on ${engine}`}
      {query && ` · ${time(query.nanos)}`}
      {scannedRows >= 0 && ` · ${count(scannedRows)} rows scanned`}
      {tasks > 0 && ` · ${endedTasks} of ${tasks} tasks`}
    </span>
  );
}

function Rows({ run: { id, result, error }, tab, theme }) {
  if (error) {
    return <Notice tone="error">{error.message}</Notice>;
  }
  if (result.text !== undefined) {
    return <pre class="raw">{result.text}</pre>;
  }
  if (result.columns.length === 0) {
    return <Empty>Done.</Empty>;
  }
  return tab === "Chart" ? (
    <QuickChart key={id} {...{ result, theme }} />
  ) : (
    <Grid key={id} {...result} />
  );
}

export function Output({ runs, running, theme }) {
  const [tab, setTab] = useState(TABS[0]);
  const [first] = runs;
  const { data } = usePolling("query", {
    queryId: (running ?? first).id,
    millis: 300,
    round: running,
    isFinal: ({ query }) => (query ? isOver(query) : !running),
  });
  const { result } = first;
  function content() {
    if (tab === "Stages") {
      return data?.query && <Profile {...data} />;
    }
    if (running) {
      return null;
    }
    return runs.length > 1 && tab === "Result" ? (
      <Comparison runs={runs} />
    ) : (
      <Rows run={first} {...{ tab, theme }} />
    );
  }
  return (
    <div class="output" data-run={running ? "" : first.id}>
      <div class="status">
        <Choice kind="tabs" label="Show" options={TABS} value={tab} onChange={setTab} />
        {running ? (
          <Progress engine={running.engine} query={data?.query} />
        ) : (
          <span class="quiet">
            {result?.columns.length > 0 && `${several(result.rows.length, "row")} · `}
            {time(first.nanos)} on {first.engine}
          </span>
        )}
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
    </div>
  );
}
