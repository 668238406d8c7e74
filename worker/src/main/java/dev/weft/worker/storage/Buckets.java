package dev.weft.worker.storage;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.Slot;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.message.Login;
import dev.weft.worker.parts.Part;
import dev.weft.worker.parts.Vault;
import java.util.List;
import java.util.Map;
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
  private static final String UNFINISHED = "_next";
  private static final EngineCall CALL =
      new EngineCall(
          "storage",
          Login.DEFAULT,
          Map.of(
              "mutations_sync",
              "2",
              "max_table_size_to_drop",
              "0",
              "max_partition_size_to_drop",
              "0",
              "max_query_size",
              Integer.toString(1 << 24)),
          List.of());

  private final String node;
  private final Engine engine;
  private final Vault vault;
  private final LongConsumer settle;
  private final SetMultimap<Long, Integer> present = HashMultimap.create();

  Buckets(String node, Engine engine, Vault vault, LongConsumer settle) {
    this.node = node;
    this.engine = engine;
    this.vault = vault;
    this.settle = settle;
    String query =
        "SELECT name FROM system.tables WHERE database = " + SqlText.string(BucketTables.DATABASE);
    for (List<Value> row : engine.rows(CALL, query)) {
      String name = row.getFirst().toString();
      Matcher bucket = NAME.matcher(name);
      if (bucket.matches()) {
        present.put(Long.parseLong(bucket.group(1)), Integer.parseInt(bucket.group(2)));
      } else if (name.endsWith(UNFINISHED)) {
        dropTable(BucketTables.DATABASE + "." + SqlText.identifier(name));
      }
    }
  }

  Set<Long> tableIds() {
    return Set.copyOf(present.keySet());
  }

  Set<Integer> of(long tableId) {
    return Set.copyOf(present.get(tableId));
  }

  /** Makes those of the buckets that are missing. */
  void build(Table table, List<Integer> buckets) {
    for (int bucket : buckets) {
      if (!present.containsEntry(table.id(), bucket)) {
        build(table, bucket, node);
      }
    }
  }

  /** Makes a bucket from what the vault has of it, or of its holder's copy. */
  void build(Table table, int bucket, String holder) {
    Slot own = Slot.of(table, bucket, node);
    Slot source = Slot.of(table, bucket, holder);
    boolean kept = vault.has(source);
    try {
      if (kept) {
        vault.open(source, parts -> fill(table, bucket, parts));
      } else {
        make(table, source);
      }
      if (!kept || !own.equals(source)) {
        vault.create(table, own);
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
  }

  void drop(long tableId) {
    of(tableId).forEach(bucket -> drop(tableId, bucket));
  }

  void drop(long tableId, int bucket) {
    vault.forget(tableId, bucket);
    dropTable(BucketTables.qualifiedName(tableId, bucket));
    present.remove(tableId, bucket);
  }

  /**
   * Takes the alterations since the newest ancestor that there is. With none, the bucket has no
   * rows.
   */
  private void make(Table table, Slot slot) {
    List<Alteration> all = table.alterations();
    int bucket = slot.bucket();
    for (int index = all.size() - 1; index >= 0; index--) {
      Alteration first = all.get(index);
      List<Alteration> steps = all.subList(index, all.size());
      if (present.containsEntry(first.fromId(), bucket)) {
        settle.accept(first.fromId());
        String ancestor = BucketTables.qualifiedName(first.fromId(), bucket);
        // The copy is made of hard links, so only what a step changes is written.
        assemble(
            table,
            bucket,
            "AS " + ancestor,
            steps,
            copy ->
                engine.execute(
                    CALL, "ALTER TABLE " + copy + " ATTACH PARTITION ALL FROM " + ancestor));
        return;
      }
      if (vault.has(slot.in(first.fromId()))) {
        vault.open(
            slot.in(first.fromId()),
            parts ->
                assemble(
                    table,
                    bucket,
                    first.fromDefinition(),
                    steps,
                    copy -> Part.attach(engine, copy, parts)));
        vault.forget(first.fromId(), bucket);
        return;
      }
    }
    engine.execute(
        CALL,
        "CREATE TABLE IF NOT EXISTS "
            + BucketTables.qualifiedName(table.id(), bucket)
            + " "
            + table.definition());
    Packing.add(engine, CALL, BucketTables.name(table.id(), bucket), table);
  }

  private void fill(Table table, int bucket, List<? extends Part.Writer> parts) {
    assemble(
        table, bucket, table.definition(), List.of(), copy -> Part.attach(engine, copy, parts));
  }

  private void assemble(
      Table table,
      int bucket,
      String definition,
      List<Alteration> steps,
      Consumer<String> filling) {
    String name = BucketTables.qualifiedName(table.id(), bucket);
    String shortCopy = BucketTables.name(table.id(), bucket) + UNFINISHED;
    String copy = name + UNFINISHED;
    try {
      engine.execute(CALL, "CREATE TABLE " + copy + " " + definition);
      filling.accept(copy);
      for (Alteration step : steps) {
        Packing.alter(engine, CALL, shortCopy, step.commands());
      }
      Packing.add(engine, CALL, shortCopy, table);
      engine.execute(CALL, "RENAME TABLE " + copy + " TO " + name);
    } catch (WeftException failure) {
      dropTable(copy);
      throw failure;
    }
  }

  private void dropTable(String name) {
    engine.execute(CALL, "DROP TABLE IF EXISTS " + name + " SYNC");
  }
}
