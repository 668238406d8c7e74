package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes of a table on real nodes, while its inserts and queries go on. */
class LiveChangesTest {
  private static final int ROWS = 20;

  /** Takes a minute or more on the table {@code slow}. */
  private static final String SLOW_UPDATE =
      "UPDATE live.slow SET v = arraySum(arrayMap(x -> cityHash64(x, k), range(3000)))";

  private static TestCluster cluster;

  @BeforeAll
  static void create() throws SQLException {
    cluster = SharedCluster.get();
    cluster.execute("CREATE DATABASE live");
  }

  private static HttpResponse<String> send(int node, String sql) {
    return cluster.http(node, Map.of("mpp_fallback", "0"), sql);
  }

  private static String ask(int node, String sql) {
    HttpResponse<String> response = send(node, sql);
    assertThat(response.statusCode()).as("%s: %s", sql, response.body()).isEqualTo(200);
    return response.body().strip();
  }

  @Test
  void noInsertFailsAndNoQuerySeesHalfOfAnything() throws Exception {
    ask(
        0,
        "CREATE TABLE live.stream (batch Int32, n Int32, v Int32, old Int8) PARTITION BY batch % 2 ORDER BY n");
    AtomicInteger batches = new AtomicInteger();
    AtomicBoolean stopped = new AtomicBoolean();
    Consumer<Integer> insert =
        node -> {
          int batch = batches.getAndIncrement();
          ask(
              node,
              IntStream.range(0, ROWS)
                  .mapToObj(n -> "(" + batch + "," + n + ",0)")
                  .collect(
                      Collectors.joining(
                          ",",
                          "INSERT INTO live.stream (batch, n, v) SETTINGS async_insert = 1 VALUES ",
                          "")));
        };
    String uneven =
        "SELECT count() FROM (SELECT 1 FROM live.stream GROUP BY batch HAVING count() != %d OR uniqExact(n) != count() OR min(v) != max(v))"
            .formatted(ROWS);
    IntStream.range(0, 4).forEach(_ -> insert.accept(0));
    try (ExecutorService clients = Executors.newCachedThreadPool()) {
      List<Future<?>> running =
          Stream.<Runnable>of(
                  () -> insert.accept(1),
                  () -> insert.accept(2),
                  () -> assertThat(ask(1, uneven)).isEqualTo("0"))
              .<Future<?>>map(
                  step ->
                      clients.submit(
                          () -> {
                            while (!stopped.get()) {
                              step.run();
                              Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(30));
                            }
                          }))
              .toList();
      try {
        Stream.of(
                "DELETE FROM live.stream WHERE batch = 1",
                "UPDATE live.stream SET v = v + 1 WHERE 1",
                "ALTER TABLE live.stream ADD COLUMN note String DEFAULT 'x'",
                "ALTER TABLE live.stream DROP COLUMN old, MODIFY COLUMN v Int64",
                "ALTER TABLE live.stream MODIFY SETTING distribution = 'hash(batch)', buckets = 3",
                "DELETE FROM live.stream WHERE batch IN (SELECT 2)")
            .forEach(change -> ask(0, change));
      } finally {
        stopped.set(true);
      }
      for (Future<?> client : running) {
        client.get();
      }
    }
    assertThat(ask(2, uneven)).isEqualTo("0");
    assertThat(
            ask(
                2,
                "SELECT uniqExact(batch), countIf(batch IN (1, 2)), sumIf(v, batch = 3), uniqExact(note) FROM live.stream"))
        .isEqualTo((batches.get() - 2) + "\t0\t" + ROWS + "\t1");
    assertThat(ask(2, "SHOW CREATE TABLE live.stream")).contains("hash(batch)", "buckets = 3");
    // Only the key's own bucket is read.
    assertThat(ask(2, "SELECT count() FROM live.stream WHERE batch = 3")).isEqualTo("" + ROWS);
  }

  /** The second form is DuckDB's, where it differs. */
  @Test
  void joinsAndSubqueriesChangeTheRowsThatTheyDoInDuckDb() throws Exception {
    List<String> statements =
        List.of(
            "UPDATE t SET v = u.w, s = concat(t.s, '!') FROM u WHERE t.k = u.k AND u.w > 20",
            "UPDATE u JOIN t AS a ON a.k = u.k + 1 SET a.v = u.w + a.k WHERE a.s IS NOT NULL | UPDATE t AS a SET v = u.w + a.k FROM u WHERE a.k = u.k + 1 AND a.s IS NOT NULL",
            "UPDATE t SET v = (SELECT max(w) FROM u WHERE u.k < t.k) WHERE k % 2 = 0",
            "DELETE FROM t WHERE v IS NULL AND NOT EXISTS (SELECT 1 FROM u WHERE u.k = t.k + 100)",
            "DELETE FROM t USING u WHERE t.k = u.k AND u.w = 30",
            "DELETE t FROM t LEFT JOIN u ON t.k = u.k WHERE u.k IS NULL AND t.k > 7 | DELETE FROM t WHERE k > 7 AND k NOT IN (SELECT k FROM u)",
            "DELETE FROM t WHERE k IN (SELECT k FROM u WHERE w < 0)",
            "UPDATE t SET v = k + 5, s = v WHERE k < 3 | UPDATE t SET v = k + 5, s = k + 5 WHERE k < 3",
            "DELETE FROM t ORDER BY k DESC LIMIT 1 | DELETE FROM t WHERE k = (SELECT max(k) FROM t)",
            "UPDATE t SET v = v WHERE k < 5");
    try (Connection weft = cluster.connect(1);
        Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        java.sql.Statement ours = weft.createStatement();
        java.sql.Statement theirs = duckDb.createStatement()) {
      ours.execute("USE live");
      for (String sql :
          List.of(
              "CREATE TABLE t (k INT NOT NULL, v INT, s VARCHAR(9))",
              "CREATE TABLE u (k INT NOT NULL, w INT)",
              "INSERT INTO t VALUES (1, 1, 'a'), (2, NULL, NULL), (3, 3, 'c'), (4, 4, 'd'), (4, 4, 'd'), (5, NULL, 'e'), (6, 6, NULL), (8, 8, 'h'), (9, NULL, 'i')",
              "INSERT INTO u VALUES (3, 30), (4, 40), (5, 10), (7, NULL)")) {
        ours.execute(sql);
        theirs.execute(sql);
      }
      for (String both : statements) {
        List<String> forms = Splitter.on(" | ").splitToList(both);
        assertThat(ours.executeUpdate(forms.getFirst()))
            .as(both)
            .isEqualTo(theirs.executeUpdate(forms.getLast()));
        assertThat(TestCluster.rows(weft, "SELECT * FROM t ORDER BY k"))
            .as(both)
            .isEqualTo(TestCluster.rows(duckDb, "SELECT * FROM t ORDER BY k"));
      }
      assertThatThrownBy(() -> ours.execute("DELETE t FROM u JOIN t ON t.k = u.k LIMIT 1"))
          .hasMessageContaining("takes no LIMIT");
    }
  }

  @Tag("full")
  @Tag("storage")
  @Test
  void aSlowChangeStopsNobodyAndCanBeKilled() throws Exception {
    ask(
        0,
        "CREATE TABLE live.slow ORDER BY k SETTINGS index_granularity = 1024 AS SELECT number AS k, toUInt64(0) AS v FROM numbers(3000000)");
    CompletableFuture<HttpResponse<String>> update =
        CompletableFuture.supplyAsync(
            () -> cluster.http(0, Map.of("query_id", "slow-update"), SLOW_UPDATE));
    Eventually.until(
        "the UPDATE runs",
        () ->
            ask(
                    1,
                    "SELECT count() FROM system.weft_queries WHERE query_id = 'slow-update' AND seconds > 0.5")
                .equals("1"));
    Stream.of(
            "INSERT INTO live.slow VALUES (3000000, 7)",
            "CREATE TABLE live.other ORDER BY k AS SELECT 1 AS k",
            "DELETE FROM live.other WHERE k = 1")
        .forEach(sql -> ask(1, sql));
    assertThat(ask(2, "SELECT sum(v) FROM live.slow")).isEqualTo("7");
    assertThat(update).isNotDone();
    ask(2, "KILL QUERY WHERE query_id = 'slow-update'");
    assertThat(update.get(10, TimeUnit.SECONDS).body()).contains("QUERY_WAS_CANCELLED");
    ask(1, "DELETE FROM live.slow WHERE k < 3000000");
    assertThat(ask(2, "SELECT * FROM live.slow")).isEqualTo("3000000\t7");
  }

  @Tag("full")
  @Tag("storage")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "distribution = 'broadcast'",
        "buckets = 2",
        "distribution = 'hash(b, a)', buckets = 9"
      })
  void aRedistributionKeepsTheLastRowOfEachKeyAndEveryType(String layout) {
    ask(
        0,
        "CREATE OR REPLACE TABLE live.kept (a Int32, b String, round Int8, j JSON, d Dynamic, m Int64 MATERIALIZED rand()) ENGINE = ReplacingMergeTree ORDER BY (a, b) SETTINGS distribution = 'hash(a)'");
    IntStream.range(0, 6)
        .forEach(
            round ->
                ask(
                    round % 3,
                    "INSERT INTO live.kept SELECT number, toString(number %% 7), %d, concat('{\"x\":', toString(number), '}'), toString(number) FROM numbers(%d)"
                        .formatted(round, 600 - 100 * round)));
    String all =
        "SELECT count(), sum(cityHash64(a, b, round, toString(j), dynamicType(d), m)) FROM live.kept FINAL";
    String before = ask(0, all);
    ask(1, "ALTER TABLE live.kept MODIFY SETTING " + layout);
    assertThat(ask(2, all)).isEqualTo(before).startsWith("600\t");
    ask(1, "ALTER TABLE live.kept RESET SETTING distribution, buckets");
    assertThat(ask(2, all)).isEqualTo(before);
    assertThat(send(0, "ALTER TABLE live.kept MODIFY SETTING distribution = 'hash(round)'").body())
        .contains("would separate rows");
  }
}
