package dev.weft.storage.buckets;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.ckbridge.Engine;
import dev.weft.storage.parts.BucketStamp;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.EngineTable;
import dev.weft.storage.parts.Part;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The bucket tables in a node's engine. Each appears by one atomic step, a CREATE or a RENAME, so
 * which of them exist is all that a node must know after a crash. One thread at a time may work on
 * each table.
 */
final class Buckets {
  private static final Pattern NAME = Pattern.compile("t(\\d+)_(\\d+)");

  private final String node;
  private final Engine engine;
  private final BucketBuilder assembly;
  private final PreparedChanges prepared;
  private final BucketStore bucketStore;
  private final Publications publications;
  private final SetMultimap<Long, Integer> present =
      Multimaps.synchronizedSetMultimap(HashMultimap.create());

  Buckets(
      String node,
      Engine engine,
      BucketStore bucketStore,
      PreparedChanges prepared,
      Publications publications) {
    this.node = node;
    this.engine = engine;
    this.assembly = new BucketBuilder(engine, EngineTable.CALL);
    this.prepared = prepared;
    this.bucketStore = bucketStore;
    this.publications = publications;
    engine.execute(EngineTable.CALL, "CREATE DATABASE IF NOT EXISTS " + BucketTables.DATABASE);
    names().stream()
        .filter(name -> name.endsWith(BucketTables.UNFINISHED))
        .forEach(name -> new EngineTable(engine, BucketTables.DATABASE, name).drop());
    present.putAll(list());
  }

  private SetMultimap<Long, Integer> list() {
    SetMultimap<Long, Integer> found = HashMultimap.create(bucketStore.damaged());
    for (String name : names()) {
      Matcher bucket = NAME.matcher(name);
      if (bucket.matches()) {
        found.put(Long.parseLong(bucket.group(1)), Integer.parseInt(bucket.group(2)));
      }
    }
    return found;
  }

  private List<String> names() {
    String query =
        "SELECT name FROM system.tables WHERE database = " + SqlText.string(BucketTables.DATABASE);
    return engine.rows(EngineTable.CALL, query).stream()
        .map(row -> row.getFirst().toString())
        .toList();
  }

  Set<Long> tableIds() {
    synchronized (present) {
      return ImmutableSet.copyOf(present.keySet());
    }
  }

  Set<Integer> of(long tableId) {
    synchronized (present) {
      return ImmutableSet.copyOf(present.get(tableId));
    }
  }

  /** Creates the buckets that are missing, or fails if the bucket store has lost their rows. */
  void build(Table table, List<Integer> buckets) {
    Set<Integer> older = of(table.id());
    bucketStore.guard(
        table, buckets, publications::settle, () -> makeMissing(table, buckets, assembly::alter));
    buckets.stream()
        .filter(older::contains)
        .forEach(
            bucket ->
                assembly.dropConstraints(
                    EngineTable.bucket(engine, table.id(), bucket), table.definition()));
  }

  /** Gives a table's buckets the amendments that they lack. */
  void amend(Table table, List<Integer> buckets) {
    if (!table.amendments().isEmpty()) {
      publications.betweenInserts(
          table.id(),
          () ->
              buckets.forEach(
                  bucket -> assembly.amend(EngineTable.bucket(engine, table.id(), bucket), table)));
    }
  }

  /**
   * Creates the buckets from whatever is left, for ACCEPT LOSS. Rows for which an alteration fails
   * stay as they were.
   */
  void salvage(Table table, List<Integer> buckets) {
    bucketStore.acceptLoss(
        table,
        buckets,
        () -> {
          SetMultimap<Long, Integer> found = list();
          table.lineage().forEach(id -> present.replaceValues(id, found.get(id)));
          makeMissing(table, buckets, assembly::alterWherePossible);
        });
  }

  private void makeMissing(Table table, List<Integer> buckets, Altering altering) {
    for (int bucket : buckets) {
      if (!present.containsEntry(table.id(), bucket)) {
        build(table, bucket, node, altering);
      }
    }
  }

