package dev.weft.storage.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Striped;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.Scheduler;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.commit.HybridLogicalClock;
import dev.weft.ckbridge.Engine;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Each insert commits at a time, and each query reads at one, the same on all nodes. A query waits
 * for the inserts that are, or may turn out to be, no later than it. A table's inserts are
 * published in the order of their times, and a query that one would overtake gets a copy of the
 * table first. Safe for many threads.
 */
public final class Timeline {
  /** An insert waits so long for earlier queries to end, which spares the copy. */
  private static final Duration GRACE = Duration.ofMillis(40);

  private static final int LOCKS = 1024;

  /** An insert that is about to commit, or has and is not yet published. */
  private static final class Pending {
    final String id;
    final long tableId;

    /** Until it has committed, the earliest that it can have. */
    long time;

    @Nullable Runnable publish;
    CompletableFuture<Void> published = new CompletableFuture<>();

    Pending(String id, long tableId, long time) {
      this.id = id;
      this.tableId = tableId;
      this.time = time;
    }
  }

  private final HybridLogicalClock clock;
  private final SnapshotCopies copies;
  private final Scheduler scheduler;

  /** Never refuses a task, since queries and inserts would wait for it forever. */
  private final Executor threads;

  private final Striped<ReadWriteLock> locks;
  private final Map<String, Pending> pending = new HashMap<>();
  private final Set<Reader> readers = new LinkedHashSet<>();
  private final Set<Long> publishing = new HashSet<>();

  /** No query can read at an earlier time. */
  private long published;

  public Timeline(Engine engine) {
    this(engine, Pools.BLOCKING, new HybridLogicalClock(), Striped.readWriteLock(LOCKS));
  }

  Timeline(
      Engine engine, Scheduler scheduler, HybridLogicalClock clock, Striped<ReadWriteLock> locks) {
    this.copies = new SnapshotCopies(engine);
    this.scheduler = scheduler;
    this.threads = task -> scheduler.schedule(Duration.ZERO, task);
    this.clock = clock;
    this.locks = locks;
    this.published = clock.now();
  }

  /** Gives the earliest time at which the insert may commit. */
  public synchronized long prepare(String insert, long tableId) {
    return pending.computeIfAbsent(insert, _ -> new Pending(insert, tableId, clock.now())).time;
  }

  /** Runs an insert's step in its turn. If that fails, it may be asked for again. */
  public synchronized CompletableFuture<Void> commit(
      String insert, long tableId, long time, Runnable publish) {
    clock.observe(time);
    Pending entry = pending.computeIfAbsent(insert, _ -> new Pending(insert, tableId, time));
    entry.time = time;
    entry.publish = publish;
    advance(tableId);
    return entry.published;
  }

  public synchronized void abort(String insert) {
    Pending entry = pending.remove(insert);
    if (entry != null) {
      advance(entry.tableId);
    }
  }

  /** Begins to read at a time or, if that is too late, at the earliest that is left. */
  synchronized Reader read(long time, Set<Long> tableIds) {
    clock.observe(time);
    Reader reader = new Reader(Math.max(time, published), tableIds);
    readers.add(reader);
    if (!reader.mustWait()) {
      reader.ready.complete(null);
    }
    return reader;
  }

  public long now() {
    return clock.now();
  }

  /** Takes note of rows that came from another node, and that no earlier query may see. */
  public synchronized void advanceTo(long time) {
    clock.observe(time);
    published = Math.max(published, time);
  }

  /** Runs a step while no insert is published into some tables. */
  public <T> T betweenInserts(Collection<Long> tableIds, Supplier<T> step) {
    List<Lock> held = Streams.stream(locks.bulkGet(tableIds)).map(ReadWriteLock::readLock).toList();
    held.forEach(Lock::lock);
    try {
      return step.get();
    } finally {
      held.forEach(Lock::unlock);
    }
  }

  private void advance(long tableId) {
    wakeReaders();
    if (next(tableId) != null && publishing.add(tableId)) {
      threads.execute(() -> publishAll(tableId));
    }
  }

  private void wakeReaders() {
    for (Reader reader : readers) {
      if (!reader.ready.isDone() && !reader.mustWait()) {
        threads.execute(() -> reader.ready.complete(null));
      }
    }
  }

  /** The table's earliest insert, if it has committed. */
  private @Nullable Pending next(long tableId) {
    return pending.values().stream()
        .filter(entry -> entry.tableId == tableId)
        .min(
            Comparator.<Pending>comparingLong(entry -> entry.time).thenComparing(entry -> entry.id))
        .filter(entry -> entry.publish != null)
        .orElse(null);
  }

  private void publishAll(long tableId) {
    Pending entry;
    do {
      entry = take(tableId);
    } while (entry != null && publish(entry));
  }

