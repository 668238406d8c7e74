package dev.weft.worker.storage;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.message.Login;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private final Engine engine;
  private final LongConsumer settle;
  private final SetMultimap<Long, Integer> present = HashMultimap.create();

  Buckets(Engine engine, LongConsumer settle) {
    this.engine = engine;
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

  /** Makes those of the buckets that are missing. */
  void build(Table table, List<Integer> buckets) {
    for (int bucket : buckets) {
      if (present.containsEntry(table.id(), bucket)) {
        continue;
      }
      List<Alteration> steps = stepsToTake(table, bucket);
      String name = BucketTables.qualifiedName(table.id(), bucket);
      if (steps.isEmpty()) {
        engine.execute(CALL, "CREATE TABLE IF NOT EXISTS " + name + " " + table.definition());
        Packing.add(engine, CALL, BucketTables.name(table.id(), bucket), table);
      } else {
        derive(table, bucket, steps);
      }
      present.put(table.id(), bucket);
    }
  }

  void drop(long tableId) {
    for (int bucket : List.copyOf(present.get(tableId))) {
      dropTable(BucketTables.qualifiedName(tableId, bucket));
      present.remove(tableId, bucket);
    }
  }

  /** The alterations since the newest ancestor that is here. With none, the bucket has no rows. */
  private List<Alteration> stepsToTake(Table table, int bucket) {
    List<Alteration> all = table.alterations();
    for (int index = all.size() - 1; index >= 0; index--) {
      if (present.containsEntry(all.get(index).fromId(), bucket)) {
        return all.subList(index, all.size());
      }
    }
    return List.of();
  }

  /** The copy is made of hard links, so only what a step changes is written. */
  private void derive(Table table, int bucket, List<Alteration> steps) {
    String name = BucketTables.qualifiedName(table.id(), bucket);
    String shortCopy = BucketTables.name(table.id(), bucket) + UNFINISHED;
    long ancestorId = steps.getFirst().fromId();
    settle.accept(ancestorId);
    String ancestor = BucketTables.qualifiedName(ancestorId, bucket);
    String copy = name + UNFINISHED;
    try {
      engine.execute(CALL, "CREATE TABLE " + copy + " AS " + ancestor);
      engine.execute(CALL, "ALTER TABLE " + copy + " ATTACH PARTITION ALL FROM " + ancestor);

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
