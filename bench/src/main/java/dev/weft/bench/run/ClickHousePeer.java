package dev.weft.bench.run;

import dev.weft.bench.oracle.Answer;
import dev.weft.bench.workload.DeclaredTable;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.block.Block;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.ckbridge.server.TestClusterLayout;
import dev.weft.plan.trust.Login;
import dev.weft.storage.buckets.IntegerCodecs;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Plain ClickHouse, with the settings that give it its best chance. */
final class ClickHousePeer {
  private static final Map<String, String> STANDARD =
      Map.of(
          "join_use_nulls",
          "1",
          "group_by_use_nulls",
          "1",
          "aggregate_functions_null_for_empty",
          "1",
          "cast_keep_nullable",
          "1",
          "joined_subquery_requires_alias",
          "0",
          "union_default_mode",
          "DISTINCT",
          "intersect_default_mode",
          "DISTINCT",
          "except_default_mode",
          "DISTINCT");
  static final Map<String, String> EVERYWHERE =
      Map.of(
          "use_query_condition_cache",
          "0",
          "max_execution_time",
          Long.toString(QueryRunner.TIMEOUT.toSeconds()));
  private static final Map<String, String> SHARDED_SETTINGS =
      Map.of(
          "distributed_product_mode",
          "global",
          "prefer_global_in_and_join",
          "1",
          "optimize_skip_unused_shards",
          "1");

  /** ClickHouse orders joins by statistics, which by default only a merge would write. */
  private static final EngineCall LOADING =
      call(Map.of("distributed_foreground_insert", "1", "materialize_statistics_on_insert", "1"));

  private ClickHousePeer() {}

  static void loadOne(Workload workload, Engine engine) {
    for (WorkloadTable table : workload.tables()) {
      create(engine, table.name(), table.createStatement(table.name()));
      fill(engine, LOADING, table);
    }
    workload.declared().forEach(table -> loadWhole(engine, table));
  }

  private static void loadWhole(Engine engine, DeclaredTable table) {
    create(engine, table.name(), "CREATE TABLE " + table.name() + " " + table.definition());
    engine.execute(LOADING, "INSERT INTO " + table.name() + " " + table.rows());
    engine.execute(LOADING, "OPTIMIZE TABLE " + table.name() + " FINAL");
  }

  /** Its numbers get the codec that Weft gives them. */
  private static void create(Engine engine, String name, String statement) {
    engine.execute(LOADING, statement);
    for (List<Value> column : engine.rows(LOADING, "DESCRIBE " + name)) {
      if (IntegerCodecs.suits(TypeParser.parse(column.get(1).toString()))) {
        engine.execute(
            LOADING,
            "ALTER TABLE %s MODIFY COLUMN %s %s"
                .formatted(name, column.getFirst(), IntegerCodecs.CODEC));
      }
    }
  }

  /** Rows go to any shard, so no key lies together. */
  private static void loadSharded(DeclaredTable table, List<ServerEngine> shards) {
    if (table.small()) {
      shards.forEach(shard -> loadWhole(shard, table));
      return;
    }
    String local = table.name() + "_local";
    for (Engine shard : shards) {
      create(shard, local, "CREATE TABLE " + local + " " + table.definition());
      shard.execute(
          LOADING,
          "CREATE TABLE %1$s AS %2$s ENGINE = Distributed(%3$s, default, %2$s, rand())"
              .formatted(table.name(), local, TestClusterLayout.CLUSTER));
    }
    shards.getFirst().execute(LOADING, "INSERT INTO " + table.name() + " " + table.rows());
    shards.forEach(shard -> shard.execute(LOADING, "OPTIMIZE TABLE " + local + " FINAL"));
  }

  /** A hashed table is a Distributed one over local parts; a broadcast one is whole everywhere. */
  static void loadSharded(Workload workload, List<ServerEngine> shards) {
    for (WorkloadTable table : workload.tables()) {
      if (table.hashKey().isEmpty()) {
        for (Engine shard : shards) {
          create(shard, table.name(), table.createStatement(table.name()));
          fill(shard, LOADING, table);
        }
        continue;
      }
      createDistributed(table, shards);
      fill(shards.getFirst(), LOADING, table);
    }
    workload.declared().forEach(table -> loadSharded(table, shards));
  }

  static void createDistributed(WorkloadTable table, List<ServerEngine> shards) {
    String local = table.name() + "_local";
    for (Engine shard : shards) {
      create(shard, local, table.createStatement(local));
      shard.execute(
          LOADING,
          "CREATE TABLE %1$s AS %2$s ENGINE = Distributed(%3$s, default, %2$s, intHash64(%4$s))"
              .formatted(
                  table.name(), local, TestClusterLayout.CLUSTER, table.hashKey().orElseThrow()));
    }
  }

  static void dropDistributed(WorkloadTable table, List<ServerEngine> shards) {
    shards.forEach(
        shard ->
            shard.execute(
                LOADING, "DROP TABLE IF EXISTS %1$s, %1$s_local SYNC".formatted(table.name())));
  }

  /** A foreground insert that writes no statistics, as one of Weft's writes none. */
  static void insert(Engine engine, WorkloadTable table) {
    fill(engine, call(Map.of("distributed_foreground_insert", "1")), table);
  }

  static void fill(Engine engine, EngineCall call, WorkloadTable table) {
    Iterator<Block> blocks = table.blocks().iterator();
    try (InsertStream insert = engine.insert(call, "INSERT INTO " + table.name(), "Native")) {
      blocks.forEachRemaining(block -> insert.write(NativeWriter.encode(table.fields(), block)));
      insert.finish();
    }
  }

  static QueryRunner one(Engine engine, Workload workload) {
    return runner(engine, settings(workload));
  }

  private static Map<String, String> settings(Workload workload) {
    Map<String, String> settings = new HashMap<>(EVERYWHERE);
    if (!workload.isInClickHouseDialect()) {
      settings.putAll(STANDARD);
    }
    return settings;
  }

  static QueryRunner sharded(Engine engine, Workload workload) {
    Map<String, String> settings = settings(workload);
    settings.putAll(SHARDED_SETTINGS);
    return runner(engine, settings);
  }

  static QueryRunner runner(Engine engine, Map<String, String> settings) {
    return runner(engine, call(settings));
  }

  static QueryRunner runner(Engine engine, EngineCall call) {
    return sql -> {
      try (BlockStream stream = engine.stream(call, respell(sql))) {
        return Answer.of(stream);
      }
    };
  }

  /**
   * Rewrites the bounds of TPC-H's Q6, which ClickHouse computes as floats, and so loses the upper
   * one.
   */
  private static String respell(String sql) {
    return sql.replace(".06 - 0.01 and .06 + 0.01", "0.05 and 0.07");
  }

  private static EngineCall call(Map<String, String> settings) {
    return new EngineCall("benchmark", Login.DEFAULT, settings, List.of());
  }
}
