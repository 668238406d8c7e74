// Finds the statements of a script as the server's lexer does. The editor's own grammar only
// colours them: it knows nothing of an INSERT's data.

const LINE_COMMENT = /(?:--|#|\/\/)[^\n]*/y;
const COMMENT_MARK = /\/\*|\*\//g;
const WORD = /[\p{L}\p{N}_$]+/uy;
const BLANKS = /\s*/y;
const QUOTES = "'\"`";
const READS = new Set(["SELECT", "WITH", "FROM", "VALUES"]);

/** What a password may follow. The node hides the same. */
const BEFORE_SECRET =
  /\b(?:IDENTIFIED|PASSWORD|remote(?:Secure)?|(?:url|s3)(?:Cluster)?|mysql|postgresql|mongodb|elasticsearch|iceberg\w*)\b/i;

const STARTS =
  "SELECT|WITH|SHOW|DESC|DESCRIBE|EXPLAIN|INSERT|CREATE|DROP|ALTER|DELETE|UPDATE|TRUNCATE|RENAME|OPTIMIZE|GRANT|REVOKE|SET|USE|SYSTEM";
const STARTING_LINE = new RegExp(`^[ \\t]*(${STARTS}) `, "gim");

function matchEnd(pattern, text, from) {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** Comments nest. One that is never closed runs to the end. */
function commentEnd(text, from) {
  COMMENT_MARK.lastIndex = from + 2;
  for (let depth = 1; depth > 0; ) {
    const mark = COMMENT_MARK.exec(text);
    if (!mark) {
      return text.length;
    }
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return COMMENT_MARK.lastIndex;
}

function quoteEnd(text, from) {
  let at = from + 1;
  while (at < text.length && text[at] !== text[from]) {
    at += text[at] === "\\" ? 2 : 1;
  }
  return Math.min(at + 1, text.length);
}

/** Each is { from, to, word }, with the word in capitals. Comments are left out. */
export function* tokens(text, start = 0) {
  for (let from = matchEnd(BLANKS, text, start); from < text.length; ) {
    let to = text.startsWith("/*", from)
      ? commentEnd(text, from)
      : matchEnd(LINE_COMMENT, text, from);
    if (to === undefined) {
      to = QUOTES.includes(text[from])
        ? quoteEnd(text, from)
        : (matchEnd(WORD, text, from) ?? from + 1);
      yield { from, to, word: text.slice(from, to).toUpperCase() };
    }
    from = matchEnd(BLANKS, text, to);
  }
}

/** Whether these words, all outside brackets, are an INSERT up to the FORMAT that its data follows. */
function endsBeforeData(words) {
  const beforeName = words[2] === "TABLE" && words[3] !== "FORMAT" ? 3 : 2;
  const clauses = words.slice(beforeName + (words[beforeName + 1] === "." ? 3 : 1));
  return (
    words[0] === "INSERT" &&
    clauses.at(-1) === "FORMAT" &&
    (clauses.includes("INPUT") || !clauses.some((word) => READS.has(word) || word === "VALUE"))
  );
}

/** Each is { from, to }. An INSERT's data starts at `data`, and runs to the end. */
function statements(text, start) {
  const found = [];
  let words = [];
  let depth = 0;
  for (const { from, to, word } of tokens(text, start)) {
    if (words.length === 0 && word !== ";") {
      found.push({ from, to });
    }
    if (found.length > 0) {
      found.at(-1).to = to;
    }
    if (word === ";") {
      words = [];
      depth = 0;
      continue;
    }
    if (depth === 0) {
      words.push(word);
    }
    depth += Number(word === "(") - Number(word === ")");
    if (depth === 0 && word === "FORMAT" && endsBeforeData(words)) {
      Object.assign(found.at(-1), { to: text.length, data: to });
      break;
    }
  }
  return found;
}

/** The first line of data that may be meant as a statement: it is set off, or is in capitals. */
function statementInData(text, data) {
  for (const line of text.slice(data).matchAll(STARTING_LINE)) {
    const above = text.slice(Math.max(data, data + line.index - 100), data + line.index);
    if (line.index > 0 && (line[1] === line[1].toUpperCase() || /[;\n][ \t]*\n$/.test(above))) {
      return data + line.index;
    }
  }
  return undefined;
}

/** The statement around the cursor, or on its line, or above it with only blanks between. */
function nearest(text, cursor, start) {
  const all = statements(text, start);
  const above = all.findLast(({ from }) => from <= cursor);
  const below = all.find(({ from }) => from > cursor);
  const lineEnd = `${text}\n`.indexOf("\n", cursor);
  if (above && !text.slice(above.to, cursor).includes("\n")) {
    return above;
  }
  if (below && below.from < lineEnd) {
    return below;
  }
  const gap = above ? text.slice(above.to, lineEnd) : text.slice(start, below?.from);
  return gap.trim() === "" ? (above ?? below) : undefined;
}

/** The statement to run for a cursor. It throws rather than guess. */
function statementAt(text, cursor) {
  let statement = nearest(text, cursor, 0);
  if (!statement) {
    throw new Error("The cursor is not on a statement, so nothing has run.");
  }
  const doubt = statement.data && statementInData(text, statement.data);
  if (doubt) {
    // If that line is data after all, running a query loses nothing.
    statement = cursor >= doubt ? nearest(text, cursor, doubt) : undefined;
    if (!statement || !isQuery(text.slice(statement.from, statement.to))) {
      const line = text.slice(0, doubt).split("\n").length;
      throw new Error(
        `An INSERT's data runs to the end of the editor, but line ${line} looks like a statement. Select what you want to run.`,
      );
    }
  }
  return statement;
}

/** Those of a selection, or else the one at the cursor, each as { from, to }. */
export function statementsToRun(text, { from, to }) {
  const found = from === to ? [statementAt(text, from)] : statements(text.slice(0, to), from);
  if (found.length === 0) {
    throw new Error("The selection has no statement, so nothing has run.");
  }
  return found;
}

/** In capitals, after any comments and brackets. */
export function firstWord(sql) {
  return tokens(sql).find(({ word }) => word !== "(")?.word ?? "";
}

export function isQuery(sql) {
  return READS.has(firstWord(sql));
}

export function hasTotals(sql) {
  return [...tokens(sql)].some(
    ({ word }, at, all) => word === "TOTALS" && all[at - 1]?.word === "WITH",
  );
}

function replaced(text, edits) {
  return edits.reduceRight(
    (rest, { from, to, by }) => rest.slice(0, from) + by + rest.slice(to),
    text,
  );
}

/** The statement with these values for the settings that its SETTINGS clauses name. */
export function withSettings(sql, values) {
  if (Object.keys(values).length === 0) {
    return sql;
  }
  const all = [...tokens(sql)];
  const clause = all.findIndex(({ word }) => word === "SETTINGS");
  const edits = all.flatMap(({ word }, at) => {
    const name = word.replace(/^[`"]|[`"]$/g, "").toLowerCase();
    const value = clause >= 0 && at > clause && all[at + 1]?.word === "=" && all[at + 2];
    return value && Object.hasOwn(values, name)
      ? [{ ...value, by: typeof values[name] === "string" ? `'${values[name]}'` : values[name] }]
      : [];
  });
  return replaced(sql, edits);
}

/** The text without the strings that may be passwords, for storage that outlasts the window. */
export function withoutSecrets(text) {
  if (!BEFORE_SECRET.test(text)) {
    return text;
  }
  const edits = [];
  let hiding = false;
  let before = "";
  for (const token of tokens(text)) {
    const { word } = token;
    const isWord = !QUOTES.includes(before[0]) && BEFORE_SECRET.test(before);
    hiding ||= isWord && (word === "(" || before === "IDENTIFIED" || before === "PASSWORD");
    hiding &&= word !== ";";
    if (hiding && /^['"]/.test(word)) {
      edits.push({ ...token, by: "'[HIDDEN]'" });
    }
    before = word;
  }
  return replaced(text, edits);
}
