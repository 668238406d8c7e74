package dev.weft.bench.run;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import dev.weft.bench.oracle.Answer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Times single rows of {@code orders} by their key, on Weft and on the sharded ClickHouse in turn.
 */
final class Lookups {
  private static final int WARM_UPS = 1_000;
  private static final int TIMED = 500;
  private static final List<TimedSystem> SYSTEMS =
      List.of(TimedSystem.WEFT, TimedSystem.CLICKHOUSE_SHARDED);

  private Lookups() {}

  static String sql(Object key) {
    return "SELECT o_custkey, o_totalprice, o_orderdate FROM orders WHERE o_orderkey = " + key;
  }

  static Map<String, Double> measure(Testbed testbed) throws IOException, SQLException {
    for (TimedSystem system : SYSTEMS) {
      testbed.start(system);
    }
    List<List<@Nullable Object>> rows =
        testbed
            .oracle()
            .answer(
                "SELECT o_orderkey, o_custkey, o_totalprice, o_orderdate FROM orders ORDER BY hash(o_orderkey) LIMIT "
                    + (WARM_UPS + TIMED),
                QueryRunner.TIMEOUT)
            .rows();
    ListMultimap<TimedSystem, Double> millis = ArrayListMultimap.create();
    for (List<@Nullable Object> row : rows) {
      String sql = sql(requireNonNull(row.getFirst()));
      for (TimedSystem system : SYSTEMS) {
        QueryRunner runner = testbed.runner(system);
        long start = System.nanoTime();
        Answer answer = runner.run(sql);
        millis.put(system, (System.nanoTime() - start) / 1e6);
        if (!answer.rows().equals(List.of(row.subList(1, row.size())))) {
          throw new SQLException(system.key() + " gave " + answer.rows() + " for " + sql);
        }
      }
    }
    return Figures.compared(
        "median ms",
        system -> Quantiles.median().compute(millis.get(system).subList(WARM_UPS, rows.size())));
  }
}
