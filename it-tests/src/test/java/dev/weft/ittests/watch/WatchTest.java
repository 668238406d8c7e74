package dev.weft.ittests.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weft.bench.client.HttpSql;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What an operator sees: the system tables, the routes and the logs. */
class WatchTest {
  private static TestCluster cluster;

  @BeforeAll
  static void load() throws SQLException {
    cluster = Sales.cluster();
  }

  @Test
  void anyNodeTellsOfAQueryAndItsStages() throws Exception {
    assertThat(run(1, "watch-join", Sales.JOIN).body()).isEqualTo(Sales.ROWS - 1 + "\n");
    awaitState("watch-join", "finished");
    assertThat(
            cluster.rows(
                "SELECT node, `user`, engine, resource_group, result_rows, shuffled_bytes > 0, query FROM system.weft_queries WHERE query_id = 'watch-join'"))
        .containsExactly("node-1\tdefault\tweft\tdefault\t1\t1\t" + Sales.JOIN);
    assertThat(
            cluster.rows(
                """
                SELECT sum(s.scanned_rows) = max(q.scanned_rows), max(q.scanned_rows) >= 599998, max(tasks)
                FROM system.weft_stages s JOIN system.weft_queries q USING (query_id) WHERE query_id = 'watch-join'"""))
        .containsExactly("1\t1\t3");
  }

  @Test
  void anInsertShowsTheStagesOfItsSelect() throws Exception {
    cluster.execute(
        "CREATE TABLE watched.pairs (id Int64, shop Int32) ENGINE = MergeTree ORDER BY id");
    assertThat(
            run(
                    1,
                    "watch-insert",
                    "INSERT INTO watched.pairs SELECT a.id, b.shop FROM watched.sales a JOIN watched.sales b ON a.id = b.previous")
                .body())
        .isEmpty();
    awaitState("watch-insert", "finished");
    assertThat(
            cluster.rows(
                "SELECT count(*), min(tasks), sum(scanned_rows) >= 599998 FROM system.weft_stages WHERE query_id = 'watch-insert'"))
        .containsExactly("2\t3\t1");
    cluster.execute("DROP TABLE watched.pairs");
  }

  @Test
  void aRunningQueryIsSeenAndItsEndIsLoggedOnEveryNode() throws Exception {
    var answer = CompletableFuture.supplyAsync(() -> run(2, "watch-endless", Sales.ENDLESS));
    Eventually.until(
        "rows are scanned",
        () -> inspect("watch-endless").at("/query/totals/scannedRows").asLong() > 0);
    awaitState("watch-endless", "running");
    cluster.execute("KILL QUERY WHERE query_id = 'watch-endless'");
    assertThat(answer.join().body()).contains("QUERY_WAS_CANCELLED");
    awaitState("watch-endless", "cancelled");
    for (int node = 0; node < 3; node++) {
      Path log = cluster.processes().folder().resolve("node-" + node + ".log");
      Eventually.until(
          log + " has the id", () -> Files.readString(log).contains("Query 'watch-endless'"));
    }
  }

  @Test
  void adviceNamesABetterKeyASpillAndASkew() throws Exception {
    run(
        0,
        "watch-advice",
        Sales.JOIN
            + " SETTINGS mpp_force_spill = 1, mpp_pushdown = 'scan', mpp_join_distribution = 'shuffle'");
    awaitState("watch-advice", "finished");
    assertThat(inspect("watch-advice").path("advice").toString())
        .contains("distribution = 'hash(`previous`)'", "SET mpp_force_spill = 0")
        .doesNotContain("SKEW");

    run(
        0,
        "watch-skew",
        "SELECT max(place) FROM (SELECT rank() OVER (PARTITION BY shop < 9 ORDER BY id) AS place FROM watched.sales) t");
    awaitState("watch-skew", "finished");
    assertThat(inspect("watch-skew").path("advice").toString()).contains("had 100% of the rows");
  }

