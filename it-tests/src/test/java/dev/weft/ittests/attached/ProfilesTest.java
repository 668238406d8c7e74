package dev.weft.ittests.attached;

import static dev.weft.ittests.Mode.OWN_ENGINE;
import static dev.weft.ittests.Mode.STANDARD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Attached;
import dev.weft.ittests.Mode;
import dev.weft.ittests.TestServers;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user's profile limits or changes, with the profiles of {@link TestServers}. */
class ProfilesTest {
  @BeforeAll
  static void createTables() {
    TestServers servers = Attached.get().servers();
    servers.runOnAll("CREATE DATABASE limited");
    for (String table : List.of("orders", "bills", "open")) {
      servers.runOnAll(
          "CREATE TABLE limited.%s_local (id Int32, tenant Int32, at DateTime, tags String) ENGINE = ReplacingMergeTree ORDER BY id"
              .formatted(table),
          "CREATE TABLE limited.%1$s AS limited.%1$s_local ENGINE = Distributed(shards, limited, %1$s_local, id)"
              .formatted(table));
      servers.run(
          0,
          "INSERT INTO limited."
              + table
              + " SELECT number, number % 2, 1717200000, 'a,b,c' FROM numbers(12)");
    }
    servers.runOnAll(
        "CREATE VIEW limited.totals AS SELECT tenant, count() AS n FROM limited.open GROUP BY tenant",
        "CREATE VIEW limited.recent AS SELECT id, tenant FROM limited.orders WHERE id > 5",
        "CREATE VIEW limited.narrowed AS SELECT id FROM limited.open SETTINGS additional_table_filters = {'limited.open': 'tenant = 1'}",
        "CREATE TABLE limited.rates ENGINE = Log COMMENT 'weft:broadcast' AS SELECT number AS tenant FROM numbers(2)");
  }

