package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.Colocation;
import dev.weft.plan.settings.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a query. Until it has given one, it is planned again for each broadcast that is far
 * too large, and if a sharding key that it relied on is no longer known to hold.
 */
final class QueryRows implements Result.Rows {
  private final BiFunction<SessionState, Set<Integer>, MasterReply.Planned> planner;
  private final Function<MasterReply.Planned, RunningQuery> starter;
  private final Set<Integer> oversized = new HashSet<>();
  private MasterReply.Planned planned;
  private RunningQuery query;
  private SessionState session;
  private boolean anyGiven;

  QueryRows(
      SessionState session,
      BiFunction<SessionState, Set<Integer>, MasterReply.Planned> planner,
      Function<MasterReply.Planned, RunningQuery> starter) {
    this.planner = planner;
    this.starter = starter;
    this.session = session;
    planned = planner.apply(session, Set.of());
    query = starter.apply(planned);
  }

  /** These rows; or, under EXPLAIN ANALYZE, what became of the plan once they were all read. */
  Result.Rows orAnalysis() {
    if (planned.analysis().isEmpty()) {
      return this;
    }
    try {
      long start = System.nanoTime();
      long rows = 0;
      for (Block block = next(); block != null; block = next()) {
        rows += block.rows();
      }
      return Analysis.of(planned.analysis(), query.reports(), rows, System.nanoTime() - start);
    } finally {
      close();
    }
  }

  @Override
  public List<Field> fields() {
    return query.fields();
  }

  @Override
  public @Nullable Block next() {
    Block block = nextOfLatestPlan();
    anyGiven |= block != null;
    return block;
  }

  private @Nullable Block nextOfLatestPlan() {
    while (true) {
      try {
        return query.next();
      } catch (WeftException failure) {
        if (failure.code() == ErrorCode.NO_SUCH_DATA_PART
            && !anyGiven
            && session.settings().get(Settings.COLOCATION) == Colocation.CHECKED) {
          session = session.with(Settings.COLOCATION, "never");
        } else {
          oversized.add(query.oversized().orElseThrow(() -> failure));
        }
        planned = planner.apply(session, Set.copyOf(oversized));
        query = starter.apply(planned);
      }
    }
  }

  @Override
  public long rowsScanned() {
    return query.reports().stream().mapToLong(QueryReply.TaskReport::rowsScanned).sum();
  }

  @Override
  public void close() {
    query.close();
  }
}
