import dagre from "@dagrejs/dagre";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { bytes, count, several, sum, time } from "./format.js";
import { State } from "./parts.jsx";

// In pixels, as in profile.css.
const WIDTH = 250;
const HEAD = 38;
const ROW = 22;
const LABEL = { width: 64, height: 32, labelpos: "c" };

/** Below this the text cannot be read, so a wider graph scrolls. */
const LEAST_SCALE = 0.7;

function pixels(lengths) {
  return Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));
}

function layOut(stages) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 20, ranksep: 24, marginx: 16, marginy: 16 });
  for (const { id, operators, inputs } of stages) {
    graph.setNode(`${id}`, { width: WIDTH, height: HEAD + ROW * operators.length + 6 });
    for (const input of inputs) {
      graph.setEdge(`${input}`, `${id}`, { ...LABEL });
    }
  }
  dagre.layout(graph);
  return graph;
}

/** Level at both ends and under its label. */
function Edge({ from, to, label, tasks }) {
  const start = { x: from.x + WIDTH / 2, y: from.y };
  const end = {
    x: to.x - WIDTH / 2,
    y: Math.max(to.y - to.height / 2 + 14, Math.min(to.y + to.height / 2 - 14, label.y)),
  };
  const points = [...label.points.slice(1, -1), end];
  const curves = points.map((point, index) => {
    const before = points[index - 1] ?? start;
    const middle = (before.x + point.x) / 2;
    return `C${middle},${before.y} ${middle},${point.y} ${point.x},${point.y}`;
  });
  const rows = sum(tasks, "rowsSent");
  return (
    <g class={tasks.some(({ endNanos }) => endNanos < 0) ? "open" : ""}>
      <path
        d={`M${start.x},${start.y} ${curves.join(" ")}`}
        stroke-width={1 + Math.log10(rows + 1) / 2}
      />
      <path class="tip" d={`M${end.x},${end.y} l-8,-5 v10 z`} />
      <text x={label.x} y={label.y - 7}>
        {count(rows)} {rows === 1 ? "row" : "rows"}
      </text>
      <text x={label.x} y={label.y + 16} class="quiet">
        {bytes(sum(tasks, "bytesSent"))}
      </text>
    </g>
  );
}

function Stage({ stage, place, slowest, notes, selected, onSelect }) {
  const { x, y, width, height } = place;
  const marks = notes.filter((note) => note.stage === stage.id);
  return (
    <button
      type="button"
      class="stage"
      aria-pressed={selected === stage}
      style={pixels({ left: x - width / 2, top: y - height / 2, width, height })}
      onClick={() => onSelect(stage.id)}
    >
      <span class="head" title={stage.text}>
        <b>Stage {stage.id}</b>
        {marks.map(({ kind }) => (
          <State key={kind} of={kind} />
        ))}
        {marks.length < 2 && <small>{several(stage.tasks.length, "task")}</small>}
      </span>
      {stage.operators.map((operator, index) => (
        <span
          key={index}
          class={`operator ${operator === slowest ? "hot" : ""}`}
          title={`${operator.text}\n${count(operator.rows)} rows, ${count(operator.estimatedRows)} estimated, ${bytes(operator.peakBytes)}`}
          style={{ "--share": `${(100 * operator.nanos) / slowest.nanos || 0}%` }}
        >
          <span>{operator.text}</span>
          <small>{time(operator.nanos)}</small>
        </span>
      ))}
    </button>
  );
}

export function StageGraph({ stages, ...shared }) {
  const frame = useRef();
  const [room, setRoom] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setRoom(contentRect.width));
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const graph = layOut(stages);
  const { width, height } = graph.graph();
  const zoom = Math.max(LEAST_SCALE, Math.min(1, (room - 1) / width));
  return (
    <div class="graph card" ref={frame}>
      <div style={{ ...pixels({ width, height }), zoom: `${zoom}` }}>
        <svg width={width} height={height}>
          <title>Rows and bytes between the stages</title>
          {graph.edges().map((edge) => (
            <Edge
              key={`${edge.v}-${edge.w}`}
              from={graph.node(edge.v)}
              to={graph.node(edge.w)}
              label={graph.edge(edge)}
              tasks={stages.find(({ id }) => `${id}` === edge.v).tasks}
            />
          ))}
        </svg>
        {stages.map((stage) => (
          <Stage key={stage.id} stage={stage} place={graph.node(`${stage.id}`)} {...shared} />
        ))}
      </div>
    </div>
  );
}
