package dev.weft.ittests.attached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Attached;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** ClickHouse's users, grants and row policies hold through Weft. */
class AttachedAccessTest {
  private static TestCluster weft;

  @BeforeAll
  static void createTables() throws SQLException {
    weft = Attached.get().weft();
    weft.execute(
        "CREATE DATABASE guarded",
        "CREATE DATABASE unseen",
        "CREATE TABLE guarded.salaries (id Int32) ENGINE = MergeTree ORDER BY id",
        "CREATE TABLE guarded.notes (id Int32, team String, hidden_text String) ENGINE = MergeTree ORDER BY id",
        "INSERT INTO guarded.notes VALUES (1, 'red', 'a'), (2, 'blue', 'b'), (3, 'red', 'c'), (4, 'blue', 'd'), (5, 'blue', 'e'), (6, 'blue', 'f'), (7, 'blue', 'g')");
  }

  private static String ask(String user, String password, String sql) {
    return weft.http(
            1,
            Map.of(
                "user",
                user,
                "password",
                password,
                "use_mpp_engine",
                "1",
                "sql_dialect",
                "standard",
                "database",
                "guarded"),
            sql)
        .body();
  }

  private static String analyst(String sql) {
    return ask("analyst", "secret", sql);
  }

  @Test
  void clickHouseChecksTheLogin() {
    for (String sql : List.of("SELECT 1", "SHOW PROCESSLIST", "SET max_threads = 1")) {
      assertThat(
              List.of(
                  ask("analyst", "wrong", sql), ask("nobody", "x", sql), ask("default", "x", sql)))
          .allMatch(reply -> reply.contains("Authentication failed"));
    }
  }

  @Test
  void aCachedPlanServesNobodyElsesRows() {
    String pairs = "SELECT count(*) FROM notes a JOIN notes b ON a.team = b.team";
    assertThat(ask("default", "", pairs)).isEqualTo("29\n");
    assertThat(analyst(pairs)).isEqualTo("4\n");
    assertThat(ask("default", "", "EXPLAIN SELECT id FROM notes")).contains("~7 rows");
    assertThat(analyst("EXPLAIN SELECT id FROM notes")).contains("~2 rows").doesNotContain("~7");
  }

  @Test
  void errorsAndListingsNameNothingHidden() {
    assertThat(analyst("SELECT * FROM notes ORDER BY id")).isEqualTo("1\tred\n3\tred\n");
    assertThat(analyst("SELECT * FROM salaries")).contains("(UNKNOWN_TABLE)");
    for (String sql :
        List.of(
            "SELECT hidden_txet FROM notes",
            "SELECT * FROM salarise",
            "SELECT * FROM unsene.t",
            "USE unsene",
            "SHOW DATABASES",
            "SHOW TABLES",
            "SELECT * FROM information_schema.columns",
            "SELECT * FROM information_schema.schemata",
            "SHOW CREATE TABLE notes",
            "DESCRIBE notes",
            "INSERT INTO notes (hidden_txet) VALUES ('x')")) {
      assertThat(analyst(sql))
          .as(sql)
          .isNotEmpty()
          .doesNotContain("hidden_text", "salaries", "unseen", "LOGICAL_ERROR");
    }
  }

  @Test
  void theListOfStatementsHasOnlyTheUsersOwnAndMarksRelayedOnes() throws Exception {
    ask("default", "", "SELECT 'of another'");
    weft.http(
        2, Map.of("user", "analyst", "password", "secret", "query_id", "passed-on"), "SELECT 1");
    Eventually.until(
        "it is listed",
        () ->
            analyst("SELECT state FROM system.weft_queries WHERE query_id = 'passed-on'")
                .equals("relayed\n"));
    assertThat(analyst("SELECT DISTINCT user FROM system.weft_queries")).isEqualTo("analyst\n");
    assertThat(analyst("SELECT count(*) FROM system.weft_nodes WHERE state = 'up'"))
        .isEqualTo("3\n");
  }

  @Test
  void writesNeedTheirGrants() {
    for (String sql :
        List.of(
            "INSERT INTO notes (id) VALUES (9)",
            "DROP TABLE notes",
            "DELETE FROM notes WHERE id = 1",
            "CREATE TABLE mine (n Int8) ENGINE = MergeTree ORDER BY n",
            "CREATE VIEW mine AS SELECT 1")) {
      assertThat(analyst(sql)).as(sql).contains("(ACCESS_DENIED)");
    }
    assertThat(ask("default", "", "SELECT count(*) FROM notes")).isEqualTo("7\n");
  }

  @Test
  void aUserSeesAndKillsOnlyTheirOwnConnections() throws SQLException {
    try (Connection other = weft.connect(2)) {
      String id = TestCluster.rows(other, "SELECT connection_id()").getFirst();
      assertThat(analyst("SHOW PROCESSLIST"))
          .contains("analyst")
          .doesNotContainPattern("(?m)^\\d+\tdefault\t");
      assertThat(analyst("KILL " + id)).contains("Unknown connection id");
      assertThat(other.isValid(5)).isTrue();
    }
  }

  @Test
  void aProfileChoosesTheEngine() {
    String plan = "EXPLAIN SELECT sum(id) FROM guarded.notes";
    assertThat(weft.http(0, Map.of("user", "modern", "password", "p:\u00e4ss"), plan).body())
        .contains("Stage 0");
    assertThat(weft.http(0, Map.of("user", "default"), plan).body())
        .contains("ReadFrom")
        .doesNotContain("Stage 0");
  }

  @Test
  void aMySqlClientSendsItsPasswordOverLoopback() throws Exception {
    List<String> replies = new ArrayList<>();
    for (String password : List.of("secret", "wrong")) {
      replies.add(
          Clients.run(
                  new byte[0],
                  List.of(
                      "mariadb",
                      "--no-defaults",
                      "--skip-ssl",
                      "-h",
                      "127.0.0.1",
                      "-P",
                      "" + weft.processes().mysqlPort(0),
                      "-u",
                      "analyst",
                      "-p" + password,
                      "-BN",
                      "-e",
                      "SELECT sum(id) FROM notes; SET use_mpp_engine = 0; SELECT count() FROM notes_local WHERE team = 'blue'",
                      "guarded"))
              .output());
    }
    assertThat(replies.getFirst()).isEqualTo("4\n0\n");
    assertThat(replies.getLast()).startsWith("ERROR 1045");
  }
}
