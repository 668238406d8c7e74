package dev.weft.initiator.insert;

import dev.weft.block.concurrent.Signal;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.TableLocks;
import dev.weft.ckbridge.input.Cancellation;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** How a change waits for its table: behind earlier changes, and for a moment without inserts. */
public record Turns(CommitLog log, Cancellation cancellation) {
  private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

  /**
   * How long new inserts wait at first for those that are open. It doubles with each try, so that
   * overlapping inserts cannot keep a change out.
   */
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(1);

  /** Returns once the table's earlier changes have ended. */
  public TableLocks.Held awaitTurn(long root) {
    TableLocks.Held place = log.locks().enqueue(root);
    return keeping(
            place,
            () -> {
              Signal changes = new Signal();
              return cancellation.await(changes, FOREVER, () -> place.isFirst(changes));
            })
        .orElseThrow();
  }

  /**
   * Returns once no other transaction on a table is open, and none can begin. It waits for long
   * inserts while new ones go on.
   *
   * @param before is run before each try, to shorten what must be done behind the gate
   */
  public TableLocks.Held exclude(Table table, Transaction own, Runnable before) {
    Signal changes = new Signal();
    Set<Long> ids = table.layouts().stream().map(Table::id).collect(Collectors.toSet());
    Supplier<Set<String>> others =
        () ->
            log.openInserts(changes).stream()
                .filter(
                    insert ->
                        !insert.startsWith(own.id()) && ids.contains(CommitLog.tableOf(insert)))
                .collect(Collectors.toSet());
    for (Duration patience = FIRST_PATIENCE; ; patience = patience.multipliedBy(2)) {
      Set<String> running = others.get();
      var _ =
          cancellation.await(changes, FOREVER, () -> Collections.disjoint(running, others.get()));
      before.run();
      Duration wait = patience;
      Optional<TableLocks.Held> gate =
          keeping(
              log.locks().gate(table.root()),
              () -> cancellation.await(changes, wait, () -> others.get().isEmpty()));
      if (gate.isPresent()) {
        return gate.get();
      }
    }
  }

  /** Gives a lock up unless a wait succeeds. */
  private static Optional<TableLocks.Held> keeping(TableLocks.Held lock, BooleanSupplier wait) {
    boolean kept = false;
    try {
      kept = wait.getAsBoolean();
      return kept ? Optional.of(lock) : Optional.empty();
    } finally {
      if (!kept) {
        lock.close();
      }
    }
  }
}
