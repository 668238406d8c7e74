// A result is { columns: [{ name, type, numeric }], rows, footer, cut }. A cell is its text, or null.
// The footer has the totals and the extremes, each as { label, cells }.
import Papa from "papaparse";
import { ServerError } from "./api.js";
import { hasTotals } from "./statements.js";

/** Of all formats, this one keeps every digit, and tells NULL from any text. */
const FORMAT = "TabSeparatedWithNamesAndTypes";
const MOST_ROWS = 100_000;
const MOST_CHARACTERS = 50_000_000;
const ESCAPES = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", 0: "\0" };
const FLOAT_DIGITS = 12;

function unescaped(field) {
  return field.replace(/\\(.)/gs, (_, letter) => ESCAPES[letter] ?? letter);
}

function column(name, type) {
  const bare = type.replace(/^(?:(?:LowCardinality|Nullable)\()+/, "");
  return {
    name,
    type,
    numeric: /^(?:U?Int\d|Float|Decimal)/.test(bare),
    // These come as SQL literals, whose backslashes belong to them.
    nested: /^(?:Array|Map|Tuple)/.test(bare),
  };
}

/**
 * Takes the totals and the extremes off the end of the lines. A blank line comes before each, which
 * is also how the empty text of a single column looks. Then only the statement can tell.
 */
function takeFooter(lines, columns, { totals, extremes }) {
  const mayBeBlank = columns.length === 1 && /String|Enum|Dynamic|Variant/.test(columns[0].type);
  const footer = [];
  for (const [labels, asked] of [
    [["Min", "Max"], extremes],
    [["Totals"], totals],
  ]) {
    const blank = lines.length - labels.length - 1;
    const sure = !mayBeBlank && !lines.slice(blank + 1).includes("");
    if (lines[blank] === "" && (asked || sure)) {
      const own = lines.splice(blank).slice(1);
      footer.unshift(...own.map((line, index) => ({ label: labels[index], line })));
    }
  }
  return footer;
}

function table(text, cut, asked) {
  const lines = text.split("\n").slice(0, -1);
  if (lines.length < 2) {
    return { columns: [], rows: [], footer: [], cut };
  }
  const [names, types] = lines.slice(0, 2).map((line) => line.split("\t").map(unescaped));
  const columns = names.map((name, index) => column(name, types[index]));
  const cell = (field, index) => {
    if (field === "\\N") {
      return null;
    }
    return columns[index]?.nested ? field : unescaped(field);
  };
  const cells = (line) => line.split("\t").map(cell);
  const rest = lines.slice(2);
  const footer = cut ? [] : takeFooter(rest, columns, asked);
  return {
    columns,
    rows: rest.slice(0, MOST_ROWS).map(cells),
    footer: footer.map(({ label, line }) => ({ label, cells: cells(line) })),
    cut,
  };
}

/** Reads to the end, so that the session is free again. Past a limit it stops the query. */
async function body(connection, response, queryId) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  let lines = 0;
  let cut = false;
  let broken = false;
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      if (!cut) {
        text += part.value;
        lines += part.value.split("\n").length - 1;
        cut = lines > MOST_ROWS + 2 || text.length > MOST_CHARACTERS;
        if (cut) {
          await connection.cancel(queryId);
        }
      }
    }
  } catch {
    broken = !cut;
  }
  const tag = response.headers.get("X-ClickHouse-Exception-Tag");
  const [rows, error] = tag ? text.split(`\r\n__exception__\r\n${tag}\r\n`) : [text];
  // The rows are wanted, although the statement that was cut short ends with an error.
  if (error !== undefined && !cut) {
    throw new ServerError(error.split(new RegExp(`\\d+ ${tag}`))[0]);
  }
  if (broken) {
    throw new ServerError("The answer broke off. The list of queries may have the cause.");
  }
  return { text: rows, cut };
}

/** What a USE or a SET has changed, as the node tells it. */
function changes({ headers }) {
  const [use, set, reset] = ["Use", "Set", "Reset"].map((name) =>
    Object.fromEntries(new URLSearchParams(headers.get(`X-Weft-${name}`) ?? "")),
  );
  return [use, set, reset].some((values) => Object.keys(values).length > 0)
    ? { use, set, reset: Object.keys(reset) }
    : undefined;
}

/** Gives a result; or one with only a text, if the statement names a format of its own. */
export async function run(connection, sql, parameters) {
  const response = await connection.post(sql, { default_format: FORMAT, ...parameters });
  const { text, cut } = await body(connection, response, parameters.query_id);
  const format = response.headers.get("X-ClickHouse-Format") ?? FORMAT;
  const share = response.headers.get("X-Weft-Scanned-Percent") ?? "100";
  const asked = {
    totals: /totals/i.test(sql) && hasTotals(sql),
    extremes: /^(1|true)$/i.test(parameters.extremes) || /\bextremes\s*=\s*(1|true)/i.test(sql),
  };
  return {
    changes: changes(response),
    ...(format === FORMAT ? table(text, cut, asked) : { columns: [], rows: [], cut, text }),
    share: share === "100" ? undefined : share,
  };
}

/** A text that a spreadsheet would take for a formula gets an apostrophe. A number does not. */
export function csv({ columns, rows }) {
  return Papa.unparse([columns.map(({ name }) => name), ...rows], {
    escapeFormulae: /^(?!-(?:\d+(?:\.\d+)?(?:e[+-]?\d+)?)$)[=+\-@\t\r]/,
    quotes: (value) => value === "",
  });
}

/** The rows that each of two results has more often than the other, in any order. */
export function differences(left, right) {
  const either = (type) =>
    left.columns.map((_, index) =>
      [left, right].some(({ columns }) => type.test(columns[index]?.type)),
    );
  const rounded = either(/Float/);
  const logical = either(/^(?:\w+\()*Bool\)*$/);
  const value = (cell, index) => {
    if (logical[index]) {
      return { true: "1", false: "0" }[cell] ?? cell;
    }
    return rounded[index] && cell && Number.isFinite(Number(cell))
      ? Number(cell).toPrecision(FLOAT_DIGITS)
      : cell;
  };
  const lacking = (own, other, key) => {
    const matches = Map.groupBy(other, key);
    return own.filter((row) => !matches.get(key(row))?.pop());
  };
  const rowKey = (row) => JSON.stringify(row.map(value));
  const surplus = (own, other) => ({
    rows: lacking(own.rows, other.rows, rowKey),
    footer: lacking(own.footer, other.footer, ({ label, cells }) => label + rowKey(cells)),
  });
  return [surplus(left, right), surplus(right, left)];
}
