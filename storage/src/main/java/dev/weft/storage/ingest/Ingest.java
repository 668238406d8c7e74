package dev.weft.storage.ingest;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.snapshot.Timeline;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the staged inserts of a node, and sees each to its end: on the initiator's word, or else by
 * asking the commit log.
 */
public final class Ingest implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Ingest.class);
  private static final Duration SWEEP_PERIOD = Duration.ofSeconds(1);

  /** Queries wait for an insert that is about to commit, so one that takes longer is aborted. */
  private static final Duration MOST_DOUBT = Duration.ofSeconds(3);

  private final LocalEngine engine;
  private final Timeline timeline;
  private final CommitLog log;
  private final BucketStore bucketStore;
  private final Map<String, StagedInsert> staged = new ConcurrentHashMap<>();
  private final TaskGroup threads = TaskGroup.parallel(Pools.BLOCKING);
  private final TaskGroup sweeper = TaskGroup.serial(Pools.BLOCKING);

  private Ingest(LocalEngine engine, CommitLog log, Timeline timeline, BucketStore bucketStore) {
    this.engine = engine;
    this.log = log;
    this.bucketStore = bucketStore;
    this.timeline = timeline;
  }

  /**
   * Publishes the committed inserts that the last run left staged, and drops the others. Call it
   * before the catalog is applied. A table that cannot take its rows fails whoever uses it.
   */
  public static Ingest recover(
      LocalEngine engine, CommitLog log, Timeline timeline, BucketStore bucketStore) {
    Ingest ingest = new Ingest(engine, log, timeline, bucketStore);
    StagedInsert.leftOver(engine, ingest.threads)
        .forEach(insert -> ingest.staged.put(insert.id(), insert));
    ingest
        .finishAll(List.copyOf(ingest.staged.values()))
        .forEach(end -> end.exceptionally(Ingest::warn).join());
    return ingest;
  }

  public boolean isIdle() {
    return staged.isEmpty();
  }

  /**
   * Starts to take requests. The function tells when a table of a catalog version can take rows.
   */
  public void serve(Messenger messenger, BiFunction<Long, Long, CompletableFuture<?>> writable) {
    messenger.handle(
        IngestRequest.Stage.class,
        request ->
            writable
                .apply(request.catalogVersion(), request.tableId())
                .thenApplyAsync(_ -> stage(request), threads));
    messenger.handle(
        IngestRequest.Restore.class,
        request ->
            writable
                .apply(request.catalogVersion(), request.tableId())
                .thenApplyAsync(_ -> restore(request), threads));
    messenger.handle(
        IngestRequest.Prepare.class,
        request -> CompletableFuture.completedFuture(prepare(request.insert())));
    messenger.handle(
        IngestRequest.Publish.class,
        request -> finish(request.insert(), OptionalLong.of(request.time())));
    messenger.handle(
        IngestRequest.Discard.class, request -> finish(request.insert(), OptionalLong.empty()));
    String node = messenger.address().name();
    sweeper.repeat("settle inserts", Duration.ZERO, SWEEP_PERIOD, () -> sweep(node));
  }

  /** Publishes a table's committed inserts, and aborts its others. */
  public void settle(long tableId) {
    settleAll(staged.values().stream().filter(insert -> insert.tableId() == tableId).toList());
  }

  /** The same for all tables. */
  public void settle() {
    settleAll(List.copyOf(staged.values()));
  }

  /** Drops a table's staged rows, committed or not, since another node's copy brings them. */
  public void forget(long tableId) {
    staged.values().stream()
        .filter(insert -> insert.tableId() == tableId)
        .forEach(insert -> finish(insert, OptionalLong.empty()).join());
  }

  private void settleAll(Collection<StagedInsert> inserts) {
    try {
      finishAll(inserts).forEach(CompletableFuture::join);
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  /**
   * None is published until the fates of all are known, since their order is that of their times.
   */
  private List<CompletableFuture<Reply.Done>> finishAll(Collection<StagedInsert> inserts) {
    return inserts.stream()
        .map(insert -> Map.entry(insert, log.settle(insert.id())))
        .sorted(Comparator.comparingLong(fate -> fate.getValue().orElse(0)))
        .map(fate -> finish(fate.getKey(), fate.getValue()))
        .toList();
  }

  private Reply.Done stage(IngestRequest.Stage request) {
    StagedInsert insert = begin(request.insert(), request.tableId());
    insert.add(request);
    if (request.last()) {
      insert.keepIn(bucketStore);
    }
    return Reply.DONE;
  }

  private Reply.Done restore(IngestRequest.Restore request) {
    StagedInsert insert = begin(request.insert(), request.tableId());
    insert.restore(request);
    insert.keepIn(bucketStore);
    return Reply.DONE;
  }

  private StagedInsert begin(String id, long tableId) {
    return staged.computeIfAbsent(id, _ -> new StagedInsert(engine, threads, id, tableId));
  }

  /** Under the map's lock, so that an insert that is being dropped leaves no doubt behind. */
  private IngestReply.Prepared prepare(String id) {
    AtomicLong time = new AtomicLong();
    StagedInsert found =
        staged.computeIfPresent(
            id,
            (_, insert) -> {
              insert.prepare();
              time.set(timeline.prepare(id, insert.tableId()));
              return insert;
            });
    if (found == null) {
      throw StagedInsert.aborted();
    }
    return new IngestReply.Prepared(time.get(), found.shared());
  }

  private CompletableFuture<Reply.Done> finish(String id, OptionalLong time) {
    StagedInsert insert = staged.get(id);
    return insert == null ? CompletableFuture.completedFuture(Reply.DONE) : finish(insert, time);
  }

  /** The time is that of its commit, and absent if it was aborted. */
  private CompletableFuture<Reply.Done> finish(StagedInsert insert, OptionalLong time) {
    if (time.isEmpty()) {
      timeline.abort(insert.id());
    }
    return (time.isPresent()
            ? timeline.commit(
                insert.id(),
                insert.tableId(),
                time.getAsLong(),
                () -> {
                  bucketStore.publish(
                      insert.id(),
                      insert.tableId(),
                      time.getAsLong(),
                      insert.shared(),
                      insert::publish);
                  insert.release();
                })
            : CompletableFuture.runAsync(insert::discard, threads))
        .thenApply(
            _ -> {
              staged.remove(insert.id(), insert);
              if (time.isEmpty()) {
                timeline.abort(insert.id());
              }
              return Reply.DONE;
            });
  }

  /** Ends the inserts whose initiator has gone, or whose last request was lost or failed. */
  private void sweep(String node) {
    for (StagedInsert insert : staged.values()) {
      logging(
          () -> {
            if (insert.preparedLongerThan(MOST_DOUBT)
                || (insert.olderThan(SWEEP_PERIOD) && !log.isOpen(insert.id()))) {
              OptionalLong time = log.settle(insert.id());
              // The record is gone, too, once every node has published the insert.
              var _ = finish(insert.id(), time).exceptionally(failure -> warn(failure));
            }
          });
    }
    log.collect(node, staged::containsKey);
  }

  private static Reply.Done warn(Throwable failure) {
    LOG.warn("Could not settle an insert, and will try again: {}", failure.toString());
    return Reply.DONE;
  }

  private static void logging(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException failure) {
      warn(failure);
    }
  }

  @Override
  public void close() {
    sweeper.shutdownNow();
    threads.shutdown();
  }
}
