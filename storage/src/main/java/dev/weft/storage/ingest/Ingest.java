package dev.weft.storage.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.buckets.Publications;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.CommitOrder;
import dev.weft.storage.snapshot.Timeline;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the inserts and changes that a node has not yet published, and sees each to its end: on the
 * initiator's word, or else by asking the commit log.
 */
public final class Ingest implements Publications, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Ingest.class);
  private static final Duration SWEEP_PERIOD = Duration.ofSeconds(1);

  /** Queries wait for an insert that is about to commit, so one that takes longer is aborted. */
  private static final Duration MOST_DOUBT = Duration.ofSeconds(3);

  /** Tells when the table of an id and a catalog version can take rows. */
  public interface Writable {
    CompletableFuture<Table> when(long catalogVersion, long tableId);
  }

  private static final class Entry {
    final String id;
    final long tableId;
    final Uncommitted rows;
    final Stopwatch age = Stopwatch.createStarted();
    volatile @Nullable Stopwatch prepared;

    /** The time of its commit, once that is known. */
    volatile long time;

    /** Whether it only waits for the timeline. */
    volatile boolean handedOver;

    Entry(String id, long tableId, Uncommitted rows) {
      this.id = id;
      this.tableId = tableId;
      this.rows = rows;
    }
  }

  /** While a mutation has it, no other insert into its table is prepared. */
  private record Seal(String change, CompletableFuture<Reply.Done> lifted) {}

  private final IngestContext context;
  private final Timeline timeline;
  private final CommitLog log;
  private final PartLimits limits;
  private final Trials trials;
  private final LoggedInserts logged;
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();
  private final Set<Long> flushing = ConcurrentHashMap.newKeySet();
  private final Map<Long, Seal> seals = new HashMap<>();
  private final TaskGroup threads = TaskGroup.parallel(Pools.BLOCKING);
  private final TaskGroup sweeper = TaskGroup.serial(Pools.BLOCKING);

  private Ingest(IngestContext context, CommitLog log) {
    this.context = context;
    this.timeline = context.timeline();
    this.log = log;
    limits = new PartLimits(context.engine());
    trials = new Trials(context.engine());
    logged = new LoggedInserts(context, limits, entries::remove);
  }

  /**
   * Publishes the committed inserts that the last run left, and drops the others. Call it before
   * the catalog is applied. A table that cannot take its rows fails whoever uses it.
   */
  public static Ingest recover(
      LocalEngine engine,
      ClusterView cluster,
      CommitLog log,
      Timeline timeline,
      BucketStore bucketStore) {
    Ingest ingest =
        new Ingest(
            new IngestContext(engine, bucketStore, timeline, new Deltas(engine), cluster::catalog),
            log);
    Map<Long, CommitOrder> published = bucketStore.published();
    // The machine's clock may have been set back.
    published.values().forEach(commit -> timeline.advanceTo(commit.time()));
    for (BucketStore.Appended found : bucketStore.leftOver()) {
      ingest.add(found.insert(), found.tableId(), ingest.logged.recover(found)).time = found.time();
    }
    StagedInsert.leftOver(ingest.context)
        .forEach(insert -> ingest.add(insert.id(), insert.tableId(), insert));
    for (Entry entry : List.copyOf(ingest.entries.values())) {
      CommitOrder last = published.get(entry.tableId);
      // Staged rows tell by their files whether they are in the bucket.
      boolean repeatable = entry.rows instanceof StagedInsert insert && !insert.replacesRows();
      if (last != null
          && !repeatable
          && !new CommitOrder(ingest.fate(entry), entry.id).isAfter(last)) {
        IngestContext.await(ingest.abort(entry));
      }
    }
    for (long tableId :
        ingest.entries.values().stream().map(entry -> entry.tableId).collect(Collectors.toSet())) {
      logging(() -> ingest.settle(tableId));
    }
    return ingest;
  }

  public IngestContext context() {
    return context;
  }

  public boolean isIdle() {
    return entries.isEmpty();
  }

  /** Starts to take requests. */
  public void serve(Messenger messenger, Writable writable) {
    messenger.handle(
        IngestRequest.Append.class,
        request ->
            writable
                .when(request.catalogVersion(), request.tableId())
                .thenApplyAsync(table -> append(table, request), threads));
    messenger.handle(
        IngestRequest.Stage.class,
        request ->
            writable
                .when(request.catalogVersion(), request.tableId())
                .thenApplyAsync(table -> stage(table, request), threads));
    messenger.handle(
        IngestRequest.Restore.class,
        request ->
            writable
                .when(request.catalogVersion(), request.tableId())
                .thenApplyAsync(
                    _ -> {
                      staged(request.insert(), request.tableId()).restore(request);
                      return Reply.DONE;
                    },
                    threads));
    messenger.handle(
        IngestRequest.Prepare.class,
        request -> CompletableFuture.completedFuture(prepare(request.insert())));
    messenger.handle(IngestRequest.Withdraw.class, request -> withdraw(request.insert()));
    messenger.handle(
        IngestRequest.Publish.class,
        request -> with(request.insert(), entry -> commit(entry, request.time())));
    messenger.handle(IngestRequest.Discard.class, request -> with(request.insert(), this::abort));
    String node = messenger.address().name();
    sweeper.repeat("settle inserts", Duration.ZERO, SWEEP_PERIOD, () -> sweep(node));
  }

  /**
   * Has a change seen to its end like an insert, and gives it; or gives the one that has its id
   * already.
   */
  public Uncommitted register(String change, long tableId, Supplier<Uncommitted> fresh) {
    return entries.computeIfAbsent(change, _ -> new Entry(change, tableId, fresh.get())).rows;
  }

  /** Throws if it has ended. */
  public Uncommitted find(String id) {
    return require(id).rows;
  }

  /**
   * Returns once all other inserts into a change's table are published or have withdrawn. No more
   * are prepared until its own fate is known.
   */
  public void seal(String change) {
    long tableId;
    synchronized (seals) {
      tableId = require(change).tableId;
      if (seals.putIfAbsent(tableId, new Seal(change, new CompletableFuture<>())) != null) {
        throw StagedInsert.aborted();
      }
    }
    for (var obstacle = timeline.obstacle(tableId);
        obstacle.isPresent();
        obstacle = timeline.obstacle(tableId)) {
      IngestContext.await(obstacle.get());
      var _ = require(change);
    }
  }

  @Override
  public void settle(long tableId) {
    settle(id -> id == tableId);
  }

  /**
   * The same for the tables whose ids pass a test. None is published until the fates of all are
   * known, since their order is that of their times.
   */
  public void settle(LongPredicate tables) {
    List<Entry> found =
        entries.values().stream().filter(entry -> tables.test(entry.tableId)).toList();
    Map<Entry, Long> fates = Maps.toMap(found, this::fate);
    found.stream()
        .sorted(
            Comparator.comparing(
                entry -> new CommitOrder(requireNonNull(fates.get(entry)), entry.id)))
        .map(entry -> finish(entry, requireNonNull(fates.get(entry))))
        .toList()
        .forEach(IngestContext::await);
    found.stream().map(entry -> entry.tableId).distinct().forEach(this::flush);
  }

  @Override
  public void flush(long tableId) {
    IngestContext.await(timeline.flush(tableId));
  }

  @Override
  public void flush() {
    timeline.unpublished().stream()
        .map(tableId -> timeline.flush(tableId).exceptionally(_ -> null))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Override
  public void betweenInserts(long tableId, Runnable step) {
    var _ =
        timeline.betweenInserts(
            List.of(tableId),
            () -> {
              step.run();
              return true;
            });
  }

  /** Drops a table's unpublished rows, committed or not, since another node's copy brings them. */
  public void forget(long tableId) {
    entries.values().stream()
        .filter(entry -> entry.tableId == tableId)
        .forEach(entry -> abort(entry).join());
  }

  private IngestReply.Prepared append(Table table, IngestRequest.Append request) {
    limits.admit(table, request.rows().buckets());
    trials.run(table, request.rows());
    add(request.insert(), table.id(), logged.append(request.insert(), table.id(), request.rows()));
    return prepare(request.insert());
  }

  private Reply.Done stage(Table table, IngestRequest.Stage request) {
    if (!entries.containsKey(request.insert()) || request.last()) {
      limits.admit(table, request.rows().buckets());
    }
    try {
      staged(request.insert(), table.id()).add(request);
      return Reply.DONE;
    } catch (WeftException failure) {
      throw BucketTables.hideNames(failure, table.shownName());
    }
  }

  /** Where an insert has staged rows, if it has. */
  public Optional<StagedInsert> findStaged(String id) {
    return Optional.ofNullable(entries.get(id)).map(entry -> entry.rows.staged());
  }

  public StagedInsert staged(String id, long tableId) {
    return register(id, tableId, () -> new StagedInsert(context, id, tableId)).staged();
  }

  private Entry add(String id, long tableId, Uncommitted rows) {
    Entry entry = new Entry(id, tableId, rows);
    entries.put(id, entry);
    return entry;
  }

  private Entry require(String id) {
    Entry entry = entries.get(id);
    if (entry == null) {
      throw StagedInsert.aborted();
    }
    return entry;
  }

  /** Under the lock by which an insert is aborted, so that this leaves no doubt behind. */
  private IngestReply.Prepared prepare(String id) {
    synchronized (seals) {
      Entry entry = require(id);
      Seal seal = seals.get(entry.tableId);
      if (seal != null && !seal.change().equals(id)) {
        return new IngestReply.Prepared(true, 0, List.of());
      }
      entry.prepared = Stopwatch.createStarted();
      return new IngestReply.Prepared(
          false, timeline.prepare(id, entry.tableId), entry.rows.shared());
    }
  }

  private CompletableFuture<Reply.Done> withdraw(String id) {
    synchronized (seals) {
      Entry entry = require(id);
      entry.prepared = null;
      timeline.abort(id);
      Seal seal = seals.get(entry.tableId);
      return seal != null && !seal.change().equals(id)
          ? seal.lifted().copy()
          : CompletableFuture.completedFuture(Reply.DONE);
    }
  }

  private CompletableFuture<Reply.Done> with(
      String id, Function<Entry, CompletableFuture<Reply.Done>> step) {
    Entry entry = entries.get(id);
    return entry == null ? CompletableFuture.completedFuture(Reply.DONE) : step.apply(entry);
  }

  /** The time of an insert's commit, or 0 once it is aborted. */
  private long fate(Entry entry) {
    // The log's record goes once every node has had its word.
    return entry.time > 0 ? entry.time : log.settle(entry.id).orElseGet(() -> entry.time);
  }

  private CompletableFuture<Reply.Done> finish(Entry entry, long time) {
    return time > 0 ? commit(entry, time) : abort(entry);
  }

  private CompletableFuture<Reply.Done> commit(Entry entry, long time) {
    entry.time = time;
    entry.handedOver = true;
    CompletableFuture<?> safe = entry.rows.commit(time);
    lift(entry);
    if (logged.isHeavy(entry.tableId)) {
      publishInBackground(entry.tableId);
    }
    return safe.whenComplete((_, failure) -> entry.handedOver = failure == null)
        .thenApply(
            _ -> {
              if (!entry.rows.isLazy()) {
                entries.remove(entry.id, entry);
                limits.forget(entry.tableId);
              }
              return Reply.DONE;
            });
  }

  private CompletableFuture<Reply.Done> abort(Entry entry) {
    synchronized (seals) {
      entries.remove(entry.id, entry);
      timeline.abort(entry.id);
    }
    lift(entry);
    return CompletableFuture.runAsync(entry.rows::discard, threads).thenApply(_ -> Reply.DONE);
  }

  private void lift(Entry entry) {
    Seal own;
    synchronized (seals) {
      Seal seal = seals.get(entry.tableId);
      own = seal != null && seal.change().equals(entry.id) ? seals.remove(entry.tableId) : null;
    }
    if (own != null) {
      own.lifted().complete(Reply.DONE);
    }
  }

  /**
   * Ends the inserts whose initiator has gone, or whose last request was lost or failed, and
   * publishes those that no query has asked for.
   */
  private void sweep(String node) {
    timeline.unpublished().stream()
        .filter(tableId -> !timeline.wouldOvertake(tableId))
        .forEach(this::publishInBackground);
    for (Entry entry : entries.values()) {
      logging(
          () -> {
            Stopwatch doubt = entry.prepared;
            if (!entry.handedOver
                && ((doubt != null && doubt.elapsed().compareTo(MOST_DOUBT) > 0)
                    || (entry.age.elapsed().compareTo(SWEEP_PERIOD) > 0
                        && !log.isOpen(entry.id)))) {
              var _ = finish(entry, fate(entry)).exceptionally(Ingest::warn);
            }
          });
    }
    trials.sweep();
    log.collect(node, entries::containsKey);
  }

  private void publishInBackground(long tableId) {
    if (flushing.add(tableId)) {
      var _ =
          timeline
              .flush(tableId)
              .whenComplete(
                  (_, failure) -> {
                    flushing.remove(tableId);
                    if (failure != null) {
                      warn(failure);
                    }
                  });
    }
  }

  private static Reply.Done warn(Throwable failure) {
    LOG.warn(
        "Could not settle an insert, and will try again: {}",
        WeftException.from(failure).getMessage());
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
