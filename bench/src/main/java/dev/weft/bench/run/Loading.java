package dev.weft.bench.run;

import static java.util.Objects.requireNonNull;

import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.ckbridge.server.ServerEngine;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Times one INSERT of all of {@code lineitem} as Native blocks, into an empty table. */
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
    Workload alone = new Workload(NAME, testbed.workload().scale(), List.of(table), List.of());
    String totals = "SELECT count(*), sum(l_extendedprice) FROM ";
    Answer expected = testbed.oracle().answer(totals + source.name(), QueryRunner.TIMEOUT);
    List<ServerEngine> shards = testbed.shardEngines();
    Map<TimedSystem, Double> best = new EnumMap<>(TimedSystem.class);
    try (Connection connection = WeftClient.connect(testbed.cluster().mysqlPort(0), "");
        Statement weft = connection.createStatement()) {
      ClickHousePeer.dropDistributed(table, shards);
      weft.execute("DROP DATABASE IF EXISTS " + NAME);
      // The slower first run is the warm-up.
      for (int run = 0; run <= Benchmark.TIMED_RUNS; run++) {
        PrintStream silent = new PrintStream(OutputStream.nullOutputStream());
        best.merge(
            TimedSystem.WEFT,
            seconds(() -> WeftLoader.load(alone, testbed.cluster().httpUrl(0), silent)),
            Math::min);
        check(expected, Answer.of(connection, totals + NAME + "." + NAME));
        weft.execute("DROP DATABASE " + NAME);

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
