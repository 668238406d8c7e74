package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.type.Value;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.NativeClient;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL functions, parameterized views and temporary tables. */
class ExpansionTest {
  private static final TestCluster CLUSTER = SharedCluster.get();
  private static final Session WEFT = Session.in(CLUSTER, "expansion");

  @BeforeAll
  static void create() {
    WEFT.run(
        "CREATE TABLE items (id Int32, y Int32, name String) ENGINE = MergeTree ORDER BY id SETTINGS buckets = 3",
        "INSERT INTO items VALUES (1, 10, 'it''s'), (2, 20, 'b'), (3, 30, 'c')");
  }

  @Test
  void aFunctionIsWrittenOutWithoutCapturingNames() {
    WEFT.run(
        "CREATE FUNCTION expansion_twice AS x -> x * 2",
        "CREATE FUNCTION expansion_shift AS (x, step) -> arraySum(arrayMap(y -> y + expansion_twice(x), [step]))");
    for (Session session :
        List.of(
            WEFT.on(1), WEFT.with("sql_dialect", "standard"), WEFT.with("use_mpp_engine", "0"))) {
      assertThat(
              session.rows(
                  "SELECT expansion_shift(y + 1, 5) FROM items WHERE expansion_twice(id) = 4 FORMAT TSVWithNames"))
          .containsExactly("expansion_shift(y + 1, 5)", "47");
    }
    WEFT.refuses("SELECT expansion_twice(1, 2)", "takes (x)");
    WEFT.refuses("CREATE FUNCTION plus AS x -> x", "built in");
    WEFT.run("CREATE OR REPLACE FUNCTION expansion_twice AS x -> expansion_shift(x, 1)");
    WEFT.refuses("SELECT expansion_twice(1)", "call themselves");

    WEFT.run("CREATE FUNCTION expansion_count AS () -> (SELECT count() FROM expansion.items)");
    Session other = WEFT.ofUser("expansion_caller", "SELECT, CREATE ON expansion.nothing");
    other.refuses("SELECT expansion_count()", "Access denied");
    other.refuses("CREATE FUNCTION expansion_own AS x -> x", "Access denied");
    WEFT.run(
        "DROP FUNCTION expansion_twice",
        "DROP FUNCTION expansion_shift",
        "DROP FUNCTION expansion_count",
        "DROP FUNCTION IF EXISTS expansion_count");
    WEFT.refuses("SELECT expansion_count()", "expansion_count");
  }

  @ParameterizedTest
  @ValueSource(strings = {"clickhouse", "standard"})
  void aViewTakesParameters(String dialect) {
    Session session = WEFT.with("sql_dialect", dialect);
    String view = "named_" + dialect;
    session.run(
        "CREATE VIEW "
            + view
            + " AS SELECT id, y FROM items WHERE name = {name:String} OR id IN {ids:Array(Int32)}");
    String call = "expansion." + view + "(name = 'it''s', ids = [3, 4])";
    assertThat(
            session
                .with("database", "default")
                .rows("SELECT " + view + ".y FROM " + call + " ORDER BY id"))
        .containsExactly("10", "30");
    session.refuses("SELECT * FROM " + view, "has parameters");
    session.refuses("SELECT * FROM " + view + "(name = 'b')", "needs a value for ids");
    session
        .ofUser("expansion_" + dialect, "SELECT ON expansion." + view)
        .refuses("SELECT * FROM " + call, "Access denied");
    session
        .ofUser("expansion_of_items_" + dialect, "SELECT ON expansion.items")
        .refuses("SELECT * FROM " + call, "Access denied");
  }

  @Test
  void aTemporaryTableHidesAnotherFromItsOwnSessionAlone() throws Exception {
    Session user = WEFT.ofUser("expansion_temporary", "SELECT, CREATE ON expansion.*");
    Session own = user.with("session_id", "own", "session_timeout", "60");
    own.run(
        "CREATE TEMPORARY TABLE wanted (id Int32)",
        "INSERT INTO wanted VALUES (1), (3)",
        "CREATE TEMPORARY TABLE items AS SELECT * FROM items WHERE id IN wanted");
    own.inEveryMode()
        .forEach(
            session ->
                assertThat(
                        session.rows("SELECT items.y FROM items JOIN wanted USING (id) ORDER BY y"))
                    .containsExactly("10", "30"));
    assertThat(user.rows("SELECT count() FROM items")).containsExactly("3");
    assertThat(WEFT.ask("SHOW DATABASES")).doesNotContain("_temporary");
    own.run("DROP TABLE items");
    assertThat(own.rows("SELECT count() FROM items")).containsExactly("3");
    assertThat(temporaryTables("wanted")).isOne();
    own.with("session_timeout", "0").run("TRUNCATE TEMPORARY TABLE wanted");
    Eventually.until("the session's table is dropped", () -> temporaryTables("wanted") == 0);
    WEFT.ofUser("expansion_reader", "SELECT ON expansion.*")
        .refuses("CREATE TEMPORARY TABLE t (n Int8)", "needs CREATE");
  }

  @Test
  void aTemporaryTableEndsWithItsConnection() throws Exception {
    try (Connection connection = CLUSTER.connect(1);
        Statement statement = connection.createStatement();
        NativeClient client = new NativeClient(CLUSTER.processes().tcpPort(2))) {
      statement.execute("CREATE TEMPORARY TABLE passing (id INT PRIMARY KEY, name VARCHAR(5))");
      statement.execute("INSERT INTO passing VALUES (1, 'a')");
      client.execute("CREATE TEMPORARY TABLE passing AS SELECT 7 AS id");
      assertThat(TestCluster.rows(connection, "SELECT * FROM passing")).containsExactly("1\ta");
      assertThat(client.value("SELECT id FROM passing")).isEqualTo(Value.of(7));
      assertThat(temporaryTables("passing")).isEqualTo(2);
    }
    Eventually.until("both tables are dropped", () -> temporaryTables("passing") == 0);
  }

  private static long temporaryTables(String name) throws IOException {
    try (ZooKeeperCluster view = CLUSTER.processes().view()) {
      return view.latestCatalog().storedTables().stream()
          .filter(table -> TemporaryDatabases.is(table.database()) && table.name().equals(name))
          .count();
    }
  }
}
