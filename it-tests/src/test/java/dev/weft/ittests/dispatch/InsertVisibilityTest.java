package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What concurrent clients see of each other's inserts. */
class InsertVisibilityTest {
  private static final int ROWS = 50;

  private static TestCluster cluster;

  @BeforeAll
  static void create() throws SQLException {
    cluster = SharedCluster.get();
    cluster.execute("CREATE DATABASE visible");
  }

  private static String ask(int node, Map<String, String> parameters, String sql) {
    HttpResponse<String> response = cluster.http(node, parameters, sql);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body().strip();
  }

  private static String ask(int node, String sql) {
    return ask(node, Map.of("use_mpp_engine", "1", "sql_dialect", "standard"), sql);
  }

  private static String batch(String table, int batch) {
    return IntStream.range(0, ROWS)
        .mapToObj(n -> "(" + batch + "," + n + ")")
        .collect(Collectors.joining(",", "INSERT INTO visible." + table + " VALUES ", ""));
  }

  private static void create(String table) {
    ask(
        0,
        "CREATE TABLE visible."
            + table
            + " (batch Int32, n Int32) ENGINE = MergeTree ORDER BY n SETTINGS buckets = 6");
  }

  @Test
  void aQuerySeesAllOfAnInsertOrNone() throws Exception {
    create("racing");
    AtomicInteger acknowledged = new AtomicInteger();
    Set<Integer> counts = ConcurrentHashMap.newKeySet();
    try (ExecutorService clients = Executors.newCachedThreadPool()) {
      List<Future<?>> writers =
          IntStream.range(0, 3)
              .<Future<?>>mapToObj(
                  node ->
                      clients.submit(
                          () -> {
                            for (int batch = node; counts.size() < 5 && batch < 6_000; batch += 3) {
                              ask(node, batch("racing", batch));
                              acknowledged.incrementAndGet();
                            }
                          }))
              .toList();

      for (int turn = 0; !writers.stream().allMatch(Future::isDone); turn++) {
        int least = acknowledged.get() * ROWS;
        int count =
            Integer.parseInt(
                ask(
                    turn % 3,
                    Map.of("use_mpp_engine", "" + turn % 2),
                    "SELECT count(*) FROM visible.racing WHERE n >= 0"));
        assertThat(count % ROWS).as("%d rows under use_mpp_engine = %d", count, turn % 2).isZero();
        assertThat(count).isGreaterThanOrEqualTo(least);
        counts.add(count);
        // Two scans of one table, of which one waits for the other.
        assertThat(
                ask(
                    turn % 3,
                    "SELECT count(*) FROM visible.racing WHERE batch NOT IN (SELECT batch FROM visible.racing WHERE n = 7)"))
            .isEqualTo("0");
      }
      for (Future<?> writer : writers) {
        writer.get();
      }
      assertThat(counts).hasSizeGreaterThan(2);
    }
  }

  /** The client reads nothing, so the union's scans begin long after the query has. */
  @Test
  void aStalledQueryHoldsUpNoInsertAndSeesNoLaterOne() throws Exception {
    create("stalled");
    ask(0, batch("stalled", 0));
    try (Connection connection = cluster.connect(0);
        Statement statement = connection.createStatement()) {
      statement.setFetchSize(Integer.MIN_VALUE);
      ResultSet rows =
          statement.executeQuery(
              """
          WITH RECURSIVE rounds (number) AS (SELECT 0 UNION ALL SELECT number + 1 FROM rounds WHERE number < 19)
          SELECT a.batch + b.batch + c.batch, repeat('x', 20 + a.n) FROM visible.stalled a, visible.stalled b, visible.stalled c, rounds WHERE number % 4 = 0""");
      assertThat(rows.next()).isTrue();
      ask(1, batch("stalled", 1));
      assertThat(ask(2, "SELECT count(*) FROM visible.stalled")).isEqualTo("" + 2 * ROWS);
      int count = 1;
      for (; rows.next(); count++) {
        assertThat(rows.getInt(1)).isZero();
      }
      assertThat(count).isEqualTo(5 * ROWS * ROWS * ROWS);
    }
  }

  @Test
  void aTokenCountsOnceUntilTheTableIsEmptied() {
    create("tokens");
    IntFunction<String> insert =
        node -> ask(node, Map.of("insert_deduplication_token", "it's one"), batch("tokens", 1));
    IntStream.range(0, 6).parallel().forEach(turn -> assertThat(insert.apply(turn % 3)).isEmpty());
    ask(0, "ALTER TABLE visible.tokens MODIFY COLUMN batch Int64");
    assertThat(insert.apply(1)).isEmpty();
    ask(0, Map.of("insert_deduplication_token", "another"), batch("tokens", 1));
    assertThat(ask(0, "SELECT count(*) FROM visible.tokens")).isEqualTo("" + 2 * ROWS);
    ask(0, "TRUNCATE TABLE visible.tokens");
    assertThat(insert.apply(2)).isEmpty();
    assertThat(ask(0, "SELECT count(*) FROM visible.tokens")).isEqualTo("" + ROWS);
  }

  @Test
  void partsAreSynced() {
    assertThat(
            ask(
                0,
                Map.of(),
                "SELECT count() FROM system.merge_tree_settings WHERE name IN ('fsync_after_insert', 'fsync_part_directory', 'min_rows_to_fsync_after_merge') AND value = '1'"))
        .isEqualTo("3");
  }
}
