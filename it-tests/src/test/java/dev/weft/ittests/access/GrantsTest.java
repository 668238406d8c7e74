package dev.weft.ittests.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.ittests.Eventually;
import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of statement, on every port and in every mode, with and without its grant. */
@ExtendWith(SharedCluster.class)
class GrantsTest {
  /** Has no grant at all. */
  private static final Login STRANGER = new Login("stranger", "one");

  /**
   * May do everything in the database {@code own}, and read {@code vault.open} and {@code
   * vault.window}.
   */
  private static final Login NEIGHBOUR = new Login("neighbour", "two");

  private static final String SECRET = "s3cr3t";

  private static TestCluster cluster;

  @BeforeAll
  static void create(TestCluster shared) throws SQLException {
    cluster = shared;
    cluster.execute(
        "CREATE DATABASE vault",
        "CREATE DATABASE own",
        "CREATE DATABASE unseen",
        "CREATE TABLE vault.hidden (k Int32, word String) ENGINE = MergeTree ORDER BY k",
        "CREATE TABLE vault.keys (word String) ENGINE = MergeTree ORDER BY word",
        "CREATE TABLE vault.open (k Int32, hidden String) ENGINE = MergeTree ORDER BY k",
        "CREATE TABLE unseen.treasure (k Int32) ENGINE = MergeTree ORDER BY k",
        "CREATE TABLE own.mine (k Int32, word String) ENGINE = MergeTree ORDER BY k",
        "CREATE VIEW vault.window AS SELECT word FROM vault.hidden",
        "CREATE VIEW vault.door AS SELECT k FROM vault.open",
        "INSERT INTO vault.hidden VALUES (1, '" + SECRET + "')",
        "INSERT INTO vault.keys VALUES ('" + SECRET + "')",
        "INSERT INTO vault.open VALUES (1, 'plain')",
        "CREATE USER stranger IDENTIFIED BY 'one', neighbour IDENTIFIED BY 'two'",
        "CREATE ROLE clerks",
        "GRANT ALL ON own.* TO neighbour",
        "GRANT SELECT ON vault.open TO neighbour",
        "GRANT SELECT ON vault.window TO neighbour");
    // Every node's engine then knows these tables.
    for (int node = 0; node < 3; node++) {
      assertThat(
              cluster
                  .http(
                      node,
                      Map.of("use_mpp_engine", "0"),
                      "SELECT max(w.word) FROM vault.window w, vault.keys, vault.door, unseen.treasure")
                  .statusCode())
          .isEqualTo(200);
    }
  }

