package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Resource groups, and answers from a share of the buckets. */
class SchedulingTest {
  private static final int ROWS = 3000;
  private static final String COUNT = "SELECT count(*) FROM scheduled.numbers";
  private static final String ENDLESS =
      "SELECT count(*) FROM scheduled.numbers a, scheduled.numbers b, scheduled.numbers c, scheduled.numbers d WHERE a.n + b.n <> c.n + d.n";

  private static TestCluster cluster;

  @BeforeAll
  static void create() throws SQLException {
    cluster = SharedCluster.get();
    cluster.execute(
        "CREATE DATABASE scheduled",
        "CREATE TABLE scheduled.numbers (n Int32) ENGINE = MergeTree ORDER BY n SETTINGS buckets = 6",
        IntStream.range(0, ROWS)
            .mapToObj(n -> "(" + n + ")")
            .collect(Collectors.joining(",", "INSERT INTO scheduled.numbers VALUES ", "")));
  }

  private static CompletableFuture<String> start(
      int node, Map<String, String> parameters, String sql) {
    Map<String, String> all = new HashMap<>(parameters);
    all.put("use_mpp_engine", "1");
    all.put("sql_dialect", "standard");
    return CompletableFuture.supplyAsync(
        () -> cluster.http(node, all, sql).body().strip(), work -> Thread.ofPlatform().start(work));
  }

  @Test
  void aGroupsLimitsHoldAcrossTheNodes() throws Exception {
    cluster.execute(
        "CREATE RESOURCE GROUP narrow SETTINGS priority = 7, concurrency = 1, queue_seconds = 1");
    try {
      Map<String, String> narrow = Map.of("priority", "7");
      assertThat(start(0, narrow, COUNT).join()).isEqualTo("" + ROWS);
      CompletableFuture<String> running =
          start(0, Map.of("priority", "7", "query_id", "hog"), ENDLESS);
      Eventually.until(
          "the group is busy",
          () -> start(1, narrow, COUNT).join().contains("waited 1 s in the queue"));
      assertThat(start(1, narrow, "SELECT n FROM scheduled.numbers WHERE n = 5").join())
          .as("a lookup")
          .isEqualTo("5");
      assertThat(start(2, Map.of(), COUNT).join()).as("another group's query").isEqualTo("" + ROWS);

      cluster.execute("ALTER RESOURCE GROUP narrow SETTINGS queue_length = 0");
      assertThat(
              start(2, narrow, "INSERT INTO scheduled.numbers SELECT n FROM scheduled.numbers")
                  .join())
          .contains("The queue of the resource group narrow is full");

      cluster.execute("ALTER RESOURCE GROUP narrow SETTINGS queue_length = 5, queue_seconds = 60");
      CompletableFuture<String> killedInsert =
          start(
              1,
              Map.of("priority", "7", "query_id", "impatient"),
              "INSERT INTO scheduled.numbers SELECT n FROM scheduled.numbers");
      CompletableFuture<String> killedSelect =
          start(1, Map.of("priority", "7", "query_id", "restless"), COUNT);
      CompletableFuture<String> waiting = start(2, narrow, COUNT);
      // Longer than a ticket lives without being renewed.
      Thread.sleep(4_000);
      assertThat(List.of(running, killedInsert, killedSelect, waiting))
          .noneMatch(CompletableFuture::isDone);
      assertThat(
              cluster.rows(
                  "SELECT state, resource_group FROM system.weft_queries WHERE query_id = 'impatient'"))
          .containsExactly("queued\tnarrow");
      cluster.execute(
          "KILL QUERY WHERE query_id = 'impatient'", "KILL QUERY WHERE query_id = 'restless'");
      assertThat(List.of(killedInsert.join(), killedSelect.join()))
          .allMatch(reply -> reply.contains("cancelled"));
      cluster.execute("KILL QUERY WHERE query_id = 'hog'");
      assertThat(waiting.join()).isEqualTo("" + ROWS);
    } finally {
      cluster.execute("KILL QUERY WHERE query_id = 'hog'", "DROP RESOURCE GROUP narrow");
    }
  }

