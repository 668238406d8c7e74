package dev.weft.storage.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Striped;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.Scheduler;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.commit.HybridLogicalClock;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.storage.parts.CommitOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Each insert commits at a time, and each query reads at one, the same on all nodes. A query waits
 * for the inserts that are, or may turn out to be, no later than it. A table's inserts are
 * published in the order of their times, and a query that one would overtake gets a copy of the
 * table first. Small inserts are published only when something needs them, many at once. Safe for
 * many threads.
 */
public final class Timeline {
  /** A publication waits so long for earlier queries to open their scans, which spares the copy. */
  private static final Duration GRACE = Duration.ofMillis(40);

  /** They are made on demand, and tables' ids are consecutive, so tables hardly ever share one. */
  private static final int LOCKS = 1 << 20;

  /** An insert that is about to commit, or has and is not yet published. */
  private static final class Pending {
    final long tableId;

    /** Until it has committed, the earliest that it can have. */
    CommitOrder order;

    @Nullable Consumer<List<CommitOrder>> publish;
    boolean lazy;
    CompletableFuture<Void> published = new CompletableFuture<>();

    Pending(long tableId, CommitOrder order) {
      this.tableId = tableId;
      this.order = order;
    }

    boolean isUrgent() {
      return publish != null && !lazy;
    }
  }

  private final HybridLogicalClock clock;
  private final SnapshotCopies copies;
  private final Scheduler scheduler;

  /** Never refuses a task, since queries and inserts would wait for it forever. */
  private final Executor threads;

  private final Striped<ReadWriteLock> locks;
  private final Map<String, Pending> pending = new HashMap<>();

  /** By their tables' ids. None is empty. */
  private final Map<Long, NavigableMap<CommitOrder, Pending>> queues = new HashMap<>();

  /** A table's id for each committed insert that is not lazy. */
  private final Multiset<Long> urgent = HashMultiset.create();

  private final Set<Reader> readers = new LinkedHashSet<>();
  private final Set<Long> publishing = new HashSet<>();

  /** No query can read at an earlier time. */
  private long published;

  private long committed;

  public Timeline(Engine engine) {
    this(engine, Pools.BLOCKING, new HybridLogicalClock(), Striped.lazyWeakReadWriteLock(LOCKS));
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
    Pending known = pending.get(insert);
    return (known == null ? add(new Pending(tableId, new CommitOrder(clock.now(), insert))) : known)
        .order.time();
  }

  /** Runs an insert's step in its turn. If that fails, it may be asked for again. */
  public synchronized CompletableFuture<Void> commit(
      String insert, long tableId, long time, Runnable publish) {
    return commit(tableId, new CommitOrder(time, insert), _ -> publish.run(), false);
  }

  /**
   * The same, once a query or a later commit needs it. One step is run for consecutive such
   * inserts, and is given them all.
   */
  public synchronized void commitLazily(
      long tableId, CommitOrder order, Consumer<List<CommitOrder>> publish) {
    var _ = commit(tableId, order, publish, true);
  }

  private CompletableFuture<Void> commit(
      long tableId, CommitOrder order, Consumer<List<CommitOrder>> publish, boolean lazy) {
    clock.observe(order.time());
    committed = Math.max(committed, order.time());
    Pending entry =
        Objects.requireNonNullElseGet(remove(order.insert()), () -> new Pending(tableId, order));
    entry.order = order;
    entry.publish = publish;
    entry.lazy = lazy;
    add(entry);
    advance(tableId);
    return entry.published;
  }

  public synchronized void abort(String insert) {
    Pending entry = remove(insert);
    if (entry != null) {
      advance(entry.tableId);
    }
  }

  /** Begins to read at a time or, if that is too late, at the earliest that is left. */
  public synchronized Reader read(long time, Set<Long> tableIds) {
    clock.observe(time);
    Reader reader = new Reader(Math.max(time, published), tableIds);
    readers.add(reader);
    reader.waiting = reader.mustWait();
    if (reader.waiting) {
      tableIds.forEach(this::advance);
    } else {
      reader.ready.complete(null);
    }
    return reader;
  }

  /** Done once the inserts into a table that have committed so far are in its buckets. */
  public synchronized CompletableFuture<Void> flush(long tableId) {
    Reader reader = read(committed, Set.of(tableId));
    return reader.ready.whenComplete((_, _) -> reader.close());
  }

  /** The tables that have inserts to publish. */
  public synchronized Set<Long> unpublished() {
    return Set.copyOf(queues.keySet());
  }

