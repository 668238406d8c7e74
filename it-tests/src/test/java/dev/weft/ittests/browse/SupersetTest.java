package dev.weft.ittests.browse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.oracle.DuckDbOracle;
import dev.weft.bench.workload.Workload;
import dev.weft.ittests.SharedCluster;
import java.awt.image.BufferedImage;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real Superset browses TPC-H, and draws a join of it. DuckDB gives the expected values. */
@Tag("full")
@Tag("superset")
class SupersetTest {
  private static final Path PICTURE = Path.of("target", "superset.png");

  /** The first colour of Superset's palette. */
  private static final int BAR_COLOUR = 0xFF1FA8C9;

  private static final String JOIN =
      """
      SELECT r_name, o_orderdate, l_extendedprice * (1 - l_discount) AS amount
      FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
      JOIN nation ON c_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey""";

  private static final Map<String, String> REVENUE =
      Map.of("expressionType", "SQL", "sqlExpression", "SUM(amount)", "label", "Revenue");

  /** Superset's time grains, and DuckDB's names for them. */
  private static final Map<String, String> GRAINS =
      Map.of(
          "P1D",
          "day",
          "1969-12-29T00:00:00Z/P1W",
          "week",
          "P1M",
          "month",
          "P3M",
          "quarter",
          "P1Y",
          "year");

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void connectsBrowsesAndDraws(@TempDir Path folder) throws Exception {
    Workload stored = Workload.tpch(0.01).storedIn(folder.resolve("rows"));
    Workload tpch = new Workload("superset", stored.scale(), stored.tables(), List.of());
    LocalCluster weft = SharedCluster.get().processes();
    WeftLoader.load(tpch, weft.httpUrl(0), new PrintStream(OutputStream.nullOutputStream()));
    try (Superset superset = new Superset(folder);
        DuckDbOracle duck = DuckDbOracle.inMemory()) {
      duck.load(tpch);
      Map<String, String> connection =
          Map.of(
              "database_name",
              "Weft",
              "sqlalchemy_uri",
              "mysql://default@127.0.0.1:" + weft.mysqlPort(0) + "/superset");
      assertThat(superset.post("database/test_connection/", connection).get("message").asText())
          .isEqualTo("OK");
      int database = superset.post("database/", connection).get("id").asInt();
      browse(superset, database);

      int dataset =
          superset
              .post(
                  "dataset/",
                  Map.of(
                      "database",
                      database,
                      "schema",
                      "superset",
                      "table_name",
                      "sales",
                      "sql",
                      JOIN))
              .get("id")
              .asInt();
      List<List<Object>> regions =
          duck.answer(
                  "SELECT r_name, sum(amount) FROM (" + JOIN + ") GROUP BY 1 ORDER BY 1",
                  Duration.ofMinutes(1))
              .rows();
      assertSame(
          revenue(superset, dataset, Map.of("sqlExpression", "r_name"), "No filter"), regions);
      for (Map.Entry<String, String> grain : GRAINS.entrySet()) {
        assertSame(
            revenue(
                superset,
                dataset,
                Map.of("sqlExpression", "o_orderdate", "timeGrain", grain.getKey()),
                "1994-02-10 : 1996-03-01"),
            duck.answer(
                    """
                    SELECT epoch_ms(date_trunc('%s', o_orderdate)), sum(amount) FROM (%s)
                    WHERE o_orderdate >= '1994-02-10' AND o_orderdate < '1996-03-01' GROUP BY 1"""
                        .formatted(grain.getValue(), JOIN),
                    Duration.ofMinutes(1))
                .rows());
      }

      Files.createDirectories(PICTURE.getParent());
      superset.draw(barChart(superset, dataset), PICTURE);
      List<Integer> heights = barHeights(ImageIO.read(PICTURE.toFile()));
      assertThat(heights).hasSameSizeAs(regions).allMatch(height -> height > 200);
      double pixelsAUnit = heights.getFirst() / amount(regions.getFirst());
      for (int bar = 0; bar < heights.size(); bar++) {
        assertThat(heights.get(bar).doubleValue())
            .isCloseTo(pixelsAUnit * amount(regions.get(bar)), within(3.0));
      }
    }
  }