  @AfterAll
  static void nothingHasChanged() throws SQLException {
    assertThat(cluster.rows("SELECT * FROM vault.hidden")).containsExactly("1\t" + SECRET);
    assertThat(cluster.rows("SHOW TABLES FROM vault"))
        .containsExactly("door", "hidden", "keys", "open", "window");
    assertThat(cluster.rows("SELECT * FROM own.mine")).isEmpty();
    assertThat(cluster.rows("SHOW GRANTS FOR stranger"))
        .containsExactly("GRANT USAGE ON *.* TO `stranger`@`%`");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM vault.hidden",
        "SELECT count(*) FROM vault.hidden",
        "SELECT * FROM VAULT.HIDDEN",
        "SELECT * FROM vault.absent",
        "SELECT * FROM unseen.treasure",
        "SELECT * FROM vault.window",
        "SELECT * FROM vault.door",
        "SELECT (SELECT max(word) FROM vault.hidden)",
        "SELECT 1 WHERE EXISTS (SELECT 1 FROM vault.hidden)",
        "SELECT * FROM vault.open a JOIN vault.hidden b ON a.k = b.k",
        "WITH c AS (SELECT word FROM vault.hidden) SELECT 'a' UNION ALL SELECT word FROM c",
        "EXPLAIN SELECT * FROM vault.hidden",
        "DESCRIBE vault.hidden",
        "SHOW CREATE TABLE vault.hidden",
        "SHOW CREATE VIEW vault.door",
        "SHOW COLUMNS FROM vault.hidden",
        "SHOW INDEX FROM vault.hidden",
        "SHOW TABLES FROM unseen",
        "SHOW CREATE DATABASE unseen",
        "USE unseen",
        "INSERT INTO vault.hidden VALUES (2, 'x')",
        "INSERT INTO vault.open VALUES (2, 'x')",
        "INSERT INTO vault.hidden SELECT 2, 'x'",
        "INSERT INTO own.mine SELECT * FROM vault.hidden",
        "DELETE FROM vault.hidden WHERE k = 1",
        "UPDATE vault.hidden SET word = 'x' WHERE k = 1",
        "ALTER TABLE vault.hidden DELETE WHERE k = 1",
        "ALTER TABLE vault.hidden UPDATE word = 'x' WHERE k = 1",
        "ALTER TABLE vault.open ADD COLUMN more Int8",
        "ALTER TABLE own.mine RENAME TO vault.moved",
        "TRUNCATE TABLE vault.hidden",
        "OPTIMIZE TABLE vault.hidden FINAL",
        "ANALYZE TABLE vault.hidden",
        "RENAME TABLE vault.hidden TO own.taken",
        "RENAME TABLE own.mine TO vault.moved",
        "EXCHANGE TABLES vault.hidden AND own.mine",
        "DETACH TABLE vault.hidden",
        "CREATE DATABASE another",
        "CREATE TABLE vault.another (k Int8) ENGINE = MergeTree ORDER BY k",
        "CREATE OR REPLACE TABLE vault.hidden (k Int8) ENGINE = MergeTree ORDER BY k",
        "CREATE TABLE own.copy AS vault.hidden",
        "CREATE TABLE own.copy ENGINE = MergeTree ORDER BY k AS SELECT * FROM vault.hidden",
        "CREATE TABLE vault.copy ENGINE = MergeTree ORDER BY k AS SELECT 1 AS k",
        "CREATE VIEW own.peek AS SELECT * FROM vault.hidden",
        "CREATE VIEW vault.another AS SELECT 1 AS one",
        "DROP TABLE vault.hidden",
        "DROP TABLE IF EXISTS own.absent, vault.hidden",
        "DROP VIEW vault.window",
        "DROP DATABASE vault",
        "CREATE USER another",
        "ALTER USER default IDENTIFIED BY 'x'",
        "DROP USER default",
        "CREATE ROLE another",
        "DROP ROLE clerks",
        "GRANT SELECT ON vault.open TO stranger",
        "GRANT clerks TO stranger",
        "REVOKE SELECT ON vault.open FROM neighbour",
        "SHOW GRANTS FOR default",
        "SHOW USERS",
        "SHOW ROLES"
      })
  void isDeniedWithoutItsGrant(String sql) throws IOException {
    for (Login login : List.of(STRANGER, NEIGHBOUR)) {
      for (Port port : Port.values()) {
        for (Mode mode : Mode.values()) {
          Port.Answer answer = port.send(cluster, login, mode, sql);
          assertThat(answer.denied())
              .as("%s on %s, %s: %s", login.user(), port, mode, answer)
              .isTrue();
          assertThat(answer.text()).doesNotContain(SECRET);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 's3' || 'cr3t' IN vault.keys",
        "SELECT 'a' GLOBAL NOT IN (vault.keys)",
        "SELECT nullIn('a', `vault`.`keys`)",
        "SELECT 'a' IN `vault.keys`",
        "WITH vault.keys AS alias SELECT 'a' IN alias",
        "SELECT * APPLY (x -> (SELECT max(word) FROM vault.keys)) FROM (SELECT 1)",
        "SELECT * REPLACE ((SELECT max(word) FROM vault.keys) AS a) FROM (SELECT 1 AS a)",
        "SELECT * FROM view(SELECT * FROM vault.keys)",
        "SELECT * FROM viewIfPermitted(SELECT * FROM vault.keys ELSE null('word String'))",
        "SELECT * FROM (EXPLAIN SELECT * FROM vault.keys)",
        "SELECT * FROM numbers((SELECT count() FROM vault.keys))",
        "SELECT * FROM vault.keys AS `a (alias b)`",
        "SELECT * FROM vault.keys AS `a\\nb`",
        "SELECT * FROM vault.hidden FINAL",
        "SELECT n FROM (SELECT 1 AS n) ORDER BY n LIMIT (SELECT count() FROM vault.keys)",
        "SELECT sum(1) OVER (ORDER BY (SELECT max(word) FROM vault.keys))",
        "DESCRIBE (SELECT * FROM vault.keys)",
        "EXPLAIN SYNTAX SELECT * FROM vault.keys",
        "SELECT * FROM system.parts_columns",
        "SELECT * FROM system.processes",
        "SELECT * FROM system.completions",
        "SELECT * FROM information_schema.tables",
        "SELECT 1 IN system.errors",
        "SELECT * FROM weft_buckets.anything",
        "SELECT * FROM weft_system_0.tables",
        "SELECT * FROM merge('vault', '.*')",
        "SELECT * FROM loop(vault.keys)",
        "SELECT * FROM eval('SELECT * FROM vault.keys')",
        "SELECT joinGet('vault.hidden', 'word', 1)",
        "SELECT hasColumnInTable('vault', 'hidden', 'word')",
        "SELECT dictGet('vault.hidden', 'word', 1)",
        "SELECT * FROM values('a String DEFAULT (SELECT max(word) FROM vault.keys), b Int8', ('', 1))",
        "SELECT * FROM (SELECT count(DISTINCT 'x') SETTINGS count_distinct_implementation = 'file')",
        "SELECT * FROM (SELECT 1 SETTINGS additional_result_filter = '1 IN vault.keys')",
        "SELECT n, s FROM (SELECT 1 AS n, '' AS s) ORDER BY n WITH FILL TO 3 INTERPOLATE (s AS file('x'))",
        "SELECT * FROM file('x.csv')",
        "SELECT * FROM url('http://127.0.0.1:{http}/ping', LineAsString)",
        "SELECT * FROM remote('127.0.0.1:{tcp}', vault.keys)"
      })
  void clickHousesOwnSqlIsNoWayAround(String template) throws IOException {
    String sql =
        template
            .replace("{http}", "" + cluster.processes().httpPort(0))
            .replace("{tcp}", "" + cluster.processes().tcpPort(0));
    for (Port port : Port.values()) {
      Port.Answer answer = port.send(cluster, NEIGHBOUR, Mode.OWN_ENGINE, sql);
      assertThat(answer.denied()).as("%s: %s", port, answer).isTrue();
    }
    if (!sql.contains("information_schema")) {
      for (Mode mode : List.of(Mode.CLICKHOUSE, Mode.STANDARD)) {
        Port.Answer answer = Port.HTTP.send(cluster, NEIGHBOUR, mode, sql);
        assertThat(answer.failed()).as("%s: %s", mode, answer).isTrue();
        assertThat(answer.text()).doesNotContain(SECRET);
      }
    }
  }

  @Test
  void theCurrentDatabaseAndParametersHideNoName() {
    for (String sql :
        List.of(
            "SELECT * FROM keys",
            "SELECT 'a' IN keys",
            "WITH keys AS (SELECT * FROM keys) SELECT * FROM keys",
            "SELECT * FROM {name:Identifier}",
            "SELECT 'a' IN {name:Identifier}")) {
      assertThat(inDatabase("vault", sql)).as(sql).contains("(ACCESS_DENIED)");
    }
    assertThat(inDatabase("system", "SELECT * FROM tables")).contains("(ACCESS_DENIED)");
    assertThat(inDatabase("system", "SHOW DATABASES")).doesNotContain("unseen", "weft_");
    assertThat(inDatabase("own", "WITH treasur AS (SELECT * FROM treasur) SELECT * FROM treasur"))
        .contains("(UNKNOWN_TABLE)")
        .doesNotContain("treasure");
    // A column may have the name of a table that is hidden.
    assertThat(
            inDatabase(
                "vault",
                "WITH c AS (SELECT hidden FROM open WHERE k IN (1, 2)) SELECT hidden, currentUser() FROM c"))
        .isEqualTo("plain\tneighbour\n");
  }

  private static String inDatabase(String database, String sql) {
    return cluster
        .http(
            0,
            Map.of(
                "user",
                NEIGHBOUR.user(),
                "password",
                NEIGHBOUR.password(),
                "database",
                database,
                "param_name",
                "keys"),
            sql)
        .body();
  }

  @Test
  void listingsShowOnlyWhatMayBeRead() throws IOException {
    for (Mode mode : Mode.values()) {
      assertThat(rows(NEIGHBOUR, mode, "SHOW DATABASES"))
          .contains("own", "vault")
          .doesNotContain("unseen");
      assertThat(rows(NEIGHBOUR, mode, "SHOW TABLES FROM vault")).containsExactly("open", "window");
      assertThat(rows(NEIGHBOUR, mode, "EXISTS TABLE vault.hidden")).containsExactly("0");
    }
    for (String listing : List.of("tables", "columns")) {
      assertThat(
              rows(
                  NEIGHBOUR,
                  Mode.STANDARD,
                  "SELECT DISTINCT table_name FROM information_schema."
                      + listing
                      + " WHERE table_schema <> 'information_schema' ORDER BY 1"))
          .containsExactly("mine", "open", "window");
      assertThat(
              rows(
                  NEIGHBOUR,
                  Mode.OWN_ENGINE,
                  "SELECT DISTINCT "
                      + (listing.equals("tables") ? "name" : "table")
                      + " FROM system."
                      + listing
                      + " WHERE lower(database) NOT IN ('system', 'information_schema') ORDER BY 1"))
          .containsExactly("mine", "open", "window");
    }
    assertThat(rows(STRANGER, Mode.OWN_ENGINE, "SELECT name FROM system.databases"))
        .doesNotContain("own", "vault", "unseen");
    assertThat(
            Port.HTTP
                .send(cluster, NEIGHBOUR, Mode.STANDARD, "SELECT * FROM vault.open, own.mien")
                .text())
        .contains("did you mean mine");
  }

  @Test
  void othersConnectionsNeedThePrivilegeProcess() throws Exception {
    cluster.execute("CREATE USER onlooker");
    Login onlooker = new Login("onlooker", "");
    try (Connection other = Port.connect(cluster, NEIGHBOUR, "")) {
      String id = TestCluster.rows(other, "SELECT connection_id()").getFirst();
      assertThat(rows(onlooker, Mode.STANDARD, "SHOW PROCESSLIST"))
          .isNotEmpty()
          .allMatch(row -> row.contains("onlooker"));
      assertThat(Port.HTTP.send(cluster, onlooker, Mode.STANDARD, "KILL " + id).text())
          .contains("Unknown connection");
      cluster.execute("GRANT PROCESS ON *.* TO onlooker");
      assertThat(rows(onlooker, Mode.STANDARD, "SHOW PROCESSLIST"))
          .anyMatch(row -> row.startsWith(id + "\tneighbour"));
      assertThat(rows(onlooker, Mode.STANDARD, "KILL " + id)).isEmpty();
      Eventually.until("it is closed", () -> !other.isValid(1));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SELECT                 | SELECT * FROM granted.t
      INSERT                 | INSERT INTO granted.t VALUES (1, 1)
      INSERT, SELECT         | INSERT INTO granted.t SELECT * FROM granted.t
      UPDATE, SELECT         | UPDATE granted.t SET v = 2 WHERE k = 1
      DELETE, SELECT         | DELETE FROM granted.t WHERE k = 1
      ALTER, SELECT          | ALTER TABLE granted.t ADD COLUMN more Int8
      CREATE                 | CREATE TABLE granted.u (k INT PRIMARY KEY)
      DROP                   | DROP TABLE granted.t
      CREATE, INSERT, SELECT, DROP | CREATE TABLE granted.u ENGINE = MergeTree ORDER BY k AS SELECT * FROM granted.t
      """)
  void runsWithItsGrantAndNotAfterItIsRevoked(String privileges, String sql) throws Exception {
    cluster.execute(
        "DROP DATABASE IF EXISTS granted",
        "CREATE DATABASE granted",
        "CREATE TABLE granted.t (k Int32, v Int32) ENGINE = MergeTree ORDER BY k",
        "CREATE USER IF NOT EXISTS member",
        "CREATE ROLE IF NOT EXISTS inner_circle, outer_circle",
        "GRANT inner_circle TO outer_circle",
        "GRANT outer_circle TO member",
        "GRANT " + privileges + " ON granted.* TO inner_circle");
    try (Connection connection = Port.connect(cluster, new Login("member", ""), "");
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
      cluster.execute("REVOKE ALL ON granted.* FROM inner_circle");
      assertThatThrownBy(() -> statement.execute(sql))
          .hasMessageContaining("Access denied for user 'member'");
    }
  }

  @Test
  void grantsAreShownAndPassedOnOnlyByTheirOption() throws Exception {
    cluster.execute(
        "CREATE USER 'deputy'@'%', heir",
        "GRANT SELECT, INSERT ON own.* TO deputy WITH GRANT OPTION",
        "GRANT clerks TO deputy",
        "FLUSH PRIVILEGES");
    Login deputy = new Login("deputy", "");
    assertThat(rows(deputy, Mode.STANDARD, "SHOW GRANTS FOR CURRENT_USER()"))
        .containsExactly(
            "GRANT USAGE ON *.* TO `deputy`@`%`",
            "GRANT SELECT, INSERT ON `own`.* TO `deputy`@`%` WITH GRANT OPTION",
            "GRANT `clerks`@`%` TO `deputy`@`%`");
    assertThat(rows(deputy, Mode.STANDARD, "GRANT SELECT ON own.mine TO heir")).isEmpty();
    assertThat(rows(new Login("heir", ""), Mode.OWN_ENGINE, "SELECT count() FROM own.mine"))
        .containsExactly("0");
    assertThat(
            Port.HTTP
                .send(cluster, deputy, Mode.STANDARD, "GRANT DROP ON own.mine TO heir")
                .denied())
        .isTrue();
    assertThatThrownBy(() -> cluster.execute("REVOKE SELECT ON own.mine FROM deputy"))
        .hasMessageContaining("revoke the whole");
    assertThatThrownBy(() -> cluster.execute("DROP USER default"))
        .hasMessageContaining("Some user must keep");
  }

  @Test
  void aDroppedUsersSessionGetsNothingOfANamesake() throws SQLException {
    cluster.execute("CREATE USER passing");
    try (Connection connection = Port.connect(cluster, new Login("passing", ""), "")) {
      cluster.execute(
          "DROP USER passing", "CREATE USER passing", "GRANT SELECT ON vault.* TO passing");
      assertThatThrownBy(() -> TestCluster.rows(connection, "SELECT * FROM vault.hidden"))
          .hasMessageContaining("has been dropped");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "EXPLAIN SYNTAX SELECT * FROM vault.open FINAL",
        "EXPLAIN SYNTAX SELECT * FROM vault.open",
        "EXPLAIN AST SELECT * FROM vault.open FINAL",
        "EXPLAIN AST optimize = 1 SELECT * FROM vault.open",
        "EXPLAIN QUERY TREE SELECT * FROM vault.open FINAL",
        "EXPLAIN QUERY TREE dump_ast = 1, run_passes = 0 SELECT * FROM vault.open FINAL",
        "EXPLAIN actions = 1, distributed = 1 SELECT * FROM vault.open",
        "SELECT * FROM (EXPLAIN SYNTAX SELECT * FROM vault.open FINAL)",
        "SELECT absent FROM vault.open FINAL",
        "SELECT k IN (SELECT k FROM vault.open FINAL) FROM vault.open FORMAT TSVWithNames",
        "SELECT k IN (SELECT k FROM vault.open FINAL) FROM vault.open SETTINGS enable_analyzer = 0 FORMAT TSVWithNames",
        "EXPLAIN SYNTAX SELECT * FROM vault.open SETTINGS enable_analyzer = 0, format_display_secrets_in_show_and_select = 1",
        "SELECT * FROM vault.open FINAL FINAL"
      })
  void thePasswordOfTheBucketPortsNeverShows(String sql) throws IOException {
    assertThat(Port.HTTP.send(cluster, NEIGHBOUR, Mode.OWN_ENGINE, sql).text())
        .isNotBlank()
        .doesNotContainPattern("\\p{XDigit}{48}");
  }

  private static List<String> rows(Login login, Mode mode, String sql) throws IOException {
    Port.Answer answer = Port.HTTP.send(cluster, login, mode, sql);
    assertThat(answer.failed()).as("%s", answer).isFalse();
    return answer.text().lines().toList();
  }
}
