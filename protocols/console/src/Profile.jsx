import { useState } from "preact/hooks";
import { bytes, count, sum, time } from "./format.js";
import { Bar, Empty, Figure, Notice, State } from "./parts.jsx";
import { StageGraph } from "./StageGraph.jsx";
import { Timeline } from "./Timeline.jsx";

function Operators({ stage, slowest }) {
  return (
    <section class="card operators">
      <h2>
        Stage {stage.id} <span class="quiet">{stage.text}</span>
      </h2>
      <table>
        <thead>
          <tr>
            <th>Operator</th>
            {["Estimated", "Rows", "Time", "Memory", "Spilled"].map((title) => (
              <th key={title} class="number">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {stage.operators.map((operator, index) => (
            <tr key={index}>
              <td style={{ paddingLeft: `${12 + 14 * operator.depth}px` }}>
                {operator.text}
                {operator.sql && <pre>{operator.sql}</pre>}
              </td>
              <td class="number quiet">{count(operator.estimatedRows)}</td>
              <td class="number">{count(operator.rows)}</td>
              <td class="number">
                {time(operator.nanos)}
                <Bar
                  share={operator.nanos / slowest.nanos}
                  tone={operator === slowest ? "hot" : ""}
                />
              </td>
              <td class="number">{bytes(operator.peakBytes)}</td>
              <td class="number">{operator.spilledBytes > 0 && bytes(operator.spilledBytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Stages({ query: { stages, nanos }, advice, onStatement }) {
  const [chosen, choose] = useState();
  const operators = stages.flatMap((stage) => stage.operators);
  const slowest = operators.reduce((one, other) => (other.nanos > one.nanos ? other : one));
  const home = stages.find((stage) => stage.operators.includes(slowest));
  const selected = stages.find(({ id }) => id === chosen) ?? home;
  const share = Math.round((100 * slowest.nanos) / sum(operators, "nanos"));
  const slow = {
    kind: "SLOWEST",
    stage: home.id,
    text: `${slowest.text} took ${share}% of the operators' time.`,
  };
  const notes = slowest.nanos > 0 ? [slow, ...advice] : advice;
  return (
    <>
      <div class="advice">
        {notes.map(({ kind, stage, text, statement }) => (
          <div key={kind + stage}>
            <button type="button" class="note" onClick={() => choose(stage)}>
              <State of={kind} /> <b>Stage {stage}</b> <span>{text}</span>
            </button>
            {statement && (
              <p class="remedy">
                <code>{statement}</code>
                {onStatement && (
                  <button type="button" onClick={() => onStatement(statement)}>
                    Put it in the editor
                  </button>
                )}
              </p>
            )}
          </div>
        ))}
      </div>
      <StageGraph {...{ stages, slowest, notes, selected }} onSelect={choose} />
      <Operators stage={selected} slowest={slowest} />
      <Timeline {...{ stages, nanos, selected }} onSelect={choose} />
    </>
  );
}

export function Profile({ query, advice, onStatement }) {
  const { totals } = query;
  return (
    <div class="profile">
      <div class="figures">
        <Figure label="State">
          <State of={query.state} />
        </Figure>
        <Figure label="Time">{time(query.nanos)}</Figure>
        {query.percent >= 0 && <Figure label="Done">{query.percent}%</Figure>}
        <Figure label="Rows scanned">{count(totals.scannedRows)}</Figure>
        <Figure label="Bytes scanned">{bytes(totals.scannedBytes)}</Figure>
        {totals.writtenRows < 0 ? (
          <Figure label="Rows given">{count(totals.resultRows)}</Figure>
        ) : (
          <Figure label="Rows written">{count(totals.writtenRows)}</Figure>
        )}
        <Figure label="Shuffled">{bytes(totals.shuffledBytes)}</Figure>
        <Figure label="Memory">{bytes(totals.peakBytes)}</Figure>
        <Figure label="Spilled">{bytes(totals.spilledBytes)}</Figure>
      </div>
      {query.error && <Notice tone="error">{query.error}</Notice>}
      {query.fallback && <Notice>It fell back to ClickHouse's own engine: {query.fallback}</Notice>}
      {query.stages.some(({ operators }) => operators.length > 0) ? (
        <Stages key={query.id} {...{ query, advice, onStatement }} />
      ) : (
        <Empty>
          {query.onClickHouse
            ? "ClickHouse's own engine has no stages."
            : "It has no stages to show."}
        </Empty>
      )}
    </div>
  );
}
