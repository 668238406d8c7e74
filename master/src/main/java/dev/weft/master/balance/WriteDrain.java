package dev.weft.master.balance;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Move;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.TableLocks;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Waits for the writes to the tables whose buckets are to move. A long write holds back only its
 * own table, which stays shut until this is closed; the others wait just for the move's last step.
 */
final class WriteDrain implements AutoCloseable {
  /** A write that takes longer is a long one. */
  private static final Duration BRIEF = Duration.ofMillis(500);

  /** For the writes that began in the last moment. */
  private static final Duration LAST_WAIT = Duration.ofSeconds(2);

  private final CommitLog commits;
  private final ClusterView cluster;
  private final List<Move> moves;
  private final Signal changes = new Signal();
  private final Deque<TableLocks.Held> held = new ArrayDeque<>();
  private final Set<Long> shut = new HashSet<>();

  WriteDrain(CommitLog commits, ClusterView cluster, List<Move> moves) {
    this.commits = commits;
    this.cluster = cluster;
    this.moves = moves;
  }

  /** Returns once no long write is left, and tells whether there was one. */
  boolean awaitLongWrites(Duration patience) {
    Stopwatch waiting = Stopwatch.createStarted();
    while (true) {
      Set<String> lasting = new HashSet<>(open().keySet());
      if (changes.await(BRIEF, () -> Collections.disjoint(lasting, open().keySet()))) {
        return !shut.isEmpty();
      }
      for (Table table : Maps.filterKeys(open(), lasting::contains).values()) {
        if (shut.add(table.root())) {
          // Behind a running ALTER, DELETE or UPDATE, the table's inserts go on.
          TableLocks.Held turn = commits.locks().enqueue(table.root());
          held.push(turn);
          await(patience.minus(waiting.elapsed()), () -> turn.isFirst(changes));
          held.push(commits.locks().gate(table.root()));
        }
      }
      await(
          patience.minus(waiting.elapsed()),
          () -> open().values().stream().noneMatch(table -> shut.contains(table.root())));
    }
  }

  /** Call it once the catalog lists the moves. */
  void awaitAll() {
    await(LAST_WAIT, () -> open().isEmpty());
  }

  private void await(Duration patience, BooleanSupplier condition) {
    if (!changes.await(patience, condition)) {
      throw new WeftException(ErrorCode.TIMEOUT_EXCEEDED, "A write to a table is still running");
    }
  }

  /** The tables concerned, by the ids of their open inserts. */
  private Map<String, Table> open() {
    List<String> inserts = commits.openInserts(changes);
    Catalog catalog = cluster.catalog();
    Map<String, Table> tables = new HashMap<>();
    inserts.forEach(
        insert ->
            catalog
                .storedTable(CommitLog.tableOf(insert))
                .filter(table -> moves.stream().anyMatch(move -> move.concerns(table)))
                .ifPresent(table -> tables.put(insert, table)));
    return tables;
  }

  @Override
  public void close() {
    held.forEach(TableLocks.Held::close);
  }
}
