package dev.weft.bench.run;

import com.google.common.math.Quantiles;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.oracle.Expectation;
import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Times a dashboard's joins from their tables and from two refreshable views, in turn. DuckDB
 * checks every answer.
 */
final class Dashboard {
  private static final int WARM_UPS = 3;
  private static final int RUNS = 5;

  private Dashboard() {}

  static Map<String, Double> measure(Testbed testbed) throws IOException, SQLException {
    testbed.start(TimedSystem.WEFT);
    Map<String, Double> figures = new LinkedHashMap<>();
    try (Connection connection =
            WeftClient.connect(testbed.cluster().mysqlPort(0), testbed.workload().name());
        Statement statement = connection.createStatement()) {
      try {
        long start = System.nanoTime();
        for (Query view : Workload.dashboardViews()) {
          statement.execute(view.sql());
          statement.execute("SYSTEM WAIT VIEW dashboard_" + view.name());
        }
        figures.put("ms to make both views", (System.nanoTime() - start) / 1e6);
        double[] totals = new double[2];
        for (Query query : testbed.workload().queries()) {
          double[] millis =
              time(query, testbed.oracle().expect(query.forDuckDb()), connection, statement);
          figures.put(query.name() + " from the tables, median ms", millis[0]);
          figures.put(query.name() + " from a view, median ms", millis[1]);
          Arrays.setAll(totals, index -> totals[index] + millis[index]);
        }
        figures.put("all from the tables, ms", totals[0]);
        figures.put("all from the views, ms", totals[1]);
        figures.put("times faster", totals[0] / totals[1]);
      } finally {
        // The other benchmarks may reuse the data.
        for (Query view : Workload.dashboardViews()) {
          statement.execute("DROP VIEW IF EXISTS dashboard_" + view.name() + " SYNC");
        }
      }
    }
    return figures;
  }

  /** Without the views, and with them. */
  private static double[] time(
      Query query, Expectation expected, Connection connection, Statement statement)
      throws SQLException {
    double[][] runs = new double[2][RUNS];
    for (int run = -WARM_UPS; run < RUNS; run++) {
      for (int views = 0; views < runs.length; views++) {
        statement.execute("SET mpp_use_views = " + views);
        long start = System.nanoTime();
        Answer answer = Answer.of(connection, query.sql());
        runs[views][Math.max(0, run)] = (System.nanoTime() - start) / 1e6;
        Optional<String> mismatch = expected.mismatchToOwnScale(answer);
        if (mismatch.isPresent()) {
          throw new SQLException(
              query.name() + " under mpp_use_views = " + views + ": " + mismatch.get());
        }
      }
    }
    return Arrays.stream(runs).mapToDouble(millis -> Quantiles.median().compute(millis)).toArray();
  }
}
