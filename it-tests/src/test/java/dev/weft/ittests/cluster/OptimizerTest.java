package dev.weft.ittests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the optimizer's choices do on three nodes, as EXPLAIN ANALYZE reports it. */
class OptimizerTest {
  private static final int ROWS = 1_000_000;
  private static final Pattern ACTUAL =
      Pattern.compile("\\[([\\d,]+) rows, at most ([\\d,]+) in a task");

  private static TestCluster cluster;

  /**
   * Of the visits, three in five are of page 0. A page's three flags are equal, which no estimate
   * knows.
   */
  @BeforeAll
  static void load() throws SQLException {
    cluster = SharedCluster.get();
    cluster.execute(
        "CREATE DATABASE site",
        "USE site",
        "CREATE TABLE digits (d Int64) SETTINGS distribution = 'broadcast'",
        "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
        """
        CREATE VIEW numbers AS SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d + 100000 * g.d AS n
        FROM digits a, digits b, digits c, digits e, digits f, digits g""",
        "CREATE TABLE visits (id Int64, page Int64, hour Int64) ORDER BY id",
        "INSERT INTO visits SELECT n, if(n % 5 < 3, 0, n), n % 24 FROM numbers",
        "CREATE TABLE pages (id Int64, x Int64, y Int64, z Int64) ORDER BY id",
        "INSERT INTO pages SELECT n, n % 3, n % 3, n % 3 FROM numbers");
  }

  @Test
  void everyOperatorHasItsEstimateAndItsActualFigures() throws SQLException {
    List<String> lines =
        analyze(
            "SELECT page, count(*) FROM site.visits GROUP BY page SETTINGS mpp_pushdown = 'scan'");

    assertThat(line(lines, "Scan visits")).matches(".*~1,000,000 rows  \\[1,000,000 rows, .* ms]");
    assertThat(line(lines, " Aggregate")).matches(".*\\[400,001 rows, .* ms, [\\d,]+ KiB]");
    assertThat(line(lines, "hash by page"))
        .matches(".*\\[3 tasks, [\\d,]+ rows sent, [1-9][\\d,]+ bytes shuffled]");
    assertThat(lines.getLast()).startsWith("Total: 400,001 rows");
  }

  @Test
  void aLookupRunsOnOneNodeAndItsPlanServesEveryKey() throws SQLException {
    assertThat(line(analyze("SELECT hour FROM site.visits WHERE id = 77"), "buckets, gather"))
        .contains("[1 task,");
    for (int id = 250; id < 280; id++) {
      assertThat(cluster.rows("SELECT hour FROM site.visits WHERE id = " + id))
          .containsExactly("" + id % 24);
    }
  }

  @Test
  void aSkewedKeyIsSpreadOverTheNodes() throws SQLException {
    String sql =
        "SELECT count(*), sum(v.id + p.x) FROM site.visits v LEFT JOIN site.pages p ON p.id = v.page AND p.x < 2 SETTINGS mpp_join_distribution = 'shuffle'";

    Matcher join = ACTUAL.matcher(line(analyze(sql), "Join left"));

    assertThat(join.find()).isTrue();
    assertThat(Long.parseLong(join.group(2).replace(",", ""))).isLessThan(ROWS * 4L / 10);
    long sum =
        LongStream.range(0, ROWS).map(id -> id % 5 < 3 ? id : id % 3 < 2 ? id + id % 3 : 0).sum();
    assertThat(cluster.rows(sql)).containsExactly(ROWS + "\t" + sum);
  }

  @Test
  void aBuildSideFarLargerThanEstimatedIsNotBroadcast() throws SQLException {
    String sql =
        "SELECT sum(v.hour + p.x) FROM site.visits v JOIN site.pages p ON p.id = v.id + 1 WHERE p.x = 1 AND p.y = 1 AND p.z = 1";

    assertThat(cluster.rows("EXPLAIN " + sql)).anyMatch(line -> line.endsWith("broadcast"));
    assertThat(analyze(sql)).noneMatch(line -> line.contains("broadcast"));
    long sum =
        LongStream.range(0, ROWS - 1).filter(id -> (id + 1) % 3 == 1).map(id -> id % 24 + 1).sum();
    assertThat(cluster.rows(sql)).containsExactly("" + sum);
  }

  @Test
  void aCteIsComputedOnce() throws SQLException {
    List<String> lines =
        analyze(
            "WITH busy AS (SELECT hour, count(*) AS n FROM site.visits GROUP BY hour) SELECT hour FROM busy WHERE n = (SELECT max(n) FROM busy)");

    assertThat(lines).filteredOn(line -> line.contains("Scan visits")).hasSize(1);
    assertThat(lines).filteredOn(line -> line.contains("Rows kept by")).hasSize(2);
    assertThat(lines.getLast()).startsWith("Total: " + ROWS % 24 + " rows");
  }

  @Test
  void anAggregationStartsBelowItsJoin() throws SQLException {
    List<String> lines =
        analyze(
            "SELECT p.x, count(*), max(v.id) FROM site.visits v JOIN site.pages p ON p.id = v.hour GROUP BY p.x");

    assertThat(line(lines, "Scan visits")).containsPattern("\\[\\d\\d rows");
  }

  private static List<String> analyze(String sql) throws SQLException {
    return cluster.rows("EXPLAIN ANALYZE " + sql);
  }

  private static String line(List<String> lines, String part) {
    assertThat(lines).anyMatch(line -> line.contains(part));
    return lines.stream().filter(line -> line.contains(part)).findFirst().orElseThrow();
  }
}
