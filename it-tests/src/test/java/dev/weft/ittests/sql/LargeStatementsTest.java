package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Statements at and past the stated limits. */
@ExtendWith(SharedCluster.class)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("full")
@Tag("limits")
class LargeStatementsTest {
  @BeforeAll
  static void createTable(TestCluster cluster) throws SQLException {
    cluster.execute(
        "CREATE DATABASE large",
        "CREATE TABLE large.t (n Int32, s String) ENGINE = MergeTree ORDER BY n SETTINGS buckets = 3",
        "INSERT INTO large.t VALUES (1, 'k1'), (2, 'k2'), (199998, 'k199998'), (200000, 'k200000')");
  }

  @Test
  void aListOfAHundredThousandValuesRuns(TestCluster cluster) throws SQLException {
    assertThat(cluster.rows("SELECT n FROM large.t WHERE n IN (" + evens("%d") + ") ORDER BY n"))
        .containsExactly("2", "199998");
    assertThat(
            cluster.rows(
                "SELECT n FROM large.t WHERE s NOT IN (" + evens("'k%d'") + ") ORDER BY n"))
        .containsExactly("1", "200000");
  }

  @Test
  void deepNestingRunsUpToTheLimit(TestCluster cluster) throws SQLException {
    assertThat(cluster.rows("SELECT sum(n" + " + 1".repeat(900) + ") FROM large.t WHERE n < 3"))
        .containsExactly("1803");
    assertThat(
            cluster.rows(
                "SELECT max(n) FROM "
                    + "(SELECT n + 1 AS n FROM ".repeat(300)
                    + "large.t"
                    + ") t".repeat(300)))
        .containsExactly("200300");
  }

  @Test
  void deeperNestingIsRefused(TestCluster cluster) {
    for (String sql :
        List.of(
            "SELECT " + "(".repeat(100_000) + "1" + ")".repeat(100_000),
            "SELECT 1" + " + 1".repeat(100_000),
            "SELECT " + "NOT ".repeat(100_000) + "true",
            "SELECT * FROM " + "(SELECT * FROM ".repeat(2_000) + "large.t" + ") t".repeat(2_000))) {
      assertThatThrownBy(() -> cluster.rows(sql))
          .hasMessageContaining("nested more than 1000 deep");
    }
  }

  @Test
  void aShortTextThatMultipliesItselfIsRefused(TestCluster cluster) {
    String aliases =
        IntStream.range(0, 60)
            .mapToObj(index -> ", a%1$d + a%1$d AS a%2$d".formatted(index, index + 1))
            .collect(Collectors.joining());
    assertThatThrownBy(() -> cluster.rows("SELECT 1e0 * n AS a0" + aliases + " FROM large.t"))
        .hasMessageContaining("written out");
    String tables =
        IntStream.range(0, 60)
            .mapToObj(
                index ->
                    ", c%2$d AS (SELECT a.n FROM c%1$d a, c%1$d b)".formatted(index, index + 1))
            .collect(Collectors.joining());
    assertThatThrownBy(
            () ->
                cluster.rows("WITH c0 AS (SELECT n FROM large.t)" + tables + " SELECT * FROM c60"))
        .hasMessageContaining("written out");
  }

  private static String evens(String format) {
    return IntStream.range(0, 100_000)
        .mapToObj(index -> String.format(Locale.ROOT, format, 2 * index))
        .collect(Collectors.joining(","));
  }
}
