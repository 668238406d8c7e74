import { MySQL, SQLDialect, sql } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Compartment, Prec } from "@codemirror/state";
import { keymap, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import { useEffect, useRef } from "preact/hooks";
import { statementAt } from "./statements.js";

const DIALECT = SQLDialect.define({
  keywords: `${MySQL.spec.keywords} final prewhere qualify settings over window`,
  types: "string uint8 uint16 uint32 uint64 int32 int64 float64 decimal date datetime nullable",
  backslashEscapes: true,
  hashComments: true,
  slashComments: true,
  identifierQuotes: '`"',
});

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)", fontWeight: 600 },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null, tags.typeName], color: "var(--warning)" },
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
]);

const LOOK = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--code)", lineHeight: 1.6 },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--quiet)" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "var(--tint)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
    { background: "var(--selection)" },
  // They are mathematical letters, which many machines have no font for.
  ".cm-completionIcon": { display: "none" },
  ".cm-tooltip, .cm-panels": {
    background: "var(--surface)",
    color: "var(--text)",
    border: "1px solid var(--line)",
  },
});

/** What is selected, or else the statement at the cursor. It throws if that is in doubt. */
export function chosenText({ state }) {
  const { from, to, empty } = state.selection.main;
  return empty ? statementAt(state.doc.toString(), from) : state.sliceDoc(from, to);
}

function completions(schema) {
  const mapped = (map, convert) =>
    Object.fromEntries([...map].map(([name, inner]) => [name, convert(inner)]));
  return mapped(schema, (tables) =>
    mapped(tables, (columns) =>
      columns.map(({ name, type }) => ({ label: name, detail: type, type: "property" })),
    ),
  );
}

/** `view` gets CodeMirror's view. The text outlasts a reload, under `storageKey`. */
export function Editor({ view, schema, database, storageKey, onRun }) {
  const element = useRef();
  const language = useRef(new Compartment());
  const run = useRef();
  run.current = onRun;
  useEffect(() => {
    const runKey = () => {
      run.current();
      return true;
    };
    view.current = new EditorView({
      parent: element.current,
      doc: sessionStorage.getItem(storageKey) ?? "",
      extensions: [
        Prec.highest(keymap.of([{ key: "Mod-Enter", run: runKey }])),
        basicSetup,
        LOOK,
        syntaxHighlighting(COLOURS),
        language.current.of([]),
        placeholder("Write SQL. Ctrl+Enter runs the statement at the cursor."),
        EditorView.contentAttributes.of({ "aria-label": "SQL" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) {
            sessionStorage.setItem(storageKey, state.doc.toString());
          }
        }),
      ],
    });
    return () => view.current.destroy();
  }, []);
  useEffect(() => {
    const support = sql({
      dialect: DIALECT,
      schema: completions(schema),
      defaultSchema: database,
      upperCaseKeywords: true,
    });
    // Columns are offered without their table's name too.
    const names = [...(schema.get(database)?.values() ?? [])].flat().map(({ name }) => name);
    const columns = support.language.data.of({ autocomplete: [...new Set(names)] });
    view.current.dispatch({ effects: language.current.reconfigure([support, columns]) });
  }, [schema, database]);
  return <div class="editor" ref={element} />;
}
