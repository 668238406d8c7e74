package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.oracle.DuckDbOracle;
import dev.weft.bench.oracle.Expectation;
import dev.weft.bench.run.WeftClient;
import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** TPC-H in a cluster, and DuckDB's answers to it. */
record CheckedTpch(Map<Query, Expectation> expected) {
  static CheckedTpch load(double scale, Fleet fleet, Path folder) throws Exception {
    Workload workload = Workload.tpch(scale).storedIn(folder.resolve("generated"));
    Map<Query, Expectation> expected = new LinkedHashMap<>();
    try (DuckDbOracle oracle = DuckDbOracle.open(folder.resolve("tpch.duckdb"))) {
      oracle.load(workload);
      for (Query query : workload.queries()) {
        expected.put(query, oracle.expect(query.forDuckDb()));
      }
    }
    WeftLoader.load(
        workload,
        fleet.cluster.processes().httpUrl(0),
        new PrintStream(OutputStream.nullOutputStream()));
    return new CheckedTpch(expected);
  }

  static Connection connect(Fleet fleet, int node, String settings) throws SQLException {
    Connection connection = WeftClient.connect(fleet.cluster.processes().mysqlPort(node), "tpch");
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET " + settings);
    }
    return connection;
  }

  List<Query> queries() {
    return List.copyOf(expected.keySet());
  }

  void check(Connection connection, Query query) throws SQLException {
    assertThat(expected.get(query).mismatchToOwnScale(Answer.of(connection, query.sql())))
        .as(query.name())
        .isEmpty();
  }
}
