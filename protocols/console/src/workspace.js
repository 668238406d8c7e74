// A user's tabs and history, in the browser's storage. Each tab has a key of its own, so that two
// windows do not overwrite each other's work.
import { useEffect, useRef, useState } from "preact/hooks";
import { newId } from "./api.js";
import { withoutSecrets } from "./statements.js";

export const ENGINES = ["Weft", "ClickHouse"];

/** The first is the console's own default, which is not that of the HTTP port. */
export const DIALECTS = ["standard", "clickhouse", "mysql"];

const MOST_REMEMBERED = 200;
const MOST_REMEMBERED_CHARACTERS = 1_000_000;

function prefixOf(user) {
  return `weft:${encodeURIComponent(user)}:`;
}

function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** A text with a password is whole only in the window's own storage, which ends with it. */
function readTab(key) {
  const tab = read(key);
  const whole = sessionStorage.getItem(key);
  return tab && whole !== null && withoutSecrets(whole) === tab.text
    ? { ...tab, text: whole }
    : tab;
}

function writeTab(key, tab) {
  const text = withoutSecrets(tab.text);
  localStorage.setItem(key, JSON.stringify({ ...tab, text, revision: undefined }));
  if (text === tab.text) {
    sessionStorage.removeItem(key);
  } else {
    sessionStorage.setItem(key, tab.text);
  }
}

function blankTab(others, database) {
  const numbers = others.map(({ name }) => Number(name.match(/^Query (\d+)$/)?.[1] ?? 0));
  return {
    id: newId(),
    created: Date.now(),
    name: `Query ${Math.max(0, ...numbers) + 1}`,
    text: "",
    database,
    engine: ENGINES[0],
    dialect: DIALECTS[0],
    settings: {},
    view: "Result",
    chart: {},
  };
}

function byAge(tabs) {
  return tabs.toSorted((one, other) => one.created - other.created);
}

/** Other windows of the user see the mark go, and log out too. */
export function clearWorkspace(user) {
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of Object.keys(storage).filter((each) => each.startsWith(prefixOf(user)))) {
      storage.removeItem(key);
    }
  }
}

/** Calls the listener when the user logs out in another window. Gives what stops that. */
export function watchLogout(user, listener) {
  const mark = `${prefixOf(user)}open`;
  localStorage.setItem(mark, "1");
  const changed = ({ key, newValue }) => key === mark && newValue === null && listener();
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

/** The tab as a USE or a SET has left it. */
export function afterChanges(tab, { use, set, reset }) {
  const next = { ...tab, ...use, settings: { ...tab.settings } };
  for (const [name, value] of [...Object.entries(set), ...reset.map((each) => [each])]) {
    if (name === "use_mpp_engine") {
      next.engine = ENGINES[Number(/^(0|false|off)$/i.test(value))];
    } else if (name === "sql_dialect") {
      next.dialect = value?.toLowerCase() ?? DIALECTS[0];
    } else if (value === undefined) {
      delete next.settings[name];
    } else {
      next.settings[name] = value;
    }
  }
  return next;
}

export function useWorkspace({ user, database }) {
  const prefix = prefixOf(user);
  const keyOf = (id) => `${prefix}tab:${id}`;
  const historyKey = `${prefix}history`;
  const [tabs, setTabs] = useState(() => {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(keyOf("")));
    const kept = keys.flatMap((key) => readTab(key) ?? []);
    return kept.length > 0 ? byAge(kept) : [blankTab([], database)];
  });
  const [chosen, setChosen] = useState(() => sessionStorage.getItem(`${prefix}chosen`));
  const [history, setHistory] = useState(() => read(historyKey) ?? []);
  const [unsaved, setUnsaved] = useState(false);
  // A statement may end long after the drawing that started it, or after the logout.
  const latest = useRef(tabs);
  const open = useRef(true);

  function replace(next) {
    latest.current = next.length > 0 ? byAge(next) : [blankTab([], database)];
    setTabs(latest.current);
  }

  function save(write) {
    try {
      if (open.current && localStorage.getItem(`${prefix}open`)) {
        write();
      }
      setUnsaved(false);
    } catch {
      setUnsaved(true);
    }
  }

  function put(tab) {
    replace([...latest.current.filter(({ id }) => id !== tab.id), tab]);
    save(() => writeTab(keyOf(tab.id), tab));
  }

  useEffect(() => {
    function changed({ key }) {
      if (key === historyKey) {
        setHistory(read(historyKey) ?? []);
      } else if (key?.startsWith(keyOf(""))) {
        const tab = readTab(key);
        const others = latest.current.filter(({ id }) => keyOf(id) !== key);
        replace(tab ? [...others, { ...tab, revision: newId() }] : others);
      }
    }
    addEventListener("storage", changed);
    return () => {
      open.current = false;
      removeEventListener("storage", changed);
    };
  }, []);

  function choose(id) {
    setChosen(id);
    save(() => sessionStorage.setItem(`${prefix}chosen`, id));
  }

  /** Adds a text to the history, with the database, the engine and the dialect of a tab. */
  function remember(sql, { database, engine, dialect }, outcome) {
    const text = withoutSecrets(sql);
    if (text.length > MOST_REMEMBERED_CHARACTERS / 4) {
      return;
    }
    const entry = { text, database, engine, dialect, outcome, at: Date.now() };
    const older = (read(historyKey) ?? []).filter(
      (each) => each.text !== text || each.database !== database,
    );
    let characters = 0;
    const next = [entry, ...older].slice(0, MOST_REMEMBERED).filter((each) => {
      characters += each.text.length;
      return characters <= MOST_REMEMBERED_CHARACTERS;
    });
    setHistory(next);
    save(() => localStorage.setItem(historyKey, JSON.stringify(next)));
  }

  const tab = tabs.find(({ id }) => id === chosen) ?? tabs[0];
  return {
    tabs,
    tab,
    history,
    unsaved,
    choose,
    remember,
    /** `change` is given the tab as it is now. A closed tab stays closed. */
    change(id, change) {
      const found = latest.current.find((each) => each.id === id);
      if (found) {
        put({ ...found, ...(typeof change === "function" ? change(found) : change) });
      }
    },
    add(fields) {
      const { engine, dialect } = tab;
      const added = { ...blankTab(latest.current, tab.database), engine, dialect, ...fields };
      put(added);
      choose(added.id);
    },
    /** Its text goes to the history, so a slip loses nothing. */
    close(id) {
      const closed = latest.current.find((each) => each.id === id);
      if (closed.text.trim() !== "") {
        remember(closed.text, closed, "closed");
      }
      localStorage.removeItem(keyOf(id));
      sessionStorage.removeItem(keyOf(id));
      replace(latest.current.filter((each) => each !== closed));
    },
  };
}
