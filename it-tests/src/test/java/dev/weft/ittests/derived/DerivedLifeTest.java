package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestCluster;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is derived from tables outlasts a restart, and comes back from a backup. */
@Tag("full")
@Tag("views")
class DerivedLifeTest {
  private static final String JOIN =
      "SELECT name, sum(total) AS total FROM orders JOIN users ON users.id = user_id GROUP BY name";

  @Test
  void allSurviveARestartAndARestore(@TempDir Path folder) throws Exception {
    LocalCluster first = LocalCluster.start(folder, 2, "--node-heap", "512m");
    try (TestCluster cluster = new TestCluster(first)) {
      Session weft = Session.in(cluster, "shop");
      weft.run(
          "CREATE TABLE users (id UInt64, name String) ENGINE = Memory",
          "CREATE TABLE orders (user_id UInt64, total Int32) ENGINE = MergeTree ORDER BY user_id",
          "CREATE TABLE all_orders AS orders ENGINE = Distributed(c, shop, orders)",
          "CREATE TABLE sink (n Int8) ENGINE = Null",
          "CREATE TABLE counted (n UInt64) ENGINE = Log",
          "INSERT INTO users VALUES (1, 'ann'), (2, 'bob')",
          "INSERT INTO all_orders VALUES (1, 5), (1, 6), (2, 7)",
          "CREATE DICTIONARY names (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(DB 'shop' TABLE 'users')) LAYOUT(FLAT()) LIFETIME(3600)",
          "CREATE MATERIALIZED VIEW sales REFRESH EVERY 1 YEAR ORDER BY name AS "
              + JOIN.replace("AS total", "AS revenue"),
          "SYSTEM WAIT VIEW sales",
          "CREATE MATERIALIZED VIEW counts REFRESH AFTER 1 WEEK DEPENDS ON sales APPEND TO counted AS SELECT count() AS n FROM sales",
          "SYSTEM WAIT VIEW counts",
          "CREATE VIEW of_user AS SELECT total FROM orders WHERE user_id = {id:UInt64}",
          "CREATE FUNCTION doubled AS x -> 2 * x",
          "BACKUP DATABASE shop TO File('shop')");
      weft.with("session_id", "cut_short", "session_timeout", "3600")
          .run("CREATE TEMPORARY TABLE left_over (n Int8)");
    }
    try (TestCluster cluster = new TestCluster(first.reopen());
        ZooKeeperCluster view = cluster.processes().view()) {
      Session weft =
          new Session(
              cluster, 1, Mode.CLICKHOUSE.parameters("database", "shop", "mpp_fallback", "0"));
      assertWhole(weft);
      assertThat(weft.usesView(JOIN)).isTrue();

      weft.run("RESTORE DATABASE shop AS copy FROM File('shop')", "DROP DATABASE shop SYNC");
      Session copy = weft.with("database", "copy");
      assertWhole(copy);
      copy.run(
          "INSERT INTO users VALUES (3, 'cy')",
          "INSERT INTO all_orders VALUES (3, 1)",
          "SYSTEM RELOAD DICTIONARIES",
          "SYSTEM REFRESH VIEW sales",
          "SYSTEM REFRESH VIEW counts");
      assertThat(
              copy.rows(
                  "SELECT dictGet('names', 'name', 3), (SELECT count() FROM sales), (SELECT sum(n) FROM counts)"))
          .containsExactly("cy|3|5");
      Eventually.until(
          "the temporary table is dropped",
          () ->
              view.latestCatalog().databases().keySet().stream().noneMatch(TemporaryDatabases::is));
    }
  }

  private static void assertWhole(Session weft) {
    assertThat(weft.rows("SHOW FULL TABLES"))
        .containsExactly(
            "all_orders|Distributed",
            "counted|Log",
            "counts|MaterializedView",
            "names|Dictionary",
            "of_user|View",
            "orders|MergeTree",
            "sales|MaterializedView",
            "sink|Null",
            "users|Memory");
    assertThat(
            weft.rows(
                "SELECT dictGet('names', 'name', user_id) AS name, doubled(sum(total)) FROM all_orders GROUP BY name ORDER BY name"))
        .containsExactly("ann|22", "bob|14");
    assertThat(weft.rows("SELECT * FROM sales ORDER BY name")).containsExactly("ann|11", "bob|7");
    assertThat(weft.rows("SELECT n, total FROM counts, of_user(id = 2)")).containsExactly("2|7");
  }
}
