package dev.weft.bench.run;

import static java.util.Objects.requireNonNull;

import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Times one INSERT of all of {@code lineitem} as Native blocks into an empty table. Both systems
 * have the same client.
 */
final class Loading {
  private static final String NAME = "loading";

  private Loading() {}

  static Map<String, Double> measure(Testbed testbed) throws IOException, SQLException {
    testbed.start(TimedSystem.WEFT);
    testbed.start(TimedSystem.CLICKHOUSE_SHARDED);
    WorkloadTable source = testbed.workload().table("lineitem");
    WorkloadTable table =
        new WorkloadTable(
            NAME,
            source.fields(),
            source.primaryKey(),
            source.hashKey(),
            source.estimatedRows(),
            source.blocks());
    String totals = "SELECT count(*), sum(l_extendedprice) FROM ";
    Answer expected = testbed.oracle().answer(totals + source.name(), QueryRunner.TIMEOUT);
    List<ServerEngine> shards = testbed.shardEngines();
    Map<TimedSystem, Double> best = new EnumMap<>(TimedSystem.class);
    try (Connection connection =
            WeftClient.connect(testbed.cluster().mysqlPort(0), Catalog.DEFAULT_DATABASE);
        Statement weft = connection.createStatement();
        ServerEngine node = new ServerEngine(testbed.cluster().httpUrl(0), Login.DEFAULT)) {
      ClickHousePeer.dropDistributed(table, shards);
      weft.execute("DROP TABLE IF EXISTS " + NAME);
      // The slower first run is the warm-up.
      for (int run = 0; run <= Benchmark.TIMED_RUNS; run++) {
        weft.execute(WeftLoader.createStatement(table, NAME));
        best.merge(
            TimedSystem.WEFT,
            seconds(() -> ClickHousePeer.fill(node, EngineCall.as(Login.DEFAULT), table)),
            Math::min);
        check(expected, Answer.of(connection, totals + NAME));
        weft.execute("DROP TABLE " + NAME);

        ClickHousePeer.createDistributed(table, shards);
        best.merge(
            TimedSystem.CLICKHOUSE_SHARDED,
            seconds(() -> ClickHousePeer.insert(shards.getFirst(), table)),
            Math::min);
        check(expected, testbed.runner(TimedSystem.CLICKHOUSE_SHARDED).run(totals + NAME));
        ClickHousePeer.dropDistributed(table, shards);
      }
    }
    return Figures.compared("seconds", system -> requireNonNull(best.get(system)));
  }

  private static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  private static void check(Answer expected, Answer loaded) throws SQLException {
    if (!loaded.equals(expected)) {
      throw new SQLException(
          "The loaded rows add up to " + loaded.rows() + ", not " + expected.rows());
    }
  }
}
