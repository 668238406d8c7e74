package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.block.type.Value;
import dev.weft.catalog.Table;
import dev.weft.plan.message.MasterRequest;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.estimate.TableStatistics;
import dev.weft.planner.estimate.TableStatistics.ColumnStatistics;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StatisticsTest extends OneProcessTest {
  @Test
  void measuresColumnsAndFollowsInserts() {
    weft.define(
        "CREATE TABLE t (k Int64, s LowCardinality(Nullable(String)), d Date, f Float64, a Array(Int8), m Decimal(9, 2), u UUID) ORDER BY k SETTINGS buckets = 2");
    String rows =
        "SELECT number, if(number %% 4 = 0, NULL, toString(number %% 8)), 100 + number %% 50, if(number = 0, nan, 0.5), [1], 1.25, generateUUIDv4() FROM numbers(%d, %d)";
    weft.fill("t", 0, rows.formatted(0, 5_000));
    weft.fill("t", 1, rows.formatted(5_000, 5_000));
    Table table = weft.table("t");
    Statistics statistics = weft.tables.statistics();
    TableStatistics measured = statistics.of(table, Set.of("k", "s", "d", "f", "a", "m", "u"));
    assertThat(measured.rows()).isEqualTo(10_000);
    assertThat(measured.columns().get("k").distinct()).isCloseTo(10_000, withinPercentage(5));
    assertThat(measured.columns().get("d"))
        .usingRecursiveComparison()
        .ignoringFields("frequent", "quantiles")
        .isEqualTo(new ColumnStatistics(50, 0, 100, 149, List.of(), 2, Map.of()));
    assertThat(measured.columns().get("k").quantiles().get(31))
        .isCloseTo(5_000, withinPercentage(5));
    assertThat(statistics.distinct(table, "cityHash64(d, k % 100)").orElseThrow())
        .isCloseTo(100, withinPercentage(5));
    assertThat(measured.columns().get("k").frequent()).isEmpty();
    assertThat(measured.columns().get("s").frequent())
        .hasSize(6)
        .containsEntry(Value.of("3"), 0.125);
    assertThat(measured.columns().get("m"))
        .isEqualTo(
            new ColumnStatistics(
                1, 0, 1.25, 1.25, Collections.nCopies(63, 1.25), 4, Map.of(Value.of(125), 1.0)));
    assertThat(measured.columns().get("f").maximum()).isEqualTo(0.5);
    assertThat(measured.columns().get("s").distinct()).isEqualTo(6);
    assertThat(measured.columns().get("s").nullShare()).isEqualTo(0.25);

    long version = statistics.version();
    weft.fill("t", 0, rows.formatted(10_000, 1_500));
    weft.send(new MasterRequest.Written(table.id(), 1_500, 1_500));
    assertThat(statistics.of(table, Set.of()).rows()).isEqualTo(11_500);
    assertThat(statistics.version()).isEqualTo(version);
    weft.fill("t", 0, rows.formatted(11_500, 1_500));
    weft.send(new MasterRequest.Written(table.id(), 1_500, 1_500));
    assertThat(statistics.version()).isGreaterThan(version);
    assertThat(statistics.of(table, Set.of("k")).columns().get("k").maximum()).isEqualTo(12_999);
  }

  @Test
  void analyzeSeesWhatNoInsertReported() {
    weft.define("CREATE TABLE quiet (k Int64) SETTINGS buckets = 1");
    weft.fill("quiet", 0, "SELECT number FROM numbers(100)");
    Statistics statistics = weft.tables.statistics();
    assertThat(statistics.of(weft.table("quiet"), Set.of("k")).rows()).isEqualTo(100);
    weft.fill("quiet", 0, "SELECT 500 FROM numbers(100)");

    weft.define("ANALYZE TABLE quiet");

    TableStatistics measured = statistics.of(weft.table("quiet"), Set.of("k"));
    assertThat(measured.rows()).isEqualTo(200);
    assertThat(measured.columns().get("k").frequent())
        .containsExactly(Map.entry(Value.of(500), 0.5));
  }

  @Test
  void estimatesABigTableFromASample() {
    weft.define("CREATE TABLE big (k UInt32, few UInt16) SETTINGS buckets = 1");
    weft.fill("big", 0, "SELECT number, number % 1000 FROM numbers(10000000)");
    Map<String, ColumnStatistics> columns =
        weft.tables.statistics().of(weft.table("big"), Set.of("k", "few")).columns();
    assertThat(columns.get("k").distinct()).isCloseTo(10_000_000, withinPercentage(10));
    assertThat(columns.get("k").maximum()).isEqualTo(9_999_999);
    assertThat(columns.get("few").distinct()).isCloseTo(1_000, withinPercentage(3));
  }

  @Test
  void guessesWhileTheNodeIsDown() throws Exception {
    weft.define("CREATE TABLE away (k Int8) SETTINGS distribution = 'broadcast'");
    weft.stopNode();
    assertThat(weft.tables.statistics().of(weft.table("away"), Set.of("k")).rows()).isPositive();
    weft.startNode("node");
  }
}