  /** Whether publishing a table's next insert now could cost a query a copy. */
  public synchronized boolean wouldOvertake(long tableId) {
    return !behind(tableId).isEmpty();
  }

  /**
   * Empty if no insert into a table is prepared or unpublished. Otherwise it has those published,
   * and is done when that may be so.
   */
  public synchronized Optional<CompletableFuture<Void>> obstacle(long tableId) {
    NavigableMap<CommitOrder, Pending> queue = queues.get(tableId);
    if (queue == null) {
      return Optional.empty();
    }
    Reader reader = read(queue.lastKey().time(), Set.of(tableId));
    return Optional.of(reader.ready.whenComplete((_, _) -> reader.close()));
  }

  public long now() {
    return clock.now();
  }

  /** A query that is to see every acknowledged insert reads at this time, or later. */
  public synchronized long lastCommit() {
    return committed;
  }

  /** Takes note of rows that came from elsewhere, and that no earlier query may see. */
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

  private Pending add(Pending entry) {
    pending.put(entry.order.insert(), entry);
    queues.computeIfAbsent(entry.tableId, _ -> new TreeMap<>()).put(entry.order, entry);
    urgent.add(entry.tableId, entry.isUrgent() ? 1 : 0);
    return entry;
  }

  private @Nullable Pending remove(String insert) {
    Pending entry = pending.remove(insert);
    if (entry != null) {
      NavigableMap<CommitOrder, Pending> queue = requireNonNull(queues.get(entry.tableId));
      queue.remove(entry.order);
      if (queue.isEmpty()) {
        queues.remove(entry.tableId);
      }
      urgent.remove(entry.tableId, entry.isUrgent() ? 1 : 0);
    }
    return entry;
  }

  private void advance(long tableId) {
    wakeReaders();
    if (!publishing.contains(tableId) && !due(tableId).isEmpty()) {
      publishing.add(tableId);
      threads.execute(() -> publishAll(tableId));
    }
  }

  private void wakeReaders() {
    for (Reader reader : readers) {
      if (reader.waiting && !reader.mustWait()) {
        reader.waiting = false;
        threads.execute(() -> reader.ready.complete(null));
      }
    }
  }

  /** The earliest time of a table's pending inserts. */
  private long firstTime(long tableId) {
    NavigableMap<CommitOrder, Pending> queue = queues.get(tableId);
    return queue == null ? Long.MAX_VALUE : queue.firstKey().time();
  }

  /**
   * The inserts to publish together now: the table's first, or a run of lazy ones that ends where a
   * query reads.
   */
  private List<Pending> due(long tableId) {
    long wanted =
        readers.stream()
            .filter(
                reader ->
                    reader.waiting && reader.reads(tableId) && reader.time >= firstTime(tableId))
            .mapToLong(reader -> reader.time)
            .min()
            .orElse(Long.MAX_VALUE);
    if (wanted == Long.MAX_VALUE && !urgent.contains(tableId)) {
      return List.of();
    }
    List<Pending> batch = new ArrayList<>();
    for (Pending entry : requireNonNull(queues.get(tableId)).values()) {
      if (entry.order.time() > wanted) {
        break;
      }
      if (entry.publish == null) {
        // The query waits for this one too, and one step is cheaper than two.
        return urgent.contains(tableId) ? batch : List.of();
      }
      if (!entry.lazy) {
        return batch.isEmpty() ? List.of(entry) : batch;
      }
      batch.add(entry);
    }
    return batch;
  }

  private void publishAll(long tableId) {
    boolean more = true;
    while (more) {
      more = mayPublish(tableId) && publish(tableId);
    }
  }

  /** False if nothing is due, or if that first waits for earlier queries. */
  private synchronized boolean mayPublish(long tableId) {
    if (due(tableId).isEmpty()) {
      publishing.remove(tableId);
      return false;
    }
    List<Reader> earlier = behind(tableId);
    if (earlier.isEmpty()) {
      return true;
    }
    CompletableFuture<Void> graceOver =
        allOf(earlier, reader -> requireNonNull(reader.opened.get(tableId)));
    scheduler.schedule(GRACE, () -> graceOver.complete(null));
    var _ =
        graceOver.thenRunAsync(
            () -> {
              if (publish(tableId)) {
                publishAll(tableId);
              }
            },
            threads);
    return false;
  }

