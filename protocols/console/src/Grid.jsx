import { useState } from "preact/hooks";

/** More are drawn as the reader nears the end. */
const STEP = 200;

export function Grid({ columns, rows }) {
  const [shown, setShown] = useState(STEP);
  function scrolled({ currentTarget: box }) {
    if (box.scrollTop + 2 * box.clientHeight > box.scrollHeight && shown < rows.length) {
      setShown(shown + STEP);
    }
  }
  const kind = (index) => (columns[index]?.numeric ? "number" : "");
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
        <tbody>
          {rows.slice(0, shown).map((row, number) => (
            <tr key={number}>
              <th>{number + 1}</th>
              {row.map((cell, index) => (
                <td key={index} class={kind(index)}>
                  {cell ?? <i>NULL</i>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
