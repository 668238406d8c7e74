// Finds the place in the editor that an error is about.
import { tokens } from "./statements.js";

const WEFT_PLACE = /\(line (\d+), column (\d+)\)/;
const CLICKHOUSE_PLACE = /failed at position (\d+)/;
const CLICKHOUSE_LINE = /\(line \d+, col \d+\)/;

/** The errors that have no place, but name what is unknown. */
const UNKNOWN_NAME =
  /(?:(?:Unknown [a-z ]*|Missing columns: |Function with name |Identifier )[`'"]|(?:Database|Table) `?)([\p{L}\p{N}_$.]+)/u;

function offsetOfLine(sql, line, column) {
  const above = sql.split("\n").slice(0, line - 1);
  return above.reduce((sum, text) => sum + text.length + 1, 0) + column - 1;
}

/** In the statement; undefined if the message does not tell. */
function offsetIn(sql, message) {
  const [, line, column] = message.match(WEFT_PLACE) ?? [];
  if (line) {
    return offsetOfLine(sql, Number(line), Number(column));
  }
  const [, byte] = message.match(CLICKHOUSE_PLACE) ?? [];
  if (byte) {
    return new TextDecoder().decode(new TextEncoder().encode(sql).slice(0, byte - 1)).length;
  }
  const parts = message.match(UNKNOWN_NAME)?.[1].split(".").filter(Boolean);
  const name = parts?.at(-1)?.toUpperCase();
  return tokens(sql).find(({ word }) => word.replace(/^[`"]|[`"]$/g, "") === name)?.from;
}

/**
 * Gives the message with the editor's line numbers, and the token to underline, if there is one.
 * The statement is at `from` and `to` of the editor's `script`.
 */
export function locate(message, script, { from, to }) {
  const sql = script.slice(from, to);
  const offset = offsetIn(sql, message);
  if (offset === undefined) {
    return { message };
  }
  const all = [...tokens(sql)];
  const token = all.find((each) => each.to > offset) ?? all.at(-1);
  const lines = script.slice(0, from + offset).split("\n");
  const place = `(line ${lines.length}, column ${lines.at(-1).length + 1})`;
  const counted = [WEFT_PLACE, CLICKHOUSE_LINE].find((pattern) => pattern.test(message));
  return {
    message: counted ? message.replace(counted, place) : `${message} ${place}`,
    fault: { script, from: from + token.from, to: from + token.to },
  };
}
