package dev.weft.storage.buckets;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.SetMultimap;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.ckbridge.Engine;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.Part;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The bucket tables in a node's engine, for one thread. Each appears by one atomic step, a CREATE
 * or a RENAME, so which of them exist is all that a node must know after a crash.
 */
final class Buckets {
  private static final Pattern NAME = Pattern.compile("t(\\d+)_(\\d+)");

  private final String node;
  private final Engine engine;
  private final BucketBuilder assembly;
  private final PreparedChanges rehearsals;
  private final BucketStore bucketStore;
  private final LongConsumer settle;
  private final SetMultimap<Long, Integer> present = HashMultimap.create();

  Buckets(
      String node,
      Engine engine,
      BucketStore bucketStore,
      PreparedChanges rehearsals,
      LongConsumer settle) {
    this.node = node;
    this.engine = engine;
    this.assembly = new BucketBuilder(engine);
    this.rehearsals = rehearsals;
    this.bucketStore = bucketStore;
    this.settle = settle;
    engine.execute(BucketBuilder.CALL, "CREATE DATABASE IF NOT EXISTS " + BucketTables.DATABASE);
    names().stream()
        .filter(name -> name.endsWith(BucketBuilder.UNFINISHED))
        .forEach(assembly::drop);
    list();
  }

  private void list() {
    present.clear();
    present.putAll(bucketStore.damaged());
    for (String name : names()) {
      Matcher bucket = NAME.matcher(name);
      if (bucket.matches()) {
        present.put(Long.parseLong(bucket.group(1)), Integer.parseInt(bucket.group(2)));
      }
    }
  }

  private List<String> names() {
    String query =
        "SELECT name FROM system.tables WHERE database = " + SqlText.string(BucketTables.DATABASE);
    return engine.rows(BucketBuilder.CALL, query).stream()
        .map(row -> row.getFirst().toString())
        .toList();
  }

  Set<Long> tableIds() {
    return ImmutableSet.copyOf(present.keySet());
  }

  Set<Integer> of(long tableId) {
    return ImmutableSet.copyOf(present.get(tableId));
  }

  /** Creates the buckets that are missing, or fails if the bucket store has lost their rows. */
  void build(Table table, List<Integer> buckets) {
    bucketStore.guard(table, buckets, settle, () -> makeMissing(table, buckets, assembly::alter));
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
          list();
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
        bucketStore.open(source, parts -> fill(table, bucket, parts));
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
    fill(table, bucket, parts);
    present.put(table.id(), bucket);
    bucketStore.receive(table, bucket);
  }

  void drop(long tableId) {
    bucketStore.forget(tableId);
    of(tableId).forEach(bucket -> drop(tableId, bucket));
  }

  void drop(long tableId, int bucket) {
    bucketStore.forget(tableId, bucket);
    assembly.drop(BucketTables.name(tableId, bucket));
    present.remove(tableId, bucket);
  }

  /**
   * Creates a bucket by replaying the alterations since its newest ancestor that exists. With no
   * ancestor, the bucket is empty.
   */
  private void make(Table table, StoredBucket slot, Altering altering) {
    List<Alteration> all = table.alterations();
    int bucket = slot.bucket();
    for (int index = all.size() - 1; index >= 0; index--) {
      Alteration first = all.get(index);
      List<Alteration> later = all.subList(index + 1, all.size());
      Consumer<String> catchingUp =
          draft -> later.forEach(step -> altering.alter(draft, table, step.commands()));
      Consumer<String> changing = draft -> altering.alter(draft, table, first.commands());
      Optional<String> rehearsed = rehearsals.take(first, bucket);
      if (rehearsed.isPresent()) {
        assemble(rehearsed.get(), table, bucket, catchingUp);
        return;
      }
      if (present.containsEntry(first.fromId(), bucket)) {
        settle.accept(first.fromId());
        Consumer<String> copying = draft -> assembly.copy(draft, first.fromId(), bucket);
        assemble(table, bucket, copying.andThen(changing).andThen(catchingUp));
        return;
      }
      if (bucketStore.has(slot.in(first.fromId()))) {
        bucketStore.open(
            slot.in(first.fromId()),
            parts -> {
              Consumer<String> filling =
                  draft -> assembly.fill(draft, first.fromDefinition(), parts);
              assemble(table, bucket, filling.andThen(changing).andThen(catchingUp));
            });
        bucketStore.forget(first.fromId(), bucket);
        return;
      }
    }
    fill(table, bucket, List.of());
  }

  private void fill(Table table, int bucket, List<? extends Part.Writer> parts) {
    assemble(table, bucket, draft -> assembly.fill(draft, table.definition(), parts));
  }

  private void assemble(Table table, int bucket, Consumer<String> making) {
    assemble(
        BucketTables.name(table.id(), bucket) + BucketBuilder.UNFINISHED, table, bucket, making);
  }

  private void assemble(String draft, Table table, int bucket, Consumer<String> making) {
    try {
      making.accept(draft);
      assembly.finish(draft, table, bucket);
    } catch (WeftException failure) {
      assembly.drop(draft);
      throw failure;
    }
  }

  private interface Altering {
    void alter(String draft, Table table, String commands);
  }
}
