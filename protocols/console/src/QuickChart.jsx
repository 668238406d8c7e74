import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import { Choice, Empty } from "./parts.jsx";

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, Legend, Tooltip);

const MOST_POINTS = 1000;
const SERIES = ["#6672e5", "#21a691", "#e39a2d", "#de6188", "#3ca5dc", "#9a6fdb"];

/** One column along the bottom, and every other number against it. `chart` is what was chosen. */
export function QuickChart({ result: { columns, rows }, chart: chosen, onChange, theme }) {
  const canvas = useRef();
  const named = columns.findIndex(({ name }) => name === chosen.along);
  const usual = Math.max(
    0,
    columns.findIndex(({ numeric }) => !numeric),
  );
  const along = named < 0 ? usual : named;
  const kind = chosen.kind ?? (/Date/.test(columns[along].type) ? "Line" : "Bar");
  const setKind = (other) => onChange({ ...chosen, kind: other });
  const setAlong = (index) => onChange({ ...chosen, along: columns[index].name });
  const series = [...columns.keys()].filter((index) => columns[index].numeric && index !== along);
  useEffect(() => {
    if (series.length === 0) {
      return;
    }
    const style = getComputedStyle(canvas.current);
    const ticks = { color: style.getPropertyValue("--quiet") };
    const points = rows.slice(0, MOST_POINTS);
    const chart = new Chart(canvas.current, {
      type: kind.toLowerCase(),
      data: {
        labels: points.map((row) => row[along] ?? "NULL"),
        datasets: series.map((index, place) => ({
          label: columns[index].name,
          data: points.map((row) => (row[index] === null ? null : Number(row[index]))),
          backgroundColor: SERIES[place % SERIES.length],
          borderColor: SERIES[place % SERIES.length],
          borderRadius: 3,
          maxBarThickness: 56,
          pointRadius: points.length > 60 ? 0 : 3,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        plugins: { legend: { position: "bottom", labels: { ...ticks, boxWidth: 12 } } },
        scales: {
          x: { ticks, grid: { display: false } },
          y: { ticks, grid: { color: style.getPropertyValue("--line") } },
        },
      },
    });
    return () => chart.destroy();
  }, [along, kind, theme]);
  return (
    <div class="chart">
      <div class="tools">
        <Choice
          kind="switch"
          label="Kind"
          options={["Bar", "Line"]}
          value={kind}
          onChange={setKind}
        />
        <label>
          Along
          <select value={along} onChange={(event) => setAlong(Number(event.currentTarget.value))}>
            {columns.map(({ name }, index) => (
              <option key={index} value={index}>
                {name}
              </option>
            ))}
          </select>
        </label>
        {rows.length > MOST_POINTS && <span class="quiet">The first {MOST_POINTS} rows</span>}
      </div>
      {series.length === 0 ? (
        <Empty>A chart needs another column of numbers.</Empty>
      ) : (
        <div class="canvas">
          <canvas ref={canvas} />
        </div>
      )}
    </div>
  );
}
