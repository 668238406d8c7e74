package dev.weft.ittests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.EngineErrors;
import dev.weft.ittests.Attached;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.Mode;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Under {@code use_mpp_engine = 0}, the same requests get the same answers from a ClickHouse
 * server, from Weft attached to it, and from embedded nodes.
 */
class DifferentialTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** An error's text is compared without the version and the layers that ClickHouse appends. */
  private record Reply(int status, String code, String type, String body) {}

  @BeforeAll
  static void createTables() {
    for (TestCluster cluster : List.of(SharedCluster.get(), Attached.get().weft())) {
      assertThat(cluster.http(0, "CREATE DATABASE differential").body()).isEmpty();
      for (String sql :
          List.of(

              // Parts of different partitions are never merged.
              "CREATE TABLE differential.stock (item Int32, version UInt8, count Int32) ENGINE = ReplacingMergeTree(version) PARTITION BY version ORDER BY item SETTINGS distribution = 'hash(item)'",
              "INSERT INTO differential.stock SELECT number % 20, 1 + intDiv(number, 20), number FROM numbers(50)",
              "CREATE TABLE differential.`NOT` (item Int32, version UInt8) ENGINE = ReplacingMergeTree PARTITION BY version ORDER BY item SETTINGS distribution = 'hash(item)'",
              "INSERT INTO differential.`NOT` VALUES (1, 1), (1, 2)",
              "CREATE TABLE differential.visits (id UInt32, page LowCardinality(String), at DateTime('Asia/Tokyo'), tags Array(String), fee Nullable(Decimal(9, 2)), twice UInt64 MATERIALIZED id * 2, half Float64 ALIAS id / 2) ENGINE = MergeTree ORDER BY intHash32(id) SAMPLE BY intHash32(id) SETTINGS distribution = 'hash(id)'",
              "INSERT INTO differential.visits SELECT number, concat('p', toString(number % 3)), 1700000000 + number, ['a', toString(number)], nullIf(number % 4, 0) / 4 FROM numbers(1000)",
              "CREATE TABLE differential.reach (page String, users AggregateFunction(uniqExact, UInt32)) ENGINE = AggregatingMergeTree ORDER BY page SETTINGS distribution = 'hash(page)'",
              "INSERT INTO differential.reach SELECT page, uniqExactState(id) FROM differential.visits GROUP BY page",
              "CREATE VIEW differential.current AS SELECT item, count FROM differential.stock FINAL")) {
        assertThat(cluster.http(0, Mode.OWN_ENGINE.parameters(), sql).body()).as(sql).isEmpty();
      }
    }
  }

  private static Reply send(URI port, String parameters, String sql) {
    HttpResponse<byte[]> response =
        HTTP.sendAsync(
                HttpRequest.newBuilder(port.resolve("/?database=differential&" + parameters))
                    .POST(HttpRequest.BodyPublishers.ofString(sql))
                    .build(),
                HttpResponse.BodyHandlers.ofByteArray())
            .join();
    String code = response.headers().firstValue("X-ClickHouse-Exception-Code").orElse("");
    String body = new String(response.body(), StandardCharsets.ISO_8859_1);
    return code.isEmpty()
        ? new Reply(
            response.statusCode(),
            code,
            response.headers().firstValue("Content-Type").orElse(""),
            body)
        : new Reply(response.statusCode(), code, "", EngineErrors.parse(body).getMessage());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
    "" | SELECT count(), sum(count) FROM stock
    "" | SELECT count(), sum(count) FROM stock FINAL
    "" | select s.item, s.count from differential.stock s final where s.count > 28 order by 1
    "" | SELECT sum(count) FROM stock AS `having` FINAL
    "" | SELECT sum(count) FROM stock AS `ON` FINAL
    "" | SELECT sum(count) FROM stock AS `select` FINAL
    "" | SELECT FINAL FROM (SELECT 1 AS FINAL) WHERE FINAL AND NOT FINAL = 2 ORDER BY FINAL
    "" | SELECT 2, NOT FINAL, if(0, 1, NOT FINAL), [1, NOT FINAL] FROM (SELECT 1 AS FINAL) ORDER BY 1, NOT FINAL
    "" | SELECT count() FROM (SELECT 1) AS `BY`, `NOT` FINAL
    "" | SELECT count() FROM (SELECT 1 AS x) AS a JOIN (SELECT 1 AS `by`) AS b ON x = `by`, `NOT` FINAL
    "" | SELECT count() FROM (SELECT 1 AS x) AS a JOIN (SELECT 1 AS `BY`) AS b ON `BY` = x, `NOT` FINAL
    "" | SELECT count() FROM (SELECT 1 AS x) AS a JOIN (SELECT 1 AS `SELECT`) AS b ON x = `SELECT`, `NOT` FINAL
    "" | SELECT count() FROM (SELECT 1) AS `SELECT`, `NOT` FINAL
    "" | SELECT FINAL FROM (SELECT 1 AS FINAL) GROUP BY FINAL, NOT FINAL LIMIT 1 BY FINAL, NOT FINAL
    "" | SELECT count(), sum(count) FROM stock SETTINGS final = 1
    "" | SELECT sum(count) FROM current
    "" | SELECT sum(a.count), sum(b.count) FROM stock AS a FINAL GLOBAL JOIN (SELECT * FROM stock) AS b USING (item)
    "" | SELECT count(), sum(id) FROM visits SAMPLE 1/4 OFFSET 1/2
    "" | SELECT count(), sum(visits.id) FROM visits SAMPLE 0.1 WHERE page = 'p1'
    "" | SELECT * FROM visits ORDER BY id LIMIT 3 FORMAT TSVWithNamesAndTypes
    "" | SELECT twice, half FROM visits WHERE id = 7
    "" | SELECT page, uniqExactMerge(users) FROM reach GROUP BY page WITH TOTALS ORDER BY page FORMAT PrettyCompact
    "" | SELECT id, item FROM visits GLOBAL LEFT JOIN (SELECT DISTINCT item FROM stock) s ON id = toUInt32(item) WHERE id IN (19, 20) ORDER BY id
    "" | SELECT count() FROM visits WHERE id GLOBAL IN (SELECT item FROM stock) AND id > (SELECT min(count) FROM stock)
    "" | SELECT count() FROM visits WHERE globalIn(id, (SELECT 5 UNION ALL SELECT 6 UNION ALL SELECT 700)) OR id IN (SELECT number FROM numbers(3))
          "" | SHOW TABLES FROM system LIKE 'one'
          "" | SELECT id FROM visits ORDER BY id SETTINGS limit = 2, offset = 3
          "" | SELECT tag, count() FROM visits ARRAY JOIN tags AS tag GROUP BY tag ORDER BY 2 DESC, 1 LIMIT 2 FORMAT JSONEachRow
    "" | SELECT sum(fee), max(id), 9223372036854775807 + 1, 1 / 0, toUInt8(300) FROM visits WHERE id > 5000 FORMAT CSV
    "" | SELECT id, page FROM visits WHERE 0 FORMAT CSVWithNames
    "" | SELECT id, at, fee, tags FROM visits WHERE id = 5 FORMAT RowBinaryWithNamesAndTypes
    "" | FROM numbers(3) SELECT number, currentDatabase() FORMAT Values
    "" | SELECT name, type FROM system.columns WHERE database = currentDatabase() AND table = 'stock' ORDER BY position
    "" | SELECT name FROM system.tables WHERE database = 'differential' AND name NOT LIKE '%local' ORDER BY name
    "" | SELECT value FROM system.settings WHERE name = 'max_block_size' SETTINGS max_block_size = 77
    "" | DESCRIBE (SELECT page, sum(fee) FROM visits GROUP BY page)
    "" | DESCRIBE TABLE stock
    "" | EXISTS TABLE visits
    param_least=997 | SELECT id FROM visits WHERE id > {least:UInt32} ORDER BY id
    default_format=JSONCompactEachRow&join_use_nulls=1 | SELECT a, b FROM (SELECT 1 AS a) x LEFT JOIN (SELECT 2 AS b) y ON a = b
    max_result_rows=2 | SELECT number FROM numbers(5)
    "" | SELECT 1 +
    "" | SELECT nothing FROM numbers(1)
    "" | SELECT no_such_function(1)
    "" | SELECT * FROM absent_entirely
    "" | SELECT toDate('soon')
    "" | SELECT intDiv(1, 0)
    "" | SELECT number, count() FROM numbers(2)
    "" | SELECT {unset:Int8}
    """)
  void answersAlike(String parameters, String sql) {
    Reply expected = send(Attached.get().servers().url(0), parameters, sql);
    assertThat(
            send(
                Attached.get().weft().processes().httpUrl(0),
                parameters + "&use_mpp_engine=0",
                sql))
        .as("attached")
        .isEqualTo(expected);
    assertThat(
            send(SharedCluster.get().processes().httpUrl(1), parameters + "&use_mpp_engine=0", sql))
        .as("embedded")
        .isEqualTo(expected);
  }

  @Test
  void theReplacingTableIsUnmerged() {
    assertThat(
            send(
                    Attached.get().servers().url(0),
                    "",
                    "SELECT count(), (SELECT count() FROM stock FINAL) FROM stock")
                .body())
        .isEqualTo("50\t20\n");
  }

  @Test
  void aSettingsClauseTurnsTheEngineOffForOneStatement() {
    for (TestCluster cluster : List.of(SharedCluster.get(), Attached.get().weft())) {
      assertThat(
              cluster
                  .http(
                      2,
                      "SELECT sum(item) FROM differential.stock WHERE item < 0 SETTINGS use_mpp_engine = false, max_threads = 1")
                  .body())
          .isEqualTo("0\n");
    }
  }

  @Test
  void embeddedNodesTestASubqueryAgainstTheWholeTable() {
    assertThat(
            SharedCluster.get()
                .http(
                    0,
                    Mode.OWN_ENGINE.parameters("database", "differential"),
                    "SELECT count() FROM visits WHERE id IN (SELECT item FROM stock)")
                .body())
        .isEqualTo("20\n");
  }

  @Test
  void killByQueryIdWorksFromAnotherNode() throws Exception {
    for (TestCluster cluster : List.of(SharedCluster.get(), Attached.get().weft())) {
      CompletableFuture<Reply> doomed =
          CompletableFuture.supplyAsync(
              () ->
                  send(
                      cluster.processes().httpUrl(0),
                      "use_mpp_engine=0&query_id=doomed",
                      "SELECT max(sipHash64(number)) FROM system.numbers"));
      Eventually.until(
          "it is killed",
          () ->
              cluster
                      .http(1, Mode.OWN_ENGINE.parameters(), "KILL QUERY WHERE query_id = 'doomed'")
                      .body()
                      .isEmpty()
                  && doomed.isDone());
      assertThat(doomed.join().code()).isEqualTo("394");
    }
  }

  @Test
  void aServersLateErrorStillBreaksTheTransfer() throws Exception {
    Clients.Outcome outcome =
        Clients.run(
            new byte[0],
            List.of(
                "curl",
                "-qs",
                "--noproxy",
                "*",
                Attached.get().weft().processes().httpUrl(0).toString(),
                "-d",
                "SELECT number, throwIf(number = 2000000) FROM numbers(3000000)"));
    assertThat(outcome.status()).isNotZero();
    assertThat(outcome.output().substring(outcome.output().length() - 2000))
        .contains("Code: 395")
        .endsWith("\r\n__exception__\r\n");
  }
}
