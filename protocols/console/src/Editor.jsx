import { acceptCompletion, autocompletion, completionKeymap } from "@codemirror/autocomplete";
import { MySQL, SQLDialect, sql } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState, Prec, StateEffect, StateField } from "@codemirror/state";
import { Decoration, keymap, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { statementsToRun } from "./statements.js";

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
  ".cm-gutters": { background: "var(--surface)", border: "none", color: "var(--quiet)" },
  ".cm-activeLine": { background: "none" },
  ".cm-activeLineGutter": { background: "var(--tint)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
    { background: "var(--selection)" },
  ".cm-line": { borderLeft: "3px solid transparent" },
  ".cm-line.cm-chosen": { borderLeftColor: "var(--accent)" },
  ".cm-statement": { background: "var(--tint)" },
  ".cm-fault": { textDecoration: "underline wavy var(--bad)", textUnderlineOffset: "3px" },
  // They are mathematical letters, which many machines have no font for.
  ".cm-completionIcon": { display: "none" },
  ".cm-tooltip, .cm-panels": {
    background: "var(--surface)",
    color: "var(--text)",
    border: "1px solid var(--line)",
  },
});

/** Finding the statements of a longer text at each key would be felt. */
const LONGEST_MARKED = 300_000;

/** Marks what Run would send. */
const CHOSEN = EditorView.decorations.compute(["doc", "selection"], ({ doc, selection }) => {
  let places = [];
  try {
    places = doc.length > LONGEST_MARKED ? [] : statementsToRun(doc.toString(), selection.main);
  } catch {
    // Nothing would run.
  }
  const marks = places.flatMap(({ from, to }) => {
    const own = [Decoration.mark({ class: "cm-statement" }).range(from, to)];
    for (let line = doc.lineAt(from).number; line <= doc.lineAt(to).number; line++) {
      own.push(Decoration.line({ class: "cm-chosen" }).range(doc.line(line).from));
    }
    return own;
  });
  return Decoration.set(marks, true);
});

const setFault = StateEffect.define();

/** Underlines the place of an error, until the text changes. */
const FAULT = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged }) {
    const effect = effects.findLast((each) => each.is(setFault));
    if (effect?.value) {
      const { from, to } = effect.value;
      return Decoration.set(Decoration.mark({ class: "cm-fault" }).range(from, to));
    }
    return effect || docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Enter always makes a line, since a list of completions may be open at the end of any. */
const COMPLETION = [
  autocompletion({ defaultKeymap: false }),
  Prec.highest(
    keymap.of([
      ...completionKeymap.filter(({ key }) => key !== "Enter"),
      { key: "Tab", run: acceptCompletion },
    ]),
  ),
];

const LANGUAGE = new Compartment();

function completions(schema) {
  const mapped = (map, convert) =>
    Object.fromEntries([...map].map(([name, inner]) => [name, convert(inner)]));
  return mapped(schema, (tables) =>
    mapped(tables, (columns) =>
      columns.map(({ name, type }) => ({ label: name, detail: type, type: "property" })),
    ),
  );
}

/** `view` gets CodeMirror's view. Each tab keeps its own cursor and undo history. */
export function Editor({ view, schema, tab, fault, onText, onRun }) {
  const { id, database } = tab;
  const element = useRef();
  const states = useRef(new Map());
  const handlers = useRef();
  handlers.current = { onText, onRun };

  function newState() {
    const runKey = () => {
      handlers.current.onRun();
      return true;
    };
    return EditorState.create({
      doc: tab.text,
      extensions: [
        Prec.highest(keymap.of([{ key: "Mod-Enter", run: runKey }])),
        COMPLETION,
        basicSetup,
        EditorView.lineWrapping,
        LOOK,
        CHOSEN,
        FAULT,
        syntaxHighlighting(COLOURS),
        LANGUAGE.of([]),
        placeholder("Write SQL. Ctrl+Enter runs the marked statement, and Tab completes a name."),
        EditorView.contentAttributes.of({ "aria-label": "SQL" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) {
            handlers.current.onText(id, state.doc.toString());
          }
        }),
      ],
    });
  }

  useLayoutEffect(() => {
    view.current = new EditorView({ parent: element.current });
    return () => view.current.destroy();
  }, []);
  // A tab's revision changes when another window has edited it.
  useLayoutEffect(() => {
    const kept = states.current.get(id);
    view.current.setState(kept?.doc.toString() === tab.text ? kept : newState());
    return () => states.current.set(id, view.current.state);
  }, [id, tab.revision]);
  useEffect(() => {
    const applies = fault?.script === view.current.state.doc.toString();
    const shown = applies ? [EditorView.scrollIntoView(fault.from)] : [];
    view.current.dispatch({ effects: [setFault.of(applies && fault), ...shown] });
  }, [fault]);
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
    view.current.dispatch({ effects: LANGUAGE.reconfigure([support, columns]) });
  }, [schema, database, id, tab.revision]);
  return <div class="editor" ref={element} />;
}
