import { useState } from "preact/hooks";

/** More are drawn as the reader nears the end. */
const STEP = 200;

export function Grid({ columns, rows, footer = [] }) {
  const [shown, setShown] = useState(STEP);
  function scrolled({ currentTarget: box }) {
    if (box.scrollTop + 2 * box.clientHeight > box.scrollHeight && shown < rows.length) {
      setShown(shown + STEP);
    }
  }
  const kind = (index) => (columns[index]?.numeric ? "number" : "");
  const line = (label, cells) => (
    <tr key={label}>
      <th>{label}</th>
      {cells.map((cell, index) => (
        <td key={index} class={kind(index)}>
          {cell ?? <i>NULL</i>}
        </td>
      ))}
    </tr>
  );
  return (
    <div class="grid" onScroll={scrolled}>
      <table>
        <thead>
          <tr>
            <th />
            {columns.map(({ name, type }, index) => (
              <th key={index} class={kind(index)}>
                {name}
                <small>{type}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{rows.slice(0, shown).map((row, number) => line(number + 1, row))}</tbody>
        <tfoot>{footer.map(({ label, cells }) => line(label, cells))}</tfoot>
      </table>
    </div>
  );
}
