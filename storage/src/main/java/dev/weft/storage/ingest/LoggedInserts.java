package dev.weft.storage.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.AtomicLongMap;
import dev.weft.block.concurrent.Pools;
import dev.weft.catalog.BucketTables;
import dev.weft.plan.message.IngestRequest;
import dev.weft.storage.parts.Attempt;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.CommitOrder;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.Publication;
import dev.weft.storage.parts.RowWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The small inserts of a node. One is durable once the bucket store has appended it, and stays in
 * memory until the timeline has it published, together with its neighbours. Safe for many threads.
 */
final class LoggedInserts {
  /** Beyond this weight, a table's inserts are published even if a query then needs a copy. */
  private static final long HEAVY = 4 << 20;

  /** Beyond this weight, a table's next insert waits for that. */
  private static final long FULL = 4 * HEAVY;

  /** Added to an insert's bytes, which bounds their number, and so the object store's log. */
  private static final long INSERT_WEIGHT = 4 << 10;

  /**
   * So many inserts keep their own parts where the engine merges rows, as they would in ClickHouse.
   */
  private static final int MOST_APART = 4;

  private static final String REDO = "redo";

  private final IngestContext context;
  private final PartLimits limits;
  private final Consumer<String> onPublished;
  private final Map<String, Logged> byId = new ConcurrentHashMap<>();
  private final AtomicLongMap<Long> weights = AtomicLongMap.create();

  /** The publications that failed or were cut short, by their tables' ids. */
  private final Map<Long, Attempt> attempts;

  private final Set<Long> failing = ConcurrentHashMap.newKeySet();

  LoggedInserts(IngestContext context, PartLimits limits, Consumer<String> onPublished) {
    this.context = context;
    this.limits = limits;
    this.onPublished = onPublished;
    attempts = new ConcurrentHashMap<>(context.bucketStore().attempts());
  }

  /**
   * It blocks, for longer if the table has many unpublished rows, and fails if it cannot publish
   * them.
   */
  Uncommitted append(String id, long tableId, IngestRequest.Rows rows) {
    if (weights.get(tableId) > FULL || failing.contains(tableId)) {
      IngestContext.await(context.timeline().flush(tableId));
    }
    Logged insert = new Logged(id, tableId, rows);
    try {
      insert.shared = context.bucketStore().append(id, tableId, rows);
      return insert;
    } catch (RuntimeException failure) {
      insert.discard();
      throw failure;
    }
  }

  Uncommitted recover(BucketStore.Appended found) {
    Logged insert = new Logged(found.insert(), found.tableId(), found.rows());
    insert.recorded = found.time() > 0;
    return insert;
  }

  boolean isHeavy(long tableId) {
    return weights.get(tableId) > HEAVY;
  }

  private void publish(long tableId, List<CommitOrder> commits) {
    failing.add(tableId);
    // An earlier try may have published some.
    List<CommitOrder> left =
        commits.stream().filter(commit -> byId.containsKey(commit.insert())).toList();
    boolean apart =
        left.size() <= MOST_APART
            && context
                .catalog()
                .get()
                .storedTable(tableId)
                .filter(table -> !table.engine().equals("MergeTree"))
                .isPresent();
    for (int from = 0, to = 1; from < left.size(); from = to++) {
      Attempt earlier = attempts.get(tableId);
      boolean again = earlier != null && !left.get(from).isAfter(earlier.through());
      while (to < left.size()
          && (again
              ? !left.get(to).isAfter(requireNonNull(earlier).through())
              : !apart && RowWriter.haveOneForm(rows(left.get(from)), rows(left.get(to))))) {
        to++;
      }
      write(tableId, left.subList(from, to), again ? requireNonNull(earlier).buckets() : Map.of());
    }
    failing.remove(tableId);
  }

