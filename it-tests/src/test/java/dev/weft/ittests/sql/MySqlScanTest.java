package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * MySQL's functions are ClickHouse's work, in the scan, and their plans are cached by time zone.
 */
@ExtendWith(SharedCluster.class)
class MySqlScanTest {
  private static SqlFile file;

  @BeforeAll
  static void load(TestCluster cluster) throws IOException, SQLException {
    file = SqlFile.read(Path.of("src/test/resources/sql/mysql.test"));
    List<String> statements = new ArrayList<>(List.of("CREATE DATABASE in_scan", "USE in_scan"));
    statements.addAll(file.blocks().getFirst().statements());
    cluster.execute(statements.toArray(String[]::new));
  }

  @Test
  void workersComputeNothing(TestCluster cluster) throws SQLException {
    List<String> queries =
        file.blocks().stream()
            .map(SqlFile.Block::sql)
            .filter(sql -> sql.matches("SELECT id, .* FROM edges"))
            .toList();
    assertThat(queries).hasSizeGreaterThan(10);
    try (Connection connection = open(cluster)) {
      for (String sql : queries) {
        assertThat(TestCluster.rows(connection, "EXPLAIN " + sql))
            .as(sql)
            .map(line -> line.strip().replaceFirst(" .*", ""))
            .containsExactly("Stage", "Receive", "Stage", "Scan", "SELECT");
      }
    }
  }

  /** An index serves only a bound that ClickHouse folds to a constant. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "now() - INTERVAL 3 DAY",
        "makedate(year(now(6) - INTERVAL 1 YEAR), 1)",
        "str_to_date(concat(yearweek(now(6)), ' Sunday'), '%X%V %W')"
      })
  void boundOnCurrentTimeIsConstant(String bound, TestCluster cluster) throws SQLException {
    try (Connection connection = open(cluster);
        Statement statement = connection.createStatement()) {
      statement.execute("SET time_zone = 'Europe/Berlin'");
      String scan =
          TestCluster.rows(connection, "EXPLAIN SELECT id FROM orders WHERE placed >= " + bound)
              .getLast();
      String sql =
          scan.substring(scan.indexOf(" >= ") + 4, scan.length() - 1).replace("{now}", "now64(6)");
      assertThat(
              cluster
                  .http(0, Map.of("use_mpp_engine", "0"), "SELECT isConstant(" + sql + ")")
                  .body())
          .isEqualTo("1\n");
    }
  }

  @Test
  void cachedPlanFollowsTimeZone(TestCluster cluster) throws SQLException {
    String sql = "SELECT from_unixtime(whole), unix_timestamp(at_time) FROM edges WHERE id = 1";
    try (Connection connection = open(cluster);
        Statement statement = connection.createStatement()) {
      assertThat(TestCluster.rows(connection, sql))
          .containsExactly("1970-01-01 00:00:07\t1709251199");
      statement.execute("SET time_zone = 'Asia/Tokyo'");
      assertThat(TestCluster.rows(connection, sql))
          .containsExactly("1970-01-01 09:00:07\t1709218799");
      statement.execute("SET time_zone = DEFAULT");
      assertThat(TestCluster.rows(connection, sql))
          .containsExactly("1970-01-01 00:00:07\t1709251199");
    }
  }

  private static Connection open(TestCluster cluster) throws SQLException {
    Connection connection = cluster.connect(0);
    connection.setCatalog("in_scan");
    return connection;
  }
}