  /** The insert to publish now. Null if there is none, or if it first waits for earlier queries. */
  private synchronized @Nullable Pending take(long tableId) {
    Pending entry = next(tableId);
    if (entry == null) {
      publishing.remove(tableId);
      return null;
    }
    List<Reader> earlier = behind(entry);
    if (earlier.isEmpty()) {
      return entry;
    }
    CompletableFuture<Void> graceOver = allClosed(earlier);
    scheduler.schedule(GRACE, () -> graceOver.complete(null));
    var _ =
        graceOver.thenRunAsync(
            () -> {
              if (publish(entry)) {
                publishAll(tableId);
              }
            },
            threads);
    return null;
  }

  /** False if it fails. */
  private boolean publish(Pending entry) {
    Lock lock = locks.get(entry.tableId).writeLock();
    lock.lock();
    try {
      copyFor(overtake(entry), entry.tableId);
      requireNonNull(entry.publish).run();
      done(entry);
      return true;
    } catch (RuntimeException | Error failure) {
      failed(entry.tableId, WeftException.from(failure));
      return false;
    } finally {
      lock.unlock();
    }
  }

  private static CompletableFuture<Void> allClosed(List<Reader> readers) {
    return CompletableFuture.allOf(
        readers.stream().map(reader -> reader.closed).toArray(CompletableFuture<?>[]::new));
  }

  private synchronized List<Reader> overtake(Pending entry) {
    published = Math.max(published, entry.time);
    return behind(entry);
  }

  private List<Reader> behind(Pending entry) {
    return readers.stream()
        .filter(
            reader ->
                reader.time < entry.time
                    && reader.tableIds.contains(entry.tableId)
                    && !reader.copied.containsKey(entry.tableId))
        .toList();
  }

  /** If no copy can be made, those queries fail, and the insert goes on. */
  private void copyFor(List<Reader> behind, long tableId) {
    if (!behind.isEmpty()) {
      CompletableFuture<String> copy =
          CompletableFuture.supplyAsync(() -> copies.make(tableId), Runnable::run);
      behind.forEach(reader -> reader.copied.put(tableId, copy));
      var _ =
          allClosed(behind).thenAcceptBothAsync(copy, (_, prefix) -> copies.drop(prefix), threads);
    }
  }

  private synchronized void done(Pending entry) {
    pending.remove(entry.id);
    wakeReaders();
    var _ = entry.published.completeAsync(() -> null, threads);
  }

  /** All that waits for the table fails, and a later try may succeed. */
  private synchronized void failed(long tableId, WeftException failure) {
    publishing.remove(tableId);
    for (Reader reader : readers) {
      if (reader.tableIds.contains(tableId)) {
        threads.execute(
            () ->
                reader.ready.completeExceptionally(
                    new WeftException(
                        failure.code(),
                        "The node cannot publish an INSERT that the query must see: "
                            + failure.getMessage())));
      }
    }
    for (Pending entry : pending.values()) {
      CompletableFuture<Void> waiting = entry.published;
      if (entry.tableId == tableId) {
        entry.published = new CompletableFuture<>();
        threads.execute(() -> waiting.completeExceptionally(failure));
      }
    }
  }

  /** One query's view. It ends when it has been closed once more than it was shared. */
  final class Reader implements Snapshot {
    final long time;

    final CompletableFuture<Void> ready = new CompletableFuture<>();

    private final Set<Long> tableIds;
    private final Map<Long, CompletableFuture<String>> copied = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final AtomicInteger users = new AtomicInteger(1);

    private Reader(long time, Set<Long> tableIds) {
      this.time = time;
      this.tableIds = tableIds;
    }

    Reader share() {
      users.incrementAndGet();
      return this;
    }

    private boolean mustWait() {
      return pending.values().stream()
          .anyMatch(entry -> entry.time <= time && tableIds.contains(entry.tableId));
    }

    @Override
    public <T> T opening(Collection<Long> read, Supplier<T> open) {
      return betweenInserts(read, open);
    }

    /** Makes {@link #source} hold for a table until this is closed. */
    void keep(long tableId) {
      Lock lock = locks.get(tableId).writeLock();
      lock.lock();
      try {
        if (!copied.containsKey(tableId)) {
          copyFor(List.of(this), tableId);
        }
      } finally {
        lock.unlock();
      }
    }

    @Override
    public String source(long tableId, List<Integer> buckets) {
      CompletableFuture<String> copy = copied.get(tableId);
      return copy == null
          ? BucketTables.over(tableId, buckets)
          : BucketTables.over(BucketTables.STAGING, copy.join(), tableId, buckets);
    }

    @Override
    public void close() {
      if (users.decrementAndGet() == 0) {
        synchronized (Timeline.this) {
          readers.remove(this);
        }
        closed.complete(null);
      }
    }
  }
}
