package dev.weft.initiator.change;

import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Statement;
import java.util.function.Function;

/**
 * One ALTER, DELETE or UPDATE, as its session hands it over.
 *
 * @param queries runs a SELECT as the session's user
 */
public record ChangeCall(
    Statement.Definition statement,
    SessionState session,
    Cancellation cancellation,
    Function<Statement.Select, BlockStream> queries,
    QueryWatcher watcher) {
  void progress(double share) {
    watcher.advanced((int) (100 * share));
  }
}
