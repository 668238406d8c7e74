// A result is { columns: [{ name, type, numeric }], rows, cut }. A cell is its text, or null.
import Papa from "papaparse";
import { cancel, post, ServerError } from "./api.js";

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

function table(text, cut) {
  const lines = text.split("\n").slice(0, -1);
  if (lines.length < 2) {
    return { columns: [], rows: [], cut };
  }
  const [names, types] = lines.slice(0, 2).map((line) => line.split("\t").map(unescaped));
  const columns = names.map((name, index) => column(name, types[index]));
  const cell = (field, index) => {
    if (field === "\\N") {
      return null;
    }
    return columns[index]?.nested ? field : unescaped(field);
  };
  const rows = lines.slice(2, 2 + MOST_ROWS).map((line) => line.split("\t").map(cell));
  return { columns, rows, cut };
}

/** Reads to the end, so that the session is free again. Past a limit it stops the query. */
async function body(response, queryId) {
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
          await cancel(queryId);
        }
      }
    }
  } catch {
    broken = !cut;
  }
  const tag = response.headers.get("X-ClickHouse-Exception-Tag");
  const [rows, error] = tag ? text.split(`\r\n__exception__\r\n${tag}\r\n`) : [text];
  if (error !== undefined) {
    throw new ServerError(error.split(new RegExp(`\\d+ ${tag}`))[0]);
  }
  if (broken) {
    throw new ServerError("The answer broke off. The list of queries may have the cause.");
  }
  return { text: rows, cut };
}

/** Gives a result; or one with only a text, if the statement names a format of its own. */
export async function run(sql, parameters) {
  const response = await post(sql, { default_format: FORMAT, ...parameters });
  const { text, cut } = await body(response, parameters.query_id);
  const format = response.headers.get("X-ClickHouse-Format") ?? FORMAT;
  const share = response.headers.get("X-Weft-Scanned-Percent") ?? "100";
  return {
    ...(format === FORMAT ? table(text, cut) : { columns: [], rows: [], cut, text }),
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
  const rounded = left.columns.map((_, index) =>
    [left, right].some(({ columns }) => /Float/.test(columns[index]?.type)),
  );
  const key = (row) =>
    JSON.stringify(
      row.map((cell, index) =>
        rounded[index] && cell && Number.isFinite(Number(cell))
          ? Number(cell).toPrecision(FLOAT_DIGITS)
          : cell,
      ),
    );
  const surplus = (own, other) => {
    const matches = Map.groupBy(other.rows, key);
    return own.rows.filter((row) => !matches.get(key(row))?.pop());
  };
  return [surplus(left, right), surplus(right, left)];
}