  private static String ask(String user, Mode mode, String sql) {
    return Attached.get()
        .weft()
        .http(1, mode.parameters("user", user, "database", "limited"), sql)
        .body();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*), min(tenant) FROM orders",
        "SELECT count(*) FROM limited.orders AS other",
        "SELECT id FROM bills ORDER BY id",
        "SELECT * FROM totals ORDER BY tenant",
        "SELECT count(*) FROM recent",
        "SELECT count(*) FROM rates",
        "SELECT count(*) FROM open GLOBAL JOIN (SELECT id FROM orders) AS own USING (id)"
      })
  void aProfilesTableFiltersHoldOnTheStages(String query) {
    for (Mode mode : List.of(STANDARD, Mode.CLICKHOUSE)) {
      assertThat(ask("tenant", mode, query))
          .doesNotContain("Code:")
          .isEqualTo(ask("tenant", OWN_ENGINE, query))
          .isNotEqualTo(ask("default", mode, query));
    }
  }

  @Test
  void filteredTablesJoinAndTheirEstimatesTellNothing() {
    assertThat(
            ask(
                "tenant",
                STANDARD,
                "SELECT count(*) FROM orders JOIN bills ON orders.id >= bills.id"))
        .isEqualTo("21\n");
    assertThat(ask("tenant", STANDARD, "EXPLAIN SELECT id FROM bills")).doesNotContain("~12 rows");
  }

  @ParameterizedTest
  @CsvSource({"sieved, additional_result_filter, 6", "capped, limit, 2", "skipping, offset, 11"})
  void whatCutsAResultIsObeyedOrRefusedByName(String user, String setting, int rows) {
    assertThat(ask(user, OWN_ENGINE, "SELECT number % 2 AS tenant FROM numbers(12)"))
        .hasLineCount(rows);
    assertThat(ask(user, Mode.CLICKHOUSE, "SELECT number % 2 AS tenant FROM numbers(12)"))
        .hasLineCount(rows);
    assertThat(ask(user, STANDARD, "SELECT id, tenant FROM open"))
        .contains("setting " + setting, "(NOT_IMPLEMENTED)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM open SETTINGS additional_table_filters = {'open': 'tenant = 1'}",
        "SELECT id, tenant FROM open SETTINGS additional_result_filter = 'tenant = 1'",
        "SELECT * FROM (SELECT id FROM open SETTINGS additional_table_filters = {'open': 'tenant = 1'})",
        "SELECT * FROM narrowed"
      })
  void aQuerysOwnFiltersAreNeverPassedOver(String query) {
    assertThat(ask("default", STANDARD, query)).startsWith("Code:");
  }

  @Test
  void aUserWhoMayNotReadAWholeBroadcastTableStillReadsAPart() {
    Attached.get()
        .servers()
        .runOnAll(
            "CREATE TABLE limited.big ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 100 COMMENT 'weft:broadcast' AS SELECT number AS n FROM numbers(20000)");
    assertThat(ask("frugal", STANDARD, "SELECT n FROM big WHERE n = 5")).isEqualTo("5\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sieved", "skipping"})
  void aProfileThatCutsResultsLeavesSettingsToBeSet(String user) {
    assertThat(ask(user, OWN_ENGINE, "SET max_threads = 1")).isEmpty();
  }

  @Test
  void settingsOfMeaningArePinnedAndFinalIsFollowed() {
    String query =
        "SELECT id, splitByChar(',', tags, 2), locate('b', tags), greatest(id, NULL), toStartOfDay(at), toDate(toString(at)), toString(toDateTime(id)) FROM open ORDER BY id";
    assertThat(ask("dated", STANDARD, query)).isEqualTo(ask("default", OWN_ENGINE, query));

    TestServers servers = Attached.get().servers();
    servers.runOnAll(
        "CREATE TABLE limited.twice_local (id Int32) ENGINE = ReplacingMergeTree ORDER BY id",
        "CREATE TABLE limited.twice AS limited.twice_local ENGINE = Distributed(shards, limited, twice_local, id)",
        "SYSTEM STOP MERGES limited.twice_local");
    for (int round = 0; round < 2; round++) {
      servers.run(0, "INSERT INTO limited.twice SELECT number FROM numbers(9)");
    }
    assertThat(ask("default", STANDARD, "SELECT count(*) FROM twice")).isEqualTo("18\n");
    assertThat(ask("dated", STANDARD, "SELECT count(*) FROM twice")).isEqualTo("9\n");
  }

  @ParameterizedTest
  @CsvSource({
    "capped, true",
    "dated, true",
    "viewing, true",
    "constrained, true",
    "older, true",
    "strict, true",
    "frugal, true",
    "skipping, false"
  })
  void inClickHousesDialectAProfileMeansWhatItDoesOnTheServer(String user, boolean onStages) {
    String query =
        "SELECT id, tenant, splitByChar(',', tags, 2), toString(toDateTime(id)) FROM open ORDER BY id";
    assertThat(ask(user, Mode.CLICKHOUSE, query))
        .doesNotContain("Code:")
        .isEqualTo(ask(user, OWN_ENGINE, query));
    assertThat(ask(user, Mode.CLICKHOUSE, "EXPLAIN " + query))
        .contains(onStages ? "Stage 0" : "Falls back");
  }

  @ParameterizedTest
  @ValueSource(strings = {"viewing", "constrained", "older"})
  void aUserWhoCannotHaveWeftsSettingsGetsTheSameRows(String user) {
    String join =
        "SELECT a.tenant, count(*) AS n, min(b.at) AS first FROM open a LEFT JOIN (SELECT * FROM bills WHERE id IN (1, 2, 3) AND at >= '2024-01-01 00:00:00') b ON a.id = b.id GROUP BY a.tenant ORDER BY n, 1 SETTINGS mpp_fallback = 0";
    assertThat(ask(user, STANDARD, join))
        .isEqualTo("0\t6\t2024-06-01 00:00:00\n1\t6\t2024-06-01 00:00:00\n");
    assertThat(ask(user, Mode.CLICKHOUSE, join))
        .isEqualTo("0\t6\t1970-01-01 00:00:00\n1\t6\t1970-01-01 00:00:00\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rationed", "locked"})
  void aCapOnResultsHoldsForTheResultAndNotForScans(String user) {
    for (Mode mode : Mode.values()) {
      assertThat(ask(user, mode, "SELECT count(*) FROM open")).as("%s", mode).isEqualTo("12\n");
      // Grouped, so that all shards have ended, since a distributed query that is cut short aborts
      // a test server.
      assertThat(ask(user, mode, "SELECT id FROM open GROUP BY id"))
          .as("%s", mode)
          .contains("(TOO_MANY_ROWS_OR_BYTES)");
    }
    String windowed =
        "SELECT max(place) FROM (SELECT row_number() OVER (ORDER BY id) AS place FROM open, (SELECT 1 UNION ALL SELECT 2) twice)";
    assertThat(ask(user, Mode.CLICKHOUSE, windowed)).isEqualTo("24\n");
    assertThat(ask(user, STANDARD, windowed)).isEqualTo("24\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT count(DISTINCT tenant), sum(id) + 1 FROM open | Stage 0",
        "SELECT a.id, toString(b.id) FROM open a GLOBAL JOIN bills b ON a.id = b.id WHERE a.id = 3 | Stage 0",
        "SELECT count() FROM open a GLOBAL JOIN bills AS b FINAL ON a.id = b.id | Falls back",
        "SELECT tenant + 1 AS id FROM open GLOBAL JOIN (SELECT 2 AS id) two USING (id) | Falls back"
      })
  void theOldAnalyzersNamesAndMeaningsHold(String query, String plan) {
    String named = query + " FORMAT TSVWithNamesAndTypes";
    assertThat(ask("older", Mode.CLICKHOUSE, named))
        .doesNotContain("Code:")
        .isEqualTo(ask("older", OWN_ENGINE, named));
    assertThat(ask("older", Mode.CLICKHOUSE, "EXPLAIN " + query)).startsWith(plan);
  }

  @Test
  void aCapThatCutsAndCannotBeLiftedNeverCutsAScan() {
    assertThat(ask("cutting", Mode.CLICKHOUSE, "SELECT uniqExact(id) FROM open")).isEqualTo("12\n");
    assertThat(ask("cutting", STANDARD, "SELECT count(DISTINCT id) FROM open"))
        .contains("result_overflow_mode", "(NOT_IMPLEMENTED)");
  }

  @Test
  void aReadOnlyUserNeitherWritesNorRaisesALimit() {
    for (Mode mode : Mode.values()) {
      assertThat(ask("locked", mode, "INSERT INTO open (id) VALUES (99)"))
          .as("%s", mode)
          .contains("(READONLY)");
      assertThat(ask("locked", mode, "SELECT count(*) FROM open SETTINGS max_execution_time = 0"))
          .as("%s", mode)
          .contains("(READONLY)");
    }
  }

  @Test
  void aQueryOverridesItsUsersProfile() {
    assertThat(
            ask(
                "capped",
                Mode.CLICKHOUSE,
                "SELECT id FROM open ORDER BY id SETTINGS limit = 3, mpp_fallback = 0"))
        .isEqualTo("0\n1\n2\n");
  }
}
