package dev.weft.initiator.session;

import com.google.common.base.Stopwatch;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.Attempt;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.settings.Colocation;
import dev.weft.plan.settings.Pushdown;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.mysql.MySqlType;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a query, with retries. Until it has returned a row, the query starts again if it
 * loses a node or its buckets move, if a table is rewritten before it is read, if a broadcast is
 * far too large, if ClickHouse runs out of memory, or if a sharding key that it relied on is no
 * longer known to hold.
 */
final class QueryRows implements Result.Rows {
  /** The attempts after the first. */
  private static final int MOST_RETRIES = 3;

  private final BiFunction<SessionState, Set<Integer>, MasterReply.Planned> planner;
  private final Dispatcher dispatcher;
  private final Execution execution;
  private final AdmissionTicket ticket;
  private final Set<Integer> oversized = new HashSet<>();
  private final Stopwatch searching = Stopwatch.createUnstarted();
  private Attempt attempt = Attempt.FIRST;
  private MasterReply.Planned planned;
  private RunningQuery query;
  private SessionState session;
  private boolean anyGiven;

  /** Waits until the query is admitted. */
  QueryRows(
      SessionState session,
      MasterReply.Planned first,
      BiFunction<SessionState, Set<Integer>, MasterReply.Planned> planner,
      Dispatcher dispatcher,
      Execution execution) {
    this.planner = planner;
    this.dispatcher = dispatcher;
    this.execution = execution;
    this.session = session;
    planned = first;
    ticket = dispatcher.enter(planned.plan(), session);
    execution.trace().queued(ticket);
    try {
      execution.await(
          () -> {
            ticket.awaitTurn();
            return ticket;
          });
      query = start();
    } catch (RuntimeException | Error failure) {
      ticket.close();
      throw failure;
    }
  }

  /** These rows; or, under EXPLAIN ANALYZE, the plan's actual figures once all rows were read. */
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
      return ExplainAnalyze.of(
          planned.analysis(), query.reports().ended(), rows, System.nanoTime() - start);
    } finally {
      close();
    }
  }

  @Override
  public List<Field> fields() {
    return query.fields();
  }

  @Override
  public Map<Integer, MySqlType> declared() {
    return planned.plan().declared();
  }

  @Override
  public @Nullable Block next() {
    ticket.pause(false);
    Block block = nextOfLatestAttempt();
    if (block == null) {
      ticket.close();
      dispatcher.review(query.reports());
    }
    ticket.pause(true);
    anyGiven |= block != null;
    return block;
  }

  private @Nullable Block nextOfLatestAttempt() {
    while (true) {
      try {
        return query.next();
      } catch (WeftException failure) {
        if (anyGiven || !changeCourse(failure)) {
          throw failure;
        }
        planned = planner.apply(session, Set.copyOf(oversized));
        query = start();
      }
    }
  }

  private RunningQuery start() {
    while (true) {
      try {
        RunningQuery started =
            execution.await(() -> dispatcher.start(planned, session, execution.origin(), attempt));
        execution.onCancel(started::cancel);
        execution.trace().dispatched(started.reports());
        execution.measureShareBy(started::scannedPercent);
        return started;
      } catch (WeftException failure) {
        if (!avoidLostNodes(failure)) {
          throw failure;
        }
        if (planned.plan().soleNode()) {
          planned = planner.apply(session, Set.copyOf(oversized));
        }
      }
    }
  }

  /** Adjusts the next attempt to a failure. Returns false if a retry would fail the same way. */
  private boolean changeCourse(WeftException failure) {
    Settings settings = session.settings();
    if (query.oversized().isPresent()) {
      oversized.add(query.oversized().getAsInt());
    } else if (failure.code() == ErrorCode.UNKNOWN_TABLE) {
      return dispatcher.isOutdated(planned.plan());
    } else if (failure.code() == ErrorCode.NO_SUCH_DATA_PART
        && settings.get(Settings.COLOCATION) == Colocation.CHECKED) {
      session = session.with(Settings.COLOCATION, "never");
    } else if (failure.code() == ErrorCode.MEMORY_LIMIT_EXCEEDED
        && settings.get(Settings.PUSHDOWN) != Pushdown.SCAN) {
      // The workers can spill whatever ClickHouse could not hold.
      session = session.with(Settings.PUSHDOWN, "scan");
    } else {
      return avoidLostNodes(failure);
    }
    return true;
  }

  private boolean avoidLostNodes(WeftException failure) {
    if (!searching.isRunning()) {
      searching.start();
    }
    if (dispatcher.mayFindBuckets(failure, searching.elapsed())) {
      execution.check();
      if (!attempt.avoided().isEmpty()) {
        // A node that was silent may be back.
        attempt = new Attempt(attempt.number(), dispatcher.after(attempt).avoided());
      }
      return true;
    }
    if (failure.code() != ErrorCode.NETWORK_ERROR || attempt.number() == MOST_RETRIES) {
      return false;
    }
    execution.check();
    attempt = dispatcher.after(attempt);
    return true;
  }

  @Override
  public void close() {
    try (ticket) {
      query.close();
    }
  }
}
