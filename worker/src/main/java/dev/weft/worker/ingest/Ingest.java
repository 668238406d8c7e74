package dev.weft.worker.ingest;

import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the staged inserts of a node, and sees each to its end: on the initiator's word, or else by
 * asking the commit log.
 */
public final class Ingest implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Ingest.class);
  private static final Duration SWEEP_PERIOD = Duration.ofSeconds(1);

  private final LocalEngine engine;
  private final CommitLog log;
  private final Map<String, StagedInsert> staged = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("ingest-", 0).factory());
  private final ScheduledExecutorService sweeper =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().daemon().name("ingest-sweeper").factory());

  private Ingest(LocalEngine engine, CommitLog log) {
    this.engine = engine;
    this.log = log;
  }

  /**
   * Publishes the committed inserts that the last run left staged, and drops the others. Call it
   * straight after the engine opens, before the catalog is applied.
   */
  public static Ingest recover(LocalEngine engine, CommitLog log) {
    Ingest ingest = new Ingest(engine, log);
    StagedInsert.leftOver(engine, ingest.threads)
        .forEach(insert -> ingest.finish(insert, log.settle(insert.id())));
    return ingest;
  }

  /** Starts to take requests. The function tells when a catalog version has been applied here. */
  // The sweep logs its own failures.
  @SuppressWarnings("FutureReturnValueIgnored")
  public void serve(Messenger messenger, LongFunction<CompletableFuture<?>> catalogApplied) {
    messenger.handle(
        IngestRequest.Stage.class,
        request ->
            catalogApplied
                .apply(request.catalogVersion())
                .thenApplyAsync(_ -> stage(request), threads));
    messenger.handle(
        IngestRequest.Finish.class,
        request -> CompletableFuture.supplyAsync(() -> finish(request), threads));
    String node = messenger.address().name();
    sweeper.scheduleWithFixedDelay(
        () -> sweep(node), 0, SWEEP_PERIOD.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Publishes a table's committed inserts, and aborts its others. */
  public void settle(long tableId) {
    for (StagedInsert insert : staged.values()) {
      if (insert.tableId() == tableId) {
        finish(insert, log.settle(insert.id()));
      }
    }
  }

  private Reply.Done stage(IngestRequest.Stage request) {
    staged
        .computeIfAbsent(
            request.insert(), id -> new StagedInsert(engine, threads, id, request.tableId()))
        .add(request);
    return Reply.DONE;
  }

  private Reply.Done finish(IngestRequest.Finish request) {
    StagedInsert insert = staged.get(request.insert());
    if (insert != null) {
      finish(insert, request.committed());
    }
    return Reply.DONE;
  }

  private void finish(StagedInsert insert, boolean committed) {
    if (committed) {
      insert.publish();
    } else {
      insert.discard();
    }
    staged.remove(insert.id(), insert);
  }

  /** Ends the inserts whose initiator has gone, or whose last request was lost or failed. */
  private void sweep(String node) {
    for (StagedInsert insert : staged.values()) {
      logging(
          () -> {
            if (insert.olderThan(SWEEP_PERIOD) && !log.isOpen(insert.id())) {
              finish(insert, log.settle(insert.id()));
            }
          });
    }
    logging(() -> log.collect(node, staged::containsKey));
  }

  private static void logging(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException failure) {
      LOG.warn("Could not settle an insert, and will try again: {}", failure.toString());
    }
  }

  @Override
  public void close() {
    sweeper.shutdownNow();
    threads.shutdown();
  }
}