  /**
   * @param earlier the marks of an attempt at the same commits, if there was one
   */
  private void write(long tableId, List<CommitOrder> commits, Map<Integer, Attempt.Mark> earlier) {
    Map<Integer, List<String>> inserts = new TreeMap<>();
    Map<Integer, List<IngestRequest.Rows>> rows = new TreeMap<>();
    for (CommitOrder commit : commits) {
      for (int bucket : rows(commit).buckets()) {
        inserts.computeIfAbsent(bucket, _ -> new ArrayList<>()).add(commit.insert());
        rows.computeIfAbsent(bucket, _ -> new ArrayList<>()).add(rows(commit).of(bucket));
      }
    }
    Map<Integer, Attempt.Mark> marks = new TreeMap<>();
    limits
        .count(tableId, rows.keySet())
        .forEach((bucket, partitions) -> marks.put(bucket, mark(partitions, earlier.get(bucket))));
    CommitOrder last = commits.getLast();
    attempts.put(tableId, new Attempt(last, marks));
    context
        .bucketStore()
        .publish(
            new Publication(tableId, last, inserts, marks, Map.of()),
            () ->
                IngestContext.inParallel(
                    rows.entrySet(),
                    share ->
                        write(
                            EngineTable.bucket(context.engine(), tableId, share.getKey()),
                            share.getValue(),
                            requireNonNull(marks.get(share.getKey())).done())));
    attempts.remove(tableId);
    rows.forEach(
        (bucket, share) ->
            context
                .deltas()
                .add(tableId, last.time(), bucket, delta -> context.writer().write(delta, share)));
    List<String> ids = commits.stream().map(CommitOrder::insert).toList();
    ids.forEach(onPublished);
    release(tableId, ids);
  }

  private static Attempt.Mark mark(
      List<EngineTable.Partition> partitions, Attempt.@Nullable Mark earlier) {
    Set<String> done = new HashSet<>();
    if (earlier != null) {
      done.addAll(earlier.done());
      partitions.stream()
          .filter(partition -> partition.lastBlock() > earlier.lastBlock())
          .forEach(partition -> done.add(partition.id()));
    }
    return new Attempt.Mark(
        partitions.stream().mapToLong(EngineTable.Partition::lastBlock).max().orElse(0), done);
  }

  /**
   * Only ClickHouse knows a row's partition, so to leave some out it first writes them all to
   * another table.
   */
  private void write(EngineTable bucket, List<IngestRequest.Rows> rows, Set<String> done) {
    IngestContext.unlessDropped(
        bucket,
        () -> {
          if (done.isEmpty()) {
            context.writer().write(bucket, rows);
            return;
          }
          EngineTable all =
              new EngineTable(
                  context.engine(),
                  bucket.database(),
                  bucket.name() + "_" + REDO + BucketTables.UNFINISHED);
          all.drop();
          all.createLike(bucket);
          context.writer().write(all, rows);
          all.dropPartitions(done);
          bucket.attachAll(all);
          all.drop();
        });
  }

  private IngestRequest.Rows rows(CommitOrder commit) {
    Logged insert = byId.get(commit.insert());
    if (insert == null) {
      throw StagedInsert.aborted();
    }
    return insert.rows;
  }

  private void release(long tableId, List<String> ids) {
    ids.stream()
        .map(byId::remove)
        .filter(Objects::nonNull)
        .forEach(insert -> weights.addAndGet(tableId, -insert.weight()));
    var _ = weights.removeIfZero(tableId);
    context.bucketStore().release(tableId, ids);
  }

  private final class Logged implements Uncommitted {
    private final String id;
    private final long tableId;
    private final IngestRequest.Rows rows;
    private volatile List<Integer> shared = List.of();
    private volatile boolean recorded;

    Logged(String id, long tableId, IngestRequest.Rows rows) {
      this.id = id;
      this.tableId = tableId;
      this.rows = rows;
      byId.put(id, this);
      weights.addAndGet(tableId, weight());
    }

    private long weight() {
      return rows.bytes() + INSERT_WEIGHT;
    }

    @Override
    public List<Integer> shared() {
      return shared;
    }

    @Override
    public CompletableFuture<?> commit(long time) {
      CommitOrder order = new CommitOrder(time, id);
      context.timeline().commitLazily(tableId, order, commits -> publish(tableId, commits));
      return recorded
          ? CompletableFuture.completedFuture(null)
          : CompletableFuture.runAsync(
              () -> {
                context.bucketStore().markCommitted(tableId, order);
                recorded = true;
              },
              Pools.BLOCKING);
    }

    @Override
    public boolean isLazy() {
      return true;
    }

    @Override
    public void discard() {
      release(tableId, List.of(id));
    }
  }
}
