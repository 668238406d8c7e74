// Runs the statements of the editor's tabs.
import { useRef, useState } from "preact/hooks";
import { newId, useConnection } from "./api.js";
import { locate } from "./faults.js";
import { run } from "./result.js";
import { firstWord, isQuery, statementsToRun, withSettings } from "./statements.js";
import { afterChanges, ENGINES } from "./workspace.js";

/** The dialect that a tab's statements have. ClickHouse's own engine knows only its own. */
export function dialectOf({ engine, dialect }) {
  return engine === ENGINES[0] ? dialect : "clickhouse";
}

/** What makes both sides of a comparison mean the same, and keeps each on its engine. */
function comparedOn(engine) {
  return {
    use_mpp_engine: Number(engine === ENGINES[0]),
    sql_dialect: "clickhouse",
    mpp_fallback: 0,
  };
}

function plan({ script, selection }, comparing) {
  const places = statementsToRun(script, selection);
  const steps = places.map((place) => ({ place, sql: script.slice(place.from, place.to) }));
  if (!comparing) {
    return steps;
  }
  if (steps.length > 1 || !isQuery(steps[0].sql)) {
    throw new Error("Only a SELECT can be compared, since it runs twice.");
  }
  return ENGINES.map((engine) => ({ ...steps[0], engine }));
}

/**
 * Each tab has a batch: { id, comparing, running, runs }. A run is { id, sql, engine }, and once it
 * has ended also has its nanos, and its result or its error.
 */
export function useRuns(workspace) {
  const connection = useConnection();
  const [batches, setBatches] = useState({});
  const sessions = useRef({});
  // For each tab that runs something: { queryId, cancelled }.
  const active = useRef({});

  function show(tabId, change) {
    setBatches((all) => ({ ...all, [tabId]: { ...all[tabId], ...change } }));
  }

  function send({ id, sql, engine }, tab, comparing) {
    sessions.current[tab.id] ??= newId();
    const forced = comparing ? comparedOn(engine) : {};
    return run(connection, withSettings(sql, forced), {
      ...tab.settings,
      // The tab's database may be gone, which must not keep a USE from leaving it.
      ...(firstWord(sql) !== "USE" && { database: tab.database }),
      use_mpp_engine: Number(engine === ENGINES[0]),
      sql_dialect: dialectOf(tab),
      ...forced,
      query_id: id,
      session_id: sessions.current[tab.id],
      session_timeout: 3600,
    });
  }

  /** In turn: statements until one fails, and engines so that neither slows the other. */
  async function start(first, editor, comparing) {
    if (active.current[first.id]) {
      return;
    }
    const batch = { id: newId(), comparing, running: false, problem: undefined };
    let steps;
    try {
      steps = plan(editor, comparing);
    } catch (refusal) {
      show(first.id, { ...batch, runs: [], problem: refusal.message });
      return;
    }
    const control = {};
    active.current[first.id] = control;
    const runs = [];
    let tab = first;
    for (const step of steps) {
      const next = { engine: tab.engine, ...step, id: newId() };
      control.queryId = next.id;
      show(tab.id, { ...batch, running: true, planned: steps.length, runs: [...runs, next] });
      const began = performance.now();
      const end = await send(next, tab, comparing).then(
        (result) => ({ result }),
        (failure) => ({ error: locate(failure.message, editor.script, step.place) }),
      );
      runs.push({ ...next, ...end, nanos: (performance.now() - began) * 1e6 });
      workspace.remember(step.sql, tab, end.error ? "failed" : "finished");
      if (end.result?.changes) {
        tab = afterChanges(tab, end.result.changes);
        workspace.change(tab.id, (now) => afterChanges(now, end.result.changes));
      }
      if (control.cancelled || (end.error && !comparing)) {
        break;
      }
    }
    delete active.current[first.id];
    show(first.id, { running: false, runs });
  }

  function cancel(tabId) {
    const control = active.current[tabId];
    if (control) {
      control.cancelled = true;
      connection.cancel(control.queryId).catch(({ message }) => {
        show(tabId, { problem: `The statement was not cancelled: ${message}` });
      });
    }
  }

  return {
    batches,
    start,
    cancel,
    /** The node's session of the tab still has a setting that the tab has dropped. */
    renewSession: (tabId) => delete sessions.current[tabId],
    forget(tabId) {
      cancel(tabId);
      setBatches(({ [tabId]: _, ...others }) => others);
    },
  };
}