  private static void browse(Superset superset, int database) throws Exception {
    String path = "database/" + database;
    assertThat(superset.get(path + "/schemas/").get("result"))
        .map(JsonNode::asText)
        .contains("superset");
    assertThat(superset.get(path + "/tables/?q=(schema_name:superset)").findValuesAsText("value"))
        .containsExactly(
            "customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier");
    assertThat(superset.get(path + "/table_metadata/?schema=superset&name=orders").get("columns"))
        .map(column -> column.get("name").asText() + " " + column.get("longType").asText())
        .hasSize(9)
        .contains("o_totalprice DECIMAL(15, 2)", "o_orderdate DATE", "o_orderstatus TEXT");
    superset.post(
        "dataset/", Map.of("database", database, "schema", "superset", "table_name", "orders"));
    assertThat(
            superset
                .post(
                    "sqllab/execute/",
                    Map.of(
                        "database_id",
                        database,
                        "schema",
                        "superset",
                        "sql",
                        "SELECT count(*) AS n FROM nation"))
                .at("/data/0/n")
                .asInt())
        .isEqualTo(25);
  }

  /** The rows of a chart whose query Superset writes. */
  private static JsonNode revenue(
      Superset superset, int dataset, Map<String, String> axis, String period) throws Exception {
    Map<String, String> column = new HashMap<>(axis);
    column.putAll(
        Map.of(
            "label",
            axis.get("sqlExpression"),
            "columnType",
            "BASE_AXIS",
            "expressionType",
            "SQL"));
    return superset
        .post(
            "chart/data",
            Map.of(
                "datasource", Map.of("id", dataset, "type", "table"),
                "queries",
                    List.of(
                        Map.of(
                            "columns",
                            List.of(column),
                            "metrics",
                            List.of(REVENUE),
                            "filters",
                            List.of(
                                Map.of(
                                    "col",
                                    "o_orderdate",
                                    "op",
                                    "TEMPORAL_RANGE",
                                    "val",
                                    period))))))
        .at("/result/0/data");
  }

  private static void assertSame(JsonNode rows, List<List<Object>> expected) {
    Map<String, Double> amounts = new HashMap<>();
    for (JsonNode row : rows) {
      JsonNode key = row.elements().next();
      amounts.put(
          key.isNumber() ? Long.toString(key.asLong()) : key.asText(),
          row.get("Revenue").asDouble());
    }
    assertThat(rows).isNotEmpty().hasSameSizeAs(expected);
    expected.forEach(
        row ->
            assertThat(amounts.get(row.getFirst().toString()))
                .as("%s in %s", row, rows)
                .isCloseTo(amount(row), within(0.00005)));
  }

  private static double amount(List<Object> row) {
    return ((Number) row.getLast()).doubleValue();
  }

  private static int barChart(Superset superset, int dataset) throws Exception {
    String kind = "echarts_timeseries_bar";
    String form =
        Superset.JSON.writeValueAsString(
            Map.of(
                "viz_type",
                kind,
                "datasource",
                dataset + "__table",
                "x_axis",
                "r_name",
                "metrics",
                List.of(REVENUE),
                "show_legend",
                false,
                "show_value",
                true));
    return superset
        .post(
            "chart/",
            Map.of(
                "slice_name",
                "Revenue by region",
                "viz_type",
                kind,
                "datasource_id",
                dataset,
                "datasource_type",
                "table",
                "params",
                form))
        .get("id")
        .asInt();
  }

  /** In pixels, from left to right. */
  private static List<Integer> barHeights(BufferedImage picture) {
    List<Integer> heights = new ArrayList<>();
    int tallest = 0;
    for (int x = 0; x < picture.getWidth(); x++) {
      int height =
          (int)
              Arrays.stream(picture.getRGB(x, 0, 1, picture.getHeight(), null, 0, 1))
                  .filter(colour -> colour == BAR_COLOUR)
                  .count();
      if (height == 0 && tallest > 0) {
        heights.add(tallest);
      }
      tallest = height == 0 ? 0 : Math.max(tallest, height);
    }
    return heights;
  }
}