  @Test
  void adviceNamesNoKeyThatWouldSpreadBadlyOrIsRefused() throws Exception {
    cluster.execute(
        "CREATE TABLE watched.merging ENGINE = ReplacingMergeTree ORDER BY id AS SELECT * FROM watched.sales",
        "CREATE TABLE watched.lumpy ENGINE = MergeTree ORDER BY id AS SELECT id, if(id % 2 = 0, -1, id) AS previous FROM watched.sales");
    List<String> joins =
        List.of(
            "watched.sales b ON a.id = b.shop AND a.previous < b.id",
            "watched.merging b ON a.id = b.previous",
            "watched.lumpy b ON a.id = b.previous");
    for (String join : joins) {
      String id = "watch-key-" + joins.indexOf(join);
      run(
          0,
          id,
          "SELECT count(*) FROM watched.sales a JOIN "
              + join
              + " SETTINGS mpp_join_distribution = 'shuffle', mpp_pushdown = 'scan', mpp_runtime_filters = 0");
      awaitState(id, "finished");
      assertThat(inspect(id).at("/query/totals/shuffledBytes").asLong())
          .as(join)
          .isGreaterThan(100_000);
      assertThat(inspect(id).path("advice").toString()).as(join).doesNotContain("ALTER");
    }
    cluster.execute("DROP TABLE watched.merging, watched.lumpy SYNC");
  }

  @Test
  void aSkewedScanIsBlamedOnTheTableOnlyIfThatIsUneven() throws Exception {
    cluster.execute(
        "CREATE TABLE watched.uneven ENGINE = MergeTree ORDER BY id SETTINGS distribution = 'hash(one)' AS SELECT id, 1 AS one FROM watched.sales");
    run(0, "watch-uneven", "SELECT sum(id) FROM watched.uneven");
    awaitState("watch-uneven", "finished");
    assertThat(inspect("watch-uneven").at("/advice/0/statement").asText())
        .isEqualTo("ALTER TABLE `watched`.`uneven` MODIFY SETTING distribution = 'random'");
    cluster.execute("DROP TABLE watched.uneven SYNC");
  }

  @Test
  void aFailureKeepsItsErrorAndAPasswordIsHidden() throws Exception {
    run(0, "watch-failed", "SELECT nothing FROM watched.shops");
    run(0, "watch-secret", "CREATE USER watcher IDENTIFIED BY 'another secret'");
    awaitState("watch-failed", "failed");
    awaitState("watch-secret", "failed");
    assertThat(
            cluster.rows(
                "SELECT error_code, error LIKE '%nothing%', query FROM system.weft_queries WHERE query_id IN ('watch-failed', 'watch-secret')"))
        .containsExactlyInAnyOrder(
            "47\t1\tSELECT nothing FROM watched.shops",
            "493\t0\tCREATE USER watcher IDENTIFIED [HIDDEN]");
  }

  @Test
  void nodesBucketsAndSettingsAreTablesUnderBothEngines() throws SQLException {
    assertThat(cluster.rows("SELECT name, role, state, slots FROM system.weft_nodes ORDER BY name"))
        .containsExactly(
            "master\tmaster\tleader\tNULL",
            "node-0\tnode\tup\t2",
            "node-1\tnode\tup\t2",
            "node-2\tnode\tup\t2");
    assertThat(
            cluster.rows(
                "SELECT count(DISTINCT node), sum(row_count) FROM system.weft_buckets WHERE `database` = 'watched' AND table_name = 'sales'"))
        .containsExactly("3\t" + Sales.ROWS);
    assertThat(
            cluster
                .http(
                    0,
                    Map.of("mpp_pushdown", "scan"),
                    "SELECT value, default_value FROM system.weft_settings WHERE name = 'mpp_pushdown'")
                .body())
        .isEqualTo("scan\tjoin\n");
  }

