package dev.weft.initiator.session;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.weft.catalog.ClusterView;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The values of SET GLOBAL, which sessions on the MySQL port begin with. The catalog keeps those
 * that were changed.
 */
record Globals(ClusterView cluster, MasterClient master) {
  Settings current() {
    return MySqlVariables.initial(cluster.catalog().globals());
  }

  /** Adds the global values to a session's state, so that a statement can read them. */
  SessionState knownTo(SessionState state) {
    Map<String, String> globals = cluster.catalog().globals();
    return globals.isEmpty()
        ? state
        : state.with(MySqlVariables.knowing(globals, state.settings()));
  }

  /** Stores only the difference, so that it undoes no change that another has just made. */
  void change(UnaryOperator<Settings> edit, SessionState session) {
    Map<String, String> before =
        MySqlVariables.initial(cluster.latestCatalog().globals()).changed();
    Map<String, String> after = edit.apply(new Settings(before)).changed();
    master.change(
        new MasterRequest.SetGlobals(
            Set.copyOf(Sets.difference(before.keySet(), after.keySet())),
            Map.copyOf(
                Maps.filterEntries(
                    after, entry -> !entry.getValue().equals(before.get(entry.getKey())))),
            session));
    // The next session on this node must find the change.
    var _ = cluster.latestCatalog();
  }
}