  /** False if it fails. */
  private boolean publish(long tableId) {
    Lock lock = locks.get(tableId).writeLock();
    lock.lock();
    try {
      List<Pending> batch;
      List<Reader> overtaken;
      synchronized (this) {
        batch = due(tableId);
        if (batch.isEmpty()) {
          return true;
        }
        published = Math.max(published, batch.getLast().order.time());
        overtaken = behind(tableId);
      }
      copyFor(overtaken, tableId);
      requireNonNull(batch.getFirst().publish)
          .accept(batch.stream().map(entry -> entry.order).toList());
      done(batch);
      return true;
    } catch (RuntimeException | Error failure) {
      failed(tableId, WeftException.from(failure));
      return false;
    } finally {
      lock.unlock();
    }
  }

  private static CompletableFuture<Void> allOf(
      List<Reader> readers, Function<Reader, CompletableFuture<Void>> event) {
    return CompletableFuture.allOf(
        readers.stream().map(event).toArray(CompletableFuture<?>[]::new));
  }

  /** The queries that may yet open a scan of a table, and must not see its next insert. */
  private List<Reader> behind(long tableId) {
    long next = firstTime(tableId);
    return readers.stream()
        .filter(
            reader ->
                reader.time < next && reader.reads(tableId) && !reader.copied.containsKey(tableId))
        .toList();
  }

  /** If no copy can be made, those queries fail, and the insert goes on. */
  private void copyFor(List<Reader> behind, long tableId) {
    if (!behind.isEmpty()) {
      CompletableFuture<String> copy =
          CompletableFuture.supplyAsync(() -> copies.make(tableId), Runnable::run);
      behind.forEach(reader -> reader.copied.put(tableId, copy));
      var _ =
          allOf(behind, reader -> reader.closed)
              .thenAcceptBothAsync(copy, (_, prefix) -> copies.drop(prefix), threads);
    }
  }

  private synchronized void done(List<Pending> batch) {
    for (Pending entry : batch) {
      var _ = remove(entry.order.insert());
      if (!entry.lazy) {
        var _ = entry.published.completeAsync(() -> null, threads);
      }
    }
    wakeReaders();
  }

  /** All that waits for the table fails, and a later try may succeed. */
  private synchronized void failed(long tableId, WeftException failure) {
    publishing.remove(tableId);
    for (Reader reader : readers) {
      if (reader.waiting && reader.reads(tableId)) {
        reader.waiting = false;
        threads.execute(
            () ->
                reader.ready.completeExceptionally(
                    new WeftException(
                        failure.code(),
                        "The node cannot publish an INSERT that the query must see: "
                            + failure.getMessage())));
      }
    }
    for (Pending entry : queues.getOrDefault(tableId, Collections.emptyNavigableMap()).values()) {
      CompletableFuture<Void> waiting = entry.published;
      if (!entry.lazy) {
        entry.published = new CompletableFuture<>();
        threads.execute(() -> waiting.completeExceptionally(failure));
      }
    }
  }

  /** One query's view. It ends when it has been closed once more than it was shared. */
  public final class Reader implements Snapshot {
    public final long time;

    /** Done once the tables have every insert that it must see. */
    public final CompletableFuture<Void> ready = new CompletableFuture<>();

    /** For each of its tables, done once it opens no more statements on that. */
    private final Map<Long, CompletableFuture<Void>> opened;

    private final Map<Long, CompletableFuture<String>> copied = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final AtomicInteger users = new AtomicInteger(1);
    private boolean waiting;

    private Reader(long time, Set<Long> tableIds) {
      this.time = time;
      this.opened = Maps.toMap(tableIds, _ -> new CompletableFuture<>());
    }

    Reader share() {
      users.incrementAndGet();
      return this;
    }

    private boolean reads(long tableId) {
      CompletableFuture<Void> all = opened.get(tableId);
      return all != null && !all.isDone();
    }

    private boolean mustWait() {
      return opened.keySet().stream().anyMatch(tableId -> firstTime(tableId) <= time);
    }

    @Override
    public <T> T opening(Collection<Long> read, Supplier<T> open) {
      return betweenInserts(
          read,
          () -> {
            if (!read.stream().allMatch(this::reads)) {
              throw EngineErrors.cancelled();
            }
            return open.get();
          });
    }

    @Override
    public void keepOnly(Set<Long> tableIds) {
      Maps.filterKeys(opened, tableId -> !tableIds.contains(tableId))
          .values()
          .forEach(all -> all.complete(null));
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
        keepOnly(Set.of());
        if (!ready.isDone()) {
          ready.completeExceptionally(EngineErrors.cancelled());
        }
        closed.complete(null);
      }
    }
  }
}