  @Test
  void aUserSeesOnlyTheirOwnStatementsAndTables() throws Exception {
    run(0, "watch-private", "SELECT 1");
    try (HttpSql watcher = new HttpSql(cluster.processes().httpUrl(0), "watcher", "sésame ouvre")) {
      assertThat(watcher.send("SELECT DISTINCT user FROM system.weft_queries"))
          .isEqualTo("watcher\n");
      assertThat(watcher.send("SELECT DISTINCT user FROM system.weft_history"))
          .isEqualTo("watcher\n");
      assertThat(
              watcher.text(
                  watcher.request("console/api/queries", Map.of("search", "watch-private"))))
          .doesNotContain("SELECT 1");
      for (String direct :
          List.of(
              "SELECT count() FROM weft_history.statements",
              "SELECT count() FROM merge('weft_history', '.*')",
              "SELECT 1 IN weft_history.statements")) {
        assertThatThrownBy(() -> watcher.send(direct + " SETTINGS use_mpp_engine = 0"))
            .as(direct)
            .isInstanceOfSatisfying(
                WeftException.class,
                failure -> assertThat(failure.code()).isEqualTo(ErrorCode.ACCESS_DENIED));
      }
      assertThat(watcher.send("SELECT DISTINCT table_name FROM system.weft_buckets"))
          .isEqualTo("shops\n");
      assertThat(
              watcher.send(
                  "SELECT count(*) FROM system.weft_stages WHERE query_id = 'watch-private'"))
          .isEqualTo("0\n");
      assertThat(
              watcher.text(
                  watcher.request("console/api/query", Map.of("query_id", "watch-private"))))
          .doesNotContain("SELECT");
    }
  }

  @Test
  void onlyHealthAndTheConsolesFilesNeedNoLogin() {
    try (HttpSql stranger = new HttpSql(cluster.processes().httpUrl(2), "stranger", "")) {
      for (String open : List.of("health", "ready")) {
        assertThat(stranger.text(stranger.request(open, Map.of()))).isEqualTo("Ok.\n");
      }
      assertThat(stranger.text(stranger.request("console", Map.of()))).contains("console.js");
      for (String closed :
          List.of("metrics", "console/api/queries", "console/api/query", "console/api/cluster")) {
        assertThatThrownBy(() -> stranger.text(stranger.request(closed, Map.of())))
            .isInstanceOfSatisfying(
                WeftException.class,
                failure -> assertThat(failure.code()).isEqualTo(ErrorCode.AUTHENTICATION_FAILED));
      }
    }
  }

  @Test
  void metricsCountAndHaveAllThatTheDashboardAndTheManualName() throws Exception {
    long before = scannedRows();
    run(0, "watch-metrics", Sales.JOIN);
    Eventually.until("the rows are counted", () -> scannedRows() >= before + Sales.ROWS);
    String metrics = get("metrics", Map.of());
    assertThat(metrics).contains("weft_live_nodes 3.0");
    assertThat(metrics)
        .contains(
            found(
                "\\b((?:weft|process)_\\w+)", Files.readString(Path.of("../deploy/grafana.json"))));
    assertThat(Files.readString(Path.of("../docs/monitoring.md")))
        .contains(found("# TYPE (weft_\\w+)", metrics));
  }

  private static long scannedRows() {
    return (long)
        Double.parseDouble(
            found("\\nweft_scanned_rows_total (\\S+)", get("metrics", Map.of())).getFirst());
  }

  private static List<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static HttpResponse<String> run(int node, String id, String sql) {
    return cluster.http(
        node, Map.of("use_mpp_engine", "1", "sql_dialect", "standard", "query_id", id), sql);
  }

  private static void awaitState(String id, String state) throws Exception {
    Eventually.until(
        id + " is " + state,
        () ->
            cluster
                .rows("SELECT state FROM system.weft_queries WHERE query_id = '" + id + "'")
                .equals(List.of(state)));
  }

  private static JsonNode inspect(String id) throws IOException {
    return new ObjectMapper().readTree(get("console/api/query", Map.of("query_id", id)));
  }

  private static String get(String path, Map<String, String> parameters) {
    try (HttpSql node = new HttpSql(cluster.processes().httpUrl(0))) {
      return node.text(node.request(path, parameters));
    }
  }
}
