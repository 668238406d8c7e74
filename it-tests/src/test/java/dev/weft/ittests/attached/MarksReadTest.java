package dev.weft.ittests.attached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Attached;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestServers;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stages' scans use a table's indexes as well as ClickHouse's own engine does. */
@Tag("full")
@Tag("attached")
class MarksReadTest {
  private static final int ROWS = 60_000;
  private static final int ROWS_IN_MARK = 100;

  /**
   * The servers count the marks of all statements, the master's too, so the least of some runs
   * counts.
   */
  private static final int RUNS = 3;

  private static TestServers servers;

  @BeforeAll
  static void createTables() {
    servers = Attached.get().servers();
    servers.runOnAll(
        "CREATE DATABASE marks",
        """
        CREATE TABLE marks.hits_local (
          site UInt32, at DateTime, day Date, kind LowCardinality(String), url String, tags Array(String),
          cents Nullable(Int64), shop UInt16, buyer UInt64,
          INDEX by_cents cents TYPE minmax GRANULARITY 1,
          INDEX by_url lower(url) TYPE bloom_filter(0.001) GRANULARITY 1,
          INDEX by_word url TYPE tokenbf_v1(4096, 3, 0) GRANULARITY 1,
          INDEX by_tag tags TYPE bloom_filter(0.001) GRANULARITY 1,
          INDEX by_kind kind TYPE set(4) GRANULARITY 1,
          PROJECTION per_shop (SELECT shop, count(), sum(buyer), sum(cents), min(at), max(at) GROUP BY shop),
          PROJECTION per_kind (SELECT kind, uniq(buyer), avg(shop) GROUP BY kind),
          PROJECTION of_buyer (SELECT buyer, url ORDER BY buyer))
        ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (site, toStartOfHour(at))
        SETTINGS index_granularity = %d"""
            .formatted(ROWS_IN_MARK),
        "CREATE TABLE marks.hits AS marks.hits_local ENGINE = Distributed(shards, marks, hits_local, buyer)",
        "CREATE VIEW marks.paid AS SELECT site, day, cents FROM marks.hits WHERE cents > 0");
    servers.run(
        0,
        """
        INSERT INTO marks.hits SELECT intDiv(number, 3000), 1704067200 + 60 * number, toDate('2024-01-15') + 31 * (number %% 4),
          concat('k', toString(intDiv(number, 2000))), concat('Page/', toString(number)), [toString(number)], number,
          number %% 7, intHash32(number) %% 50000
        FROM numbers(%d)"""
            .formatted(ROWS));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        // The primary key
        "SELECT sum(buyer) FROM hits WHERE site = 7",
        "SELECT max(url) FROM hits WHERE site IN (3, 11) AND shop != 2",
        "SELECT max(url) FROM hits WHERE site = 2 OR site > 18",
        "SELECT max(url) FROM hits WHERE site = '5' AND at < '2024-01-12 00:00:00'",
        "SELECT max(url) FROM hits WHERE (site, toStartOfHour(at)) IN ((0, '2024-01-01 05:00:00'))",
        "SELECT site + 1 AS next, max(url) FROM hits WHERE next = 4 GROUP BY next",
        "SELECT sum(cents) FROM paid WHERE site = 9",
        "SELECT count() FROM (SELECT site, lower(url) AS page FROM hits) WHERE page != '' AND site = 9",
        "SELECT max(url) FROM hits WHERE site GLOBAL IN (SELECT number FROM numbers(2))",
        "SELECT max(url) FROM hits WHERE site = (SELECT max(number) FROM numbers(4))",
        "SELECT max(a.url) FROM hits AS a GLOBAL JOIN (SELECT buyer FROM hits WHERE site = 1) AS b USING (buyer) WHERE a.site = 2",
        // The partition key
        "SELECT max(url) FROM hits WHERE day = '2024-02-15'",
        "SELECT max(url) FROM hits WHERE toYYYYMM(day) = 202403",
        "SELECT max(url) FROM hits WHERE day >= toDate('2024-05-01') - INTERVAL 1 MONTH",
        // Skip indexes
        "SELECT max(url) FROM hits WHERE cents BETWEEN 100 AND 900",
        "SELECT max(at) FROM hits WHERE lower(url) = 'page/777'",
        "SELECT max(at) FROM hits WHERE hasToken(url, '4242')",
        "SELECT max(url) FROM hits WHERE has(tags, '31000')",
        "SELECT max(url) FROM hits WHERE kind IN ('k3', 'k20')",
        // Projections
        "SELECT shop, count(), sum(buyer) FROM hits GROUP BY shop ORDER BY shop",
        "SELECT min(at), max(at), sum(cents) FROM hits WHERE shop = 3",
        "SELECT url FROM hits WHERE buyer BETWEEN 500 AND 520 ORDER BY url"
      })
  void aScanReadsNoMoreMarksThanClickHouse(String query) {
    assertThat(ask(Mode.CLICKHOUSE, query))
        .doesNotContain("Exception")
        .isEqualTo(ask(Mode.OWN_ENGINE, query));
    long own = leastMarks(Mode.OWN_ENGINE, query);
    assertThat(own).as("ClickHouse uses an index").isBetween(1L, ROWS / ROWS_IN_MARK / 3L);
    assertThat(leastMarks(Mode.CLICKHOUSE, query))
        .as("%s", ask(Mode.CLICKHOUSE, "EXPLAIN " + query))
        .isLessThanOrEqualTo(own);
  }

  @Test
  void aProjectionOfStatesIsLeftToClickHouse() {
    String query = "SELECT kind, uniq(buyer), avg(shop) FROM hits GROUP BY kind";
    long before = selectedMarks();
    Map<String, String> parameters = Map.of("database", "marks", "use_mpp_engine", "1");
    assertThat(Attached.get().weft().http(0, parameters, query).body()).hasLineCount(30);
    assertThat(selectedMarks() - before).isLessThan(ROWS / ROWS_IN_MARK / 3L);
    assertThat(Attached.get().weft().http(0, parameters, "EXPLAIN " + query).body())
        .contains("Falls back", "projection");
  }

  private static long leastMarks(Mode mode, String query) {
    long least = Long.MAX_VALUE;
    for (int run = 0; run < RUNS; run++) {
      long before = selectedMarks();
      ask(mode, query);
      least = Math.min(least, selectedMarks() - before);
    }
    return least;
  }

  private static long selectedMarks() {
    return Long.parseLong(
        servers
            .run(
                0,
                "SELECT sum(value) FROM clusterAllReplicas(shards, system.events) WHERE event = 'SelectedMarks'")
            .strip());
  }

  /** The cache of conditions would let a second run skip marks without any index. */
  private static String ask(Mode mode, String sql) {
    return Attached.get()
        .weft()
        .http(
            0,
            mode.parameters(
                "database", "marks", "mpp_fallback", "0", "use_query_condition_cache", "0"),
            sql)
        .body();
  }
}
