package dev.weft.ittests.insert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What MariaDB cannot be asked about MySQL's columns: other ports and dialects, and what Weft
 * refuses by name.
 */
class MySqlValuesTest {
  private static final String LOAD =
      "LOAD DATA LOCAL INFILE '%s' INTO TABLE declared.loaded FIELDS TERMINATED BY ','";

  private static TestCluster cluster;

  @BeforeAll
  static void create() throws SQLException {
    cluster = SharedCluster.get();
    cluster.execute(
        "CREATE DATABASE declared",
        "CREATE TABLE declared.loaded (id INT NOT NULL, name VARCHAR(5))",
        "CREATE TABLE declared.people (id MEDIUMINT NOT NULL, name CHAR(3), size ENUM('S', 'M'), opens TIME, until DATE DEFAULT '9999-12-31', code CHAR(32) DEFAULT (MD5(name)), CHECK (id <> 13))");
  }

  @AfterAll
  static void drop() throws SQLException {
    cluster.execute("DROP DATABASE declared");
  }

  @Test
  void columnsKeepTheirRulesInClickHousesDialect() throws SQLException {
    assertThat(
            post(
                "INSERT INTO declared.people FORMAT JSONEachRow {\"id\": 1, \"name\": \"a  \", \"size\": \"m\", \"opens\": \"9:30\"}"))
        .isEmpty();
    assertThat(post("INSERT INTO declared.people (id, until) FORMAT CSV 2,1000-01-01")).isEmpty();
    assertThat(post("UPDATE declared.people SET size = 's' WHERE id = 2")).isEmpty();
    Map.of(
            "INSERT INTO declared.people (id, name) FORMAT CSV 3,four",
            "too long",
            "INSERT INTO declared.people (id) SELECT 8388608",
            "out of range for mediumint",
            "INSERT INTO declared.people (id) VALUES (13)",
            "people_chk_1",
            "INSERT INTO declared.people (name) VALUES ('b')",
            "has no default",
            "INSERT INTO declared.people (id, until) FORMAT CSV 3,03/04/24",
            "ambiguous",
            "UPDATE declared.people SET opens = 'noon' WHERE 1",
            "not a valid time")
        .forEach((sql, reason) -> assertThat(post(sql)).as(sql).contains(reason));
    assertThat(
            cluster.rows(
                "SELECT id, CONCAT_WS(',', name, size, opens, until, code) FROM declared.people ORDER BY id"))
        .containsExactly(
            "1\ta,M,09:30:00,9999-12-31,0cc175b9c0f1b6a831c399e269772661", "2\tS,1000-01-01");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      INSERT INTO declared.people (id, until) VALUES (4, '0000-00-00') | zero date
      SELECT RAND(1) | with a seed
      UPDATE declared.loaded SET name = LEFT(UUID(), 5) | PRIMARY KEY
      UPDATE IGNORE declared.loaded SET id = 1 | IGNORE
      LOAD DATA INFILE 'rows.csv' INTO TABLE declared.loaded | without LOCAL
      LOAD DATA LOCAL INFILE 'rows.csv' INTO TABLE declared.loaded | allowLoadLocalInfile
      CREATE TABLE declared.bad (a INT DEFAULT (absent(1))) | Unknown function
      CREATE TABLE declared.bad (a INT AS (b), b INT AS (a)) | not computed before it
      """)
  void refusesByName(String sql, String reason) {
    assertThatThrownBy(() -> cluster.execute(sql)).hasMessageContaining(reason);
  }

  @Tag("full")
  @Tag("mariadb")
  @Test
  void loadsWholeFilesOrNothing(@TempDir Path folder) throws Exception {
    List<String> lines =
        new ArrayList<>(
            IntStream.rangeClosed(1, 300_000).mapToObj(id -> id + ",n" + id % 1000).toList());
    Path good = Files.write(folder.resolve("good.csv"), lines);
    lines.set(100, "101,too long");
    Path bad = Files.write(folder.resolve("bad.csv"), lines);
    String count = "SELECT COUNT(*), SUM(id), COUNT(DISTINCT name) FROM declared.loaded";
    try (Connection connection =
            DriverManager.getConnection(
                cluster.processes().jdbcUrl(0) + "&allowLoadLocalInfile=true");
        Statement statement = connection.createStatement()) {
      assertThatThrownBy(() -> statement.execute(LOAD.formatted(bad)))
          .hasMessageContaining("row 101, column name");
      assertThatThrownBy(() -> statement.execute(LOAD.formatted(good) + " (id)"))
          .hasMessageContaining("more fields");
      assertThat(statement.executeUpdate(LOAD.formatted(good))).isEqualTo(300_000);
      assertThat(TestCluster.rows(connection, count)).containsExactly("300000\t45000150000\t1000");
      statement.execute("INSERT INTO declared.loaded VALUES (1, 'n1')");
      assertThatThrownBy(
              () -> statement.execute("DELETE FROM declared.loaded WHERE id = 1 LIMIT 1"))
          .hasMessageContaining("equal in every column");
      statement.execute("TRUNCATE declared.loaded");
    }
    Clients.Outcome client =
        Clients.run(
            (LOAD.formatted(bad)
                    + ";\n"
                    + LOAD.formatted(folder.resolve("absent"))
                    + ";\n"
                    + LOAD.formatted(good)
                    + ";\n"
                    + count)
                .getBytes(UTF_8),
            List.of(
                "mariadb",
                "--no-defaults",
                "-h127.0.0.1",
                "-P" + cluster.processes().mysqlPort(1),
                "-udefault",
                "-N",
                "--force",
                "--local-infile"));
    assertThat(client.output()).contains("ERROR 1406", "not found", "300000\t45000150000\t1000");
  }

  private static String post(String sql) {
    return cluster.http(0, Mode.CLICKHOUSE.parameters(), sql).body();
  }
}