  @Test
  void aListedUserIsConfinedToItsGroupAndItsMemory() throws SQLException {
    cluster.execute(
        "CREATE USER intern",
        "GRANT SELECT ON scheduled.* TO intern",
        "CREATE RESOURCE GROUP Interns SETTINGS concurrency = 2, memory = 2000, users = 'intern, other'");
    try {
      assertThat(cluster.rows("SHOW RESOURCE GROUPS"))
          .contains("interns\t5\t2\t2000\t1000\t300\tintern, other", "high\t1\t8\t0\t1000\t300\t");
      Map<String, String> intern = Map.of("user", "intern", "priority", "1");
      assertThat(start(1, intern, "SELECT n FROM scheduled.numbers ORDER BY n").join())
          .contains("MEMORY_LIMIT_EXCEEDED", "1000");
      for (String sql :
          List.of("ALTER RESOURCE GROUP interns SETTINGS memory = 0", "SHOW RESOURCE GROUPS")) {
        assertThat(start(1, intern, sql).join()).contains("ACCESS_DENIED");
      }
    } finally {
      cluster.execute("DROP RESOURCE GROUP interns", "DROP USER intern");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      CREATE RESOURCE GROUP low | exists already
      DROP RESOURCE GROUP low | is built in
      ALTER RESOURCE GROUP hihg SETTINGS priority = 1 | did you mean high?
      CREATE RESOURCE GROUP g SETTINGS concurency = 1 | did you mean concurrency?
      CREATE RESOURCE GROUP g SETTINGS concurrency = 0 | from 1 to 10000
      """)
  void refuses(String sql, String message) {
    assertThatThrownBy(() -> cluster.execute(sql)).hasMessageContaining(message);
  }

  /** One node's buckets are a third, so the first node to end is enough. */
  @Test
  void aPartialAnswerSaysSoOnEveryPort() throws Exception {
    String sql = COUNT + " SETTINGS mpp_min_scan_percent = 30";
    HttpResponse<String> response = cluster.http(1, sql);
    assertThat(response.headers().firstValue("X-Weft-Scanned-Percent")).hasValue("33");
    assertThat(Integer.parseInt(response.body().strip())).isBetween(ROWS / 4, ROWS / 2);
    try (Connection connection = cluster.connect(2);
        Statement statement = connection.createStatement()) {
      statement.executeQuery(sql).close();
      assertThat((Throwable) statement.getWarnings()).hasMessageContaining("only 33%");
      statement.executeQuery(COUNT).close();
      assertThat((Throwable) statement.getWarnings()).isNull();
    }
    assertThat(
            Clients.run(
                    new byte[0],
                    List.of(
                        "clickhouse-client",
                        "--host",
                        LocalCluster.HOST,
                        "--port",
                        "" + cluster.processes().tcpPort(0),
                        "--query",
                        sql))
                .output())
        .contains("<Warning>", "only 33%");
    String port = cluster.processes().httpUrl(0).toString();
    assertThat(
            Clients.run(
                    new byte[0],
                    List.of(
                        "curl",
                        "-sS",
                        "-o",
                        "/dev/null",
                        "-D",
                        "-",
                        port,
                        "-d",
                        "SELECT repeat('x', 3000), n FROM scheduled.numbers SETTINGS mpp_min_scan_percent = 60"))
                .output())
        .containsSubsequence("X-Weft-Scanned-Percent: at least 60", "X-Weft-Scanned-Percent: 66");
  }

  /** Each would count something if the rows that must be whole were not. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*) FROM numbers a WHERE NOT EXISTS (SELECT 1 FROM numbers b WHERE b.n = 2999 - a.n)",
        "SELECT count(*) FROM numbers a WHERE 2999 - n NOT IN (SELECT n FROM numbers)",
        "SELECT count(*) - count(b.n) FROM numbers a LEFT JOIN numbers b ON b.n = 2999 - a.n",
        "SELECT count(*) - count(a.n) FROM numbers a RIGHT JOIN numbers b ON b.n = 2999 - a.n",
        "SELECT count(*) - count(a.n + b.n) FROM numbers a FULL JOIN numbers b ON b.n = 2999 - a.n",
        "SELECT count(*) FROM (SELECT 2999 - n FROM numbers EXCEPT SELECT n FROM numbers) t",
        "SELECT count(*) FROM numbers WHERE n >= (SELECT count(*) FROM numbers)",
        "SELECT count(*) FROM (SELECT n % 10 FROM numbers GROUP BY 1 HAVING count(*) < 300) t",
        "SELECT count(*) FROM (SELECT n % 10 FROM numbers GROUP BY 1 HAVING uniqExact(n) < 300) t",
        "SELECT count(*) FROM (SELECT n, row_number() OVER (ORDER BY n) AS place FROM numbers) t WHERE place <> n + 1"
      })
  void missingRowsInventNone(String sql) {
    assertThat(start(0, Map.of("database", "scheduled", "mpp_min_scan_percent", "1"), sql).join())
        .isEqualTo("0");
  }

  @Test
  void aWriteReadsEverything() throws SQLException {
    cluster.execute(
        "SET mpp_min_scan_percent = 1",
        "CREATE TABLE scheduled.copy ENGINE = MergeTree ORDER BY n AS SELECT n FROM scheduled.numbers",
        "INSERT INTO scheduled.copy SELECT n FROM scheduled.numbers");
    assertThat(cluster.rows("SELECT count(*) FROM scheduled.copy")).containsExactly("" + 2 * ROWS);
  }
}
