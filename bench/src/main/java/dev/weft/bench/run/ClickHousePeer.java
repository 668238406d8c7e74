package dev.weft.bench.run;

import dev.weft.bench.oracle.Answer;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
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

/** Plain ClickHouse, with the settings that give it its best chance at standard SQL. */
final class ClickHousePeer {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "join_use_nulls", "1",
          "group_by_use_nulls", "1",
          "aggregate_functions_null_for_empty", "1",
          "cast_keep_nullable", "1",
          "joined_subquery_requires_alias", "0",
          "union_default_mode", "DISTINCT",
          "intersect_default_mode", "DISTINCT",
          "except_default_mode", "DISTINCT",
          "use_query_condition_cache", "0",
          "max_execution_time", Long.toString(QueryRunner.TIMEOUT.toSeconds()));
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

  static void loadOne(Workload workload, Engine engine, boolean packed) {
    for (WorkloadTable table : workload.tables()) {
      engine.execute(LOADING, table.createStatement(table.name()));
      for (Field field : table.fields()) {
        if (packed && IntegerCodecs.suits(field.type())) {
          engine.execute(
              LOADING,
              "ALTER TABLE %s MODIFY COLUMN %s %s"
                  .formatted(table.name(), field.name(), IntegerCodecs.CODEC));
        }
      }
      fill(engine, LOADING, table);
    }
  }

  /** A hashed table is a Distributed one over local parts; a broadcast one is whole everywhere. */
  static void loadSharded(Workload workload, List<ServerEngine> shards) {
    for (WorkloadTable table : workload.tables()) {
      if (table.hashKey().isEmpty()) {
        for (Engine shard : shards) {
          shard.execute(LOADING, table.createStatement(table.name()));
          fill(shard, LOADING, table);
        }
        continue;
      }
      createDistributed(table, shards);
      fill(shards.getFirst(), LOADING, table);
    }
  }

  static void createDistributed(WorkloadTable table, List<ServerEngine> shards) {
    String local = table.name() + "_local";
    for (Engine shard : shards) {
      shard.execute(LOADING, table.createStatement(local));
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

  static QueryRunner one(Engine engine) {
    return runner(engine, SETTINGS);
  }

  static QueryRunner sharded(Engine engine) {
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.putAll(SHARDED_SETTINGS);
    return runner(engine, settings);
  }

  private static QueryRunner runner(Engine engine, Map<String, String> settings) {
    EngineCall call = call(settings);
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