  /**
   * Creates a bucket from the bucket store: from the bucket itself, or for a broadcast table from
   * {@code holder}'s copy.
   */
  void build(Table table, int bucket, String holder) {
    build(table, bucket, holder, assembly::alter);
  }

  private void build(Table table, int bucket, String holder, Altering altering) {
    StoredBucket own = StoredBucket.of(table, bucket, node);
    StoredBucket source = StoredBucket.of(table, bucket, holder);
    boolean kept = bucketStore.has(source);
    try {
      if (kept) {
        bucketStore.open(source, rows -> fill(table, bucket, rows));
      } else {
        make(table, source, altering);
      }
      if (!kept || !own.equals(source)) {
        bucketStore.create(table, own);
      }
      present.put(table.id(), bucket);
    } catch (RuntimeException failure) {
      drop(table.id(), bucket);
      throw failure;
    }
  }

  /** Makes a bucket from another node's parts. */
  void receive(Table table, int bucket, List<? extends Part.Writer> parts) {
    fill(table, bucket, draft -> Part.attach(engine, draft.toString(), parts));
    present.put(table.id(), bucket);
    bucketStore.receive(table, bucket);
  }

  void drop(long tableId) {
    bucketStore.forget(tableId);
    of(tableId).forEach(bucket -> drop(tableId, bucket));
  }

  void drop(long tableId, int bucket) {
    bucketStore.forget(tableId, bucket);
    EngineTable.bucket(engine, tableId, bucket).drop();
    present.remove(tableId, bucket);
  }

  /**
   * Creates a bucket by replaying the alterations since its newest ancestor that exists. With no
   * ancestor, the bucket is empty.
   */
  private void make(Table table, StoredBucket slot, Altering altering) {
    List<Alteration> all = table.alterations();
    int bucket = slot.bucket();
    EngineTable fresh = assembly.draft(table.id(), bucket, "");
    for (int index = all.size() - 1; index >= 0; index--) {
      Alteration first = all.get(index);
      List<Alteration> steps = all.subList(index, all.size());
      Optional<EngineTable> altered = prepared.take(first, bucket);
      if (altered.isPresent()) {
        assemble(
            altered.get(),
            table,
            bucket,
            draft -> replay(draft, table, steps.subList(1, steps.size()), altering));
        return;
      }
      if (present.containsEntry(first.fromId(), bucket)) {
        publications.settle(first.fromId());
        assemble(
            fresh,
            table,
            bucket,
            draft -> {
              assembly.copy(draft, EngineTable.bucket(engine, first.fromId(), bucket));
              assembly.dropConstraints(draft, first.fromDefinition());
              replay(draft, table, steps, altering);
            });
        return;
      }
      if (bucketStore.has(slot.in(first.fromId()))) {
        bucketStore.open(
            slot.in(first.fromId()),
            rows ->
                assemble(
                    fresh,
                    table,
                    bucket,
                    draft -> {
                      assembly.create(
                          draft, first.fromDefinition(), first.fromId(), first.amendments().size());
                      rows.accept(draft);
                      replay(draft, table, steps, altering);
                    }));
        bucketStore.forget(first.fromId(), bucket);
        return;
      }
    }
    fill(table, bucket, _ -> {});
  }

  private void replay(EngineTable draft, Table table, List<Alteration> steps, Altering altering) {
    for (Alteration step : steps) {
      var _ = BucketStamp.amend(draft, step.fromId(), step.amendments());
      altering.alter(draft, table, step.commands());
    }
    var _ = BucketStamp.amend(draft, table.id(), table.amendments());
  }

  private void fill(Table table, int bucket, Consumer<EngineTable> rows) {
    assemble(
        assembly.draft(table.id(), bucket, ""),
        table,
        bucket,
        draft -> {
          assembly.create(draft, table.definition(), table.id(), table.amendments().size());
          rows.accept(draft);
        });
  }

  private void assemble(EngineTable draft, Table table, int bucket, Consumer<EngineTable> making) {
    try {
      making.accept(draft);
      assembly.finish(draft, table, bucket);
    } catch (WeftException failure) {
      draft.drop();
      throw failure;
    }
  }

  private interface Altering {
    void alter(EngineTable draft, Table table, String commands);
  }
}
