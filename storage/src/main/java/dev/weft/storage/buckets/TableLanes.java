package dev.weft.storage.buckets;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.catalog.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Runs the work on each table's buckets in order, and that on different tables side by side. Safe
 * for many threads.
 */
final class TableLanes {
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

  private final Executor threads;

  /** The last work of each lane, by its table's origin. */
  private final Map<Long, CompletableFuture<Void>> tails = new HashMap<>();

  /** The last unfinished build of each table, by its id. */
  private final Map<Long, CompletableFuture<Void>> builds = new HashMap<>();

  /** The ids whose buckets unfinished work may read or make. */
  private final Multiset<Long> busy = HashMultiset.create();

  TableLanes(Executor threads) {
    this.threads = threads;
  }

  synchronized CompletableFuture<Void> run(Table table, Runnable work) {
    busy.addAll(table.lineage());
    CompletableFuture<Void> ended = new CompletableFuture<>();
    CompletableFuture<Void> before =
        Objects.requireNonNullElse(tails.put(table.origin(), ended), DONE);
    return before
        .thenRunAsync(work, threads)
        .whenComplete(
            (_, _) -> {
              synchronized (this) {
                table.lineage().forEach(busy::remove);
                tails.remove(table.origin(), ended);
                builds.remove(table.id(), ended);
              }
              ended.complete(null);
            });
  }

  /** Runs work that the table's users must wait for. */
  synchronized CompletableFuture<Void> build(Table table, Runnable work) {
    CompletableFuture<Void> outcome = run(table, work);
    Optional.ofNullable(tails.get(table.origin())).ifPresent(tail -> builds.put(table.id(), tail));
    return outcome;
  }

  /** Done once the builds of some tables that have been asked for have ended, however. */
  synchronized CompletableFuture<Void> whenBuilt(Collection<Long> tableIds) {
    return builds.isEmpty()
        ? DONE
        : CompletableFuture.allOf(
            tableIds.stream()
                .map(id -> builds.getOrDefault(id, DONE))
                .toArray(CompletableFuture<?>[]::new));
  }

  synchronized boolean isBuilding(long tableId) {
    return builds.containsKey(tableId);
  }

  synchronized boolean isBusy(long tableId) {
    return busy.contains(tableId);
  }

  synchronized boolean isIdle() {
    return busy.isEmpty();
  }
}
