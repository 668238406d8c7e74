package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Eventually;
import dev.weft.ittests.SharedCluster;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
@Tag("views")
class RefreshableViewsTest {
  private static final String BY_COUNTRY =
      "SELECT country, sum(total) AS revenue, count() AS placed FROM orders JOIN users ON users.id = user_id GROUP BY country";

  private static Session shop(String database) {
    Session weft = Session.in(SharedCluster.get(), database);
    weft.run(
        "CREATE TABLE users (id Int32, country String) ENGINE = MergeTree ORDER BY id SETTINGS buckets = 3",
        "CREATE TABLE orders (user_id Int32, total Int64) ENGINE = MergeTree ORDER BY user_id SETTINGS buckets = 3",
        "INSERT INTO users VALUES (1, 'NO'), (2, 'PT'), (3, 'NO')",
        "INSERT INTO orders VALUES (1, 10), (2, 20), (3, 5)");
    return weft;
  }

  @Test
  void aQueryReadsAViewOnlyWhileNothingUnderItHasChanged() {
    Session weft = shop("matching");
    weft.run(
        "CREATE MATERIALIZED VIEW sales REFRESH EVERY 1 YEAR ENGINE = MergeTree ORDER BY country SETTINGS buckets = 1 AS "
            + BY_COUNTRY,
        "SYSTEM WAIT VIEW sales");
    String query =
        "SELECT sum(total), avg(total) FROM users, orders WHERE user_id = id AND country < 'P'";
    assertThat(weft.rows("EXPLAIN " + query).getFirst())
        .isEqualTo("Answered from the materialized view matching.sales");
    assertThat(weft.on(1).rows(query)).containsExactly("15|7.5");
    assertThat(weft.with("mpp_use_views", "0").usesView(query)).isFalse();
    assertThat(weft.usesView(query + " AND total > 5")).isFalse();

    for (String[] change :
        new String[][] {
          {"INSERT INTO orders VALUES (1, 3)", "18|6"},
          {"DELETE FROM orders WHERE total = 10", "8|4"},
          {"INSERT INTO sales VALUES ('AT', 1000, 1)", "8|4"},
          {"TRUNCATE TABLE users", "0|nan"}
        }) {
      weft.run(change[0]);
      assertThat(weft.on(2).rows(query)).as(change[0]).containsExactly(change[1]);
      weft.on(1).run("SYSTEM REFRESH VIEW sales");
      assertThat(weft.usesView(query)).as(change[0]).isTrue();
      assertThat(weft.on(2).rows(query)).as(change[0]).containsExactly(change[1]);
    }

    weft.ofUser("matching_of_view", "SELECT ON matching.sales").refuses(query, "Access denied");
    Session ofTables =
        weft.ofUser("matching_of_tables", "SELECT ON matching.users", "SELECT ON matching.orders");
    assertThat(ofTables.usesView(query)).isTrue();
    ofTables.refuses("SELECT * FROM sales", "Access denied");
    ofTables.refuses("SYSTEM REFRESH VIEW sales", "Access denied");
  }

  @Test
  void aViewWhoseRowsCouldBeOutOfDateIsNeverRead() {
    Session weft = shop("unmatched");
    weft.run(
        "CREATE TABLE latest (id Int32, total Int64) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS buckets = 1",
        "INSERT INTO latest VALUES (1, 1)");
    List<String> queries =
        List.of(
            "SELECT id, sum(total) AS n FROM latest GROUP BY id",
            "SELECT user_id, sum(total) AS n FROM orders WHERE total < toYear(now()) GROUP BY user_id");
    for (String query : queries) {
      weft.run(
          "CREATE OR REPLACE MATERIALIZED VIEW kept REFRESH EVERY 1 YEAR ENGINE = Memory AS "
              + query,
          "SYSTEM WAIT VIEW kept");
      assertThat(weft.rows("SELECT count() > 0 FROM kept")).containsExactly("1");
      assertThat(weft.usesView(query)).as(query).isFalse();
    }
  }

  @Test
  void aFailedRefreshLeavesTheRowsAndSaysWhy() {
    Session weft = shop("failing");
    Session owner = weft.ofUser("failing_owner", "ALL ON failing.*");
    owner.run(
        "CREATE TABLE totals (revenue Int64, country String, note String DEFAULT 'none') ENGINE = Memory",
        "CREATE MATERIALIZED VIEW sales REFRESH AFTER 1 DAY TO totals AS SELECT country, sum(total) + throwIf(sum(total) > 99, 'too much') AS revenue FROM orders JOIN users ON id = user_id GROUP BY country",
        "SYSTEM WAIT VIEW sales",
        "INSERT INTO orders VALUES (1, 100)");
    weft.refuses("SYSTEM REFRESH VIEW sales", "too much");
    weft.refuses("SYSTEM WAIT VIEW sales", "too much");
    weft.inEveryMode()
        .forEach(
            session ->
                assertThat(session.rows("SELECT * FROM sales ORDER BY country"))
                    .containsExactly("15|NO|none", "20|PT|none"));
    assertThat(
            weft.rows(
                "SELECT view, status, written_rows, exception LIKE '%too much%' FROM system.view_refreshes WHERE database = 'failing'"))
        .containsExactly("sales|Scheduled|2|1");

    weft.run(
        "REVOKE ALL ON failing.* FROM failing_owner",
        "GRANT CREATE, SELECT, INSERT, DROP ON failing.totals TO failing_owner");
    weft.refuses("SYSTEM REFRESH VIEW sales", "Access denied");
    weft.run("DROP VIEW sales");
    assertThat(weft.rows("SELECT count() FROM totals")).containsExactly("2");
  }

  @Test
  void aScheduleRunsUntilItIsStoppedAndReadersSeeWholeRefreshes() throws Exception {
    Session weft = shop("scheduled");
    weft.run(
        "CREATE MATERIALIZED VIEW sales REFRESH EVERY 1 SECOND ENGINE = MergeTree ORDER BY country SETTINGS buckets = 3 AS "
            + BY_COUNTRY,
        "CREATE MATERIALIZED VIEW history REFRESH EVERY 1 SECOND DEPENDS ON sales APPEND ENGINE = Memory AS SELECT sum(revenue) AS revenue FROM sales",
        "SYSTEM WAIT VIEW sales",
        "INSERT INTO orders VALUES (1, 1), (2, 1), (3, 1)");
    Eventually.until(
        "both are refreshed",
        () -> {
          assertThat(weft.on(1).rows("SELECT sum(revenue) FROM sales").getFirst()).isIn("35", "38");
          return weft.rows("SELECT countIf(revenue = 38) > 1 FROM history").contains("1");
        });
    weft.run("SYSTEM STOP VIEW history");
    assertThat(weft.rows("SELECT min(revenue) >= 35 FROM history")).containsExactly("1");
    Eventually.until(
        "it stops",
        () ->
            weft.rows(
                    "SELECT status FROM system.view_refreshes WHERE view = 'history' AND database = 'scheduled'")
                .contains("Disabled"));
    weft.run("DROP DATABASE scheduled SYNC");
  }
}
