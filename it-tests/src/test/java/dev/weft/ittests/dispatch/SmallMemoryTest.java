package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.workload.Query;
import dev.weft.ittests.TestCluster;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * TPC-H on nodes with little memory, against the same nodes with much. {@code -Dmemory.scale} is 10
 * by default.
 */
@Tag("full")
@Tag("memory")
@Timeout(value = 90, unit = TimeUnit.MINUTES)
class SmallMemoryTest {
  private static final Pattern SPILLED = Pattern.compile("([\\d,]+) KiB spilled");
  private static final List<String> PUSHDOWNS = List.of("join", "scan");

  @Test
  void isRightWithinItsBudgetInAtMostThriceTheTime(@TempDir Path folder) throws Exception {
    Path data = folder.resolve("cluster");
    CheckedTpch tpch;
    Map<String, Double> roomy = new HashMap<>();
    try (Fleet fleet = new Fleet(LocalCluster.start(data, 3, "--node-heap", "3g"))) {
      tpch =
          CheckedTpch.load(
              Double.parseDouble(System.getProperty("memory.scale", "10")), fleet, folder);
      for (String pushdown : PUSHDOWNS) {
        roomy.put(pushdown, seconds(fleet, tpch, pushdown));
      }
    }
    try (Fleet fleet =
        new Fleet(LocalCluster.start(data, 3, "--node-heap", "512m", "--node-memory", "1536m"))) {
      for (String pushdown : PUSHDOWNS) {
        assertThat(seconds(fleet, tpch, pushdown)).isLessThan(3 * roomy.get(pushdown));
      }
      for (int node = 0; node < 3; node++) {
        long peak = fleet.status("node-" + node, "VmHWM") >> 10;
        System.out.printf("node-%d was resident in at most %d MiB%n", node, peak);
        assertThat(peak).isLessThanOrEqualTo(1536);
      }
    }
  }

  /** A run under EXPLAIN ANALYZE warms each query, and tells what it spills. */
  private static double seconds(Fleet fleet, CheckedTpch tpch, String pushdown)
      throws SQLException {
    Stopwatch running = Stopwatch.createUnstarted();
    Map<String, Long> spilled = new TreeMap<>();
    try (Connection connection =
        CheckedTpch.connect(fleet, 0, "mpp_pushdown = '" + pushdown + "'")) {
      for (Query query : tpch.queries()) {
        SPILLED
            .matcher(TestCluster.rows(connection, "EXPLAIN ANALYZE " + query.sql()).toString())
            .results()
            .forEach(
                found ->
                    spilled.merge(
                        query.name(),
                        Long.parseLong(found.group(1).replace(",", "")) >> 10,
                        Long::sum));
        running.start();
        tpch.check(connection, query);
        running.stop();
      }
    }
    System.out.printf(
        "Under mpp_pushdown = '%s': %s, with these MiB spilled: %s%n",
        pushdown, running.elapsed(), spilled);
    return running.elapsed().toMillis() / 1e3;
  }
}
