package dev.weft.ittests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.JdbcConnection;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.sql.text.Scripts;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The MySQL port, through the mariadb client and Connector/J. */
@ExtendWith(SharedCluster.class)
class MySqlPortTest {
  private static TestCluster cluster;

  @BeforeAll
  static void createTables(TestCluster shared) throws SQLException {
    cluster = shared;
    Clients.createNumbers(cluster);
  }

  private static Clients.Outcome mariadb(String script, String... options)
      throws IOException, InterruptedException {
    return Clients.mariadb(cluster, script, options);
  }

  private static Connection connect(String options) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mysql://127.0.0.1:"
            + cluster.processes().mysqlPort(0)
            + "/protocol?user=default&"
            + options);
  }

  private static List<String> column(ResultSet rows) throws SQLException {
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(1));
    }
    return values;
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql_native_password", "caching_sha2_password"})
  void logsInWithEitherPlugin(String plugin) throws Exception {
    assertThat(
            mariadb(
                "use protocol\nSELECT count(*), NULL, 'é' FROM numbers; SHOW VARIABLES LIKE 'use\\_%'",
                "--default-auth=" + plugin))
        .isEqualTo(new Clients.Outcome(0, "10000\tNULL\té\nuse_mpp_engine\t1\n"));
    try (Connection connection = connect("defaultAuthenticationPlugin=" + plugin)) {
      assertThat(connection.isValid(10)).isTrue();
    }
    assertThat(mariadb("", "-psecret", "--default-auth=" + plugin).output()).contains("ERROR 1045");
  }

  @Test
  void givesMySqlsErrorNumbers() throws Exception {
    assertThat(mariadb("", "-uroot").output())
        .contains("ERROR 1045 (28000): Access denied for user 'root'");
    assertThat(mariadb("", "nowhere").output()).contains("ERROR 1049 (42000): Unknown database");
    assertThat(
            mariadb(
                    "SELECT * FROM nothing; SELEC 1; KILL 0; SELECT 1 FORMAT CSV; SET use_mpp_engine = 0; SELECT 1 / 0; SELECT * FROM nothing;",
                    "--force")
                .output())
        .containsSubsequence(
            "ERROR 1146 (42S02)",
            "ERROR 1064",
            "ERROR 1094",
            "ERROR 1235",
            "Infinity",
            "ERROR 1146 (42S02)");
  }

  @Test
  void describesAndGivesEachType() throws SQLException {
    try (Connection connection = connect("");
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE kinds (b Bool, u UInt64, i Nullable(Int32), d Decimal(10, 2), f Float64, day Date,"
              + " t DateTime64(3), s LowCardinality(String), a Array(String)) ENGINE = MergeTree ORDER BY u");
      assertThat(
              statement.executeUpdate(
                  "INSERT INTO kinds FORMAT TSV\ntrue\t18446744073709551615\t\\N\t-1.5\tnan\t2024-02-29\t2024-02-29 01:02:03.004\té;\t['a']\n"))
          .isOne();
      ResultSet rows = statement.executeQuery("SELECT * FROM kinds");
      assertThat(rows.next()).isTrue();
      List<Object> values = new ArrayList<>();
      for (int index = 1; index <= 9; index++) {
        values.add(rows.getObject(index));
      }
      assertThat(values)
          .containsExactly(
              true,
              new BigInteger("18446744073709551615"),
              null,
              new BigDecimal("-1.50"),
              Double.NaN,
              java.sql.Date.valueOf("2024-02-29"),
              LocalDateTime.parse("2024-02-29T01:02:03.004"),
              "é;",
              "['a']");
      ResultSetMetaData columns = rows.getMetaData();
      assertThat(List.of(columns.getPrecision(4), columns.getScale(4))).containsExactly(10, 2);
      assertThat(List.of(columns.isNullable(2), columns.isNullable(3)))
          .containsExactly(ResultSetMetaData.columnNoNulls, ResultSetMetaData.columnNullable);
    }
  }

  @Test
  void runsSeveralStatementsAndObeysMaxRows() throws SQLException {
    try (Connection connection = connect("allowMultiQueries=true");
        Statement statement = connection.createStatement()) {
      statement.setMaxRows(2);
      statement.execute("SELECT n FROM numbers ORDER BY n; SELECT ';';");
      assertThat(column(statement.getResultSet())).containsExactly("1", "2");
      assertThat(statement.getMoreResults()).isTrue();
      assertThat(column(statement.getResultSet())).containsExactly(";");
      statement.setMaxRows(0);
      assertThat(column(statement.executeQuery("SELECT n FROM numbers"))).hasSize(10_000);
      assertThatThrownBy(
              () ->
                  statement.execute("SET mpp_block_rows = 5; USE nowhere; SET mpp_block_rows = 6"))
          .hasMessageContaining("nowhere");
      assertThat(column(statement.executeQuery("SELECT @@mpp_block_rows"))).containsExactly("5");
      connection.unwrap(JdbcConnection.class).resetServerState();
      assertThat(column(statement.executeQuery("SELECT @@mpp_block_rows"))).doesNotContain("5");
    }
  }

  @Test
  @Tag("full")
  @Tag("limits")
  void carriesPacketsOfSeveralPartsUpToTheLimit() throws Exception {
    String padded = "SET autocommit = 1 /*" + "x".repeat(Scripts.LONGEST_SQL - 23) + "*/";
    String[] options = {"--comments", "--force", "--skip-reconnect", "--max-allowed-packet=64M"};
    assertThat(mariadb(padded, options)).isEqualTo(new Clients.Outcome(0, ""));
    try (Connection connection = connect("");
        Statement statement = connection.createStatement()) {
      assertThatThrownBy(() -> statement.execute(padded + " ")).hasMessageContaining("16 MiB");
      String text = "y".repeat(17 << 20);
      statement.execute("CREATE TABLE long_text (s String) ENGINE = MergeTree ORDER BY tuple()");
      statement.execute("INSERT INTO long_text VALUES ('" + text + "')");
      assertThat(column(statement.executeQuery("SELECT s FROM long_text")).equals(List.of(text)))
          .isTrue();
      // Connector/J otherwise holds itself to the server's max_allowed_packet.
      connection
          .unwrap(JdbcConnection.class)
          .getPropertySet()
          .getIntegerProperty("maxAllowedPacket")
          .setValue(128 << 20);
      assertThatThrownBy(
              () -> statement.execute("INSERT INTO long_text VALUES ('" + text.repeat(4) + "')"))
          .hasMessageContaining("longer than the limit");
    }
  }

  @Test
  void anErrorFollowsGoodRowsAndTheConnectionLives() throws SQLException {
    try (Connection connection = connect("");
        Statement statement = connection.createStatement()) {
      assertThatThrownBy(() -> statement.executeQuery(Clients.FAILS_LATE))
          .hasMessageContaining("verflow");
      assertThat(column(statement.executeQuery("SELECT 1"))).containsExactly("1");
    }
  }

  @Test
  void killFromAnotherNodeStopsAQueryWhoseClientIsNotReading() throws Exception {
    try (Connection connection = connect("");
        Statement statement = connection.createStatement()) {
      long id = connection.unwrap(JdbcConnection.class).getId();
      statement.setFetchSize(Integer.MIN_VALUE);
      ResultSet rows = statement.executeQuery(Clients.ENDLESS);
      Clients.awaitRunning(cluster, Clients.ENDLESS, true);
      assertThat(mariadb("KILL QUERY " + id).status()).isZero();
      Clients.awaitRunning(cluster, Clients.ENDLESS, false);
      assertThatThrownBy(() -> column(rows)).hasMessageContaining("cancelled by KILL");
      assertThat(connection.isValid(10)).isTrue();
      assertThat(mariadb("KILL " + id).status()).isZero();
      assertThat(connection.isValid(10)).isFalse();
    }
  }

  @Test
  void aDisconnectStopsAQueryThatHasSentNothing() throws Exception {
    String silent = Clients.ENDLESS + " WHERE a.n + b.n + c.n = 0";
    Process client =
        new ProcessBuilder(
                "mariadb",
                "--no-defaults",
                "-h127.0.0.1",
                "-P" + cluster.processes().mysqlPort(0),
                "-udefault",
                "-e",
                silent)
            .start();
    try {
      Clients.awaitRunning(cluster, silent, true);
    } finally {
      client.destroyForcibly();
    }
    Clients.awaitRunning(cluster, silent, false);
  }

  @Test
  void rollbackAfterAWriteSaysThatNothingWasUndone() throws SQLException {
    try (Connection connection = connect("");
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE kept (n Int32) ENGINE = MergeTree ORDER BY n");
      connection.setAutoCommit(false);
      connection.rollback();
      statement.execute("INSERT INTO kept VALUES (1)");
      assertThatThrownBy(connection::rollback).hasMessageContaining("Nothing was rolled back");
      statement.execute("SET SESSION TRANSACTION READ ONLY");
      assertThatThrownBy(() -> statement.execute("INSERT INTO kept VALUES (2)"))
          .hasMessageContaining("read-only");
      assertThat(column(statement.executeQuery("SELECT n FROM kept"))).containsExactly("1");
    }
  }
}
