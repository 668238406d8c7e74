package dev.weft.storage.ingest;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.RowWriter;
import dev.weft.storage.snapshot.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What the inserts of one node share.
 *
 * @param catalog the newest that the node has seen
 */
public record IngestContext(
    LocalEngine engine,
    BucketStore bucketStore,
    Timeline timeline,
    Deltas deltas,
    Supplier<Catalog> catalog) {
  RowWriter writer() {
    return new RowWriter(engine);
  }

  /** Those of a table under one id, which may be an earlier one. */
  List<String> amendments(long tableId) {
    Catalog known = catalog.get();
    return known
        .storedTable(tableId)
        .map(Table::amendments)
        .orElseGet(
            () ->
                known.storedTables().stream()
                    .flatMap(table -> table.alterations().stream())
                    .filter(step -> step.fromId() == tableId)
                    .findAny()
                    .map(Alteration::amendments)
                    .orElse(List.of()));
  }

  /**
   * Writes committed rows into a bucket. A DROP or a TRUNCATE that came after the commit takes them
   * with it.
   */
  static void unlessDropped(EngineTable bucket, Runnable write) {
    try {
      write.run();
    } catch (WeftException failure) {
      if (bucket.exists()) {
        throw failure;
      }
    }
  }

  /** Runs a step for each item side by side, and throws only once all have ended. */
  public static <T> void inParallel(Collection<T> items, Consumer<T> step) {
    if (items.size() == 1) {
      items.forEach(step);
      return;
    }
    Semaphore turns = new Semaphore(Math.max(2, Runtime.getRuntime().availableProcessors()));
    List<CompletableFuture<?>> steps = new ArrayList<>();
    for (T item : items) {
      turns.acquireUninterruptibly();
      steps.add(
          CompletableFuture.runAsync(
                  () -> step.accept(item), task -> Pools.BLOCKING.schedule(Duration.ZERO, task))
              .whenComplete((_, _) -> turns.release()));
    }
    await(CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new)));
  }

  public static void await(CompletableFuture<?> future) {
    try {
      future.join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }
}
