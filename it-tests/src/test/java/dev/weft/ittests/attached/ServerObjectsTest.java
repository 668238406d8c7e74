package dev.weft.ittests.attached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Attached;
import dev.weft.ittests.TestServers;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Queries that call the servers' dictionaries, SQL functions and parameterized views. The server
 * beside the node gives the expected answers.
 */
class ServerObjectsTest {
  @BeforeAll
  static void createObjects() {
    TestServers servers = Attached.get().servers();
    servers.runOnAll(
        "CREATE DATABASE objects",
        "CREATE TABLE objects.visits_local (id UInt64, land UInt64, spent Nullable(Int32)) ENGINE = MergeTree ORDER BY id",
        "CREATE TABLE objects.visits AS objects.visits_local ENGINE = Distributed(shards, objects, visits_local, id)",
        "CREATE DICTIONARY objects.lands (id UInt64, name String DEFAULT '?', tags Array(String)) PRIMARY KEY id SOURCE(CLICKHOUSE(QUERY 'SELECT number AS id, repeat(\\'x\\', number) AS name, [toString(number)] AS tags FROM numbers(3)')) LAYOUT(HASHED()) LIFETIME(0)",
        "CREATE FUNCTION objects_taxed AS (amount, rate) -> amount * (100 + rate) / 100",
        "CREATE FUNCTION objects_host AS () -> hostName()",
        "CREATE VIEW objects.named AS SELECT id, dictGet('objects.lands', 'name', land) AS name FROM objects.visits",
        "CREATE VIEW objects.from_lands AS SELECT id, spent + {extra:UInt8}, {note:String} AS note FROM objects.visits WHERE land IN {lands:Array(UInt64)}");
    servers.run(
        0,
        "INSERT INTO objects.visits SELECT number, number % 5, nullIf(number * 3, 6) FROM numbers(30)");
  }

  private static String ask(String sql, String... settings) {
    Map<String, String> all =
        new HashMap<>(Map.of("database", "objects", "default_format", "TSVWithNamesAndTypes"));
    Stream.of(settings)
        .map(setting -> setting.split("="))
        .forEach(pair -> all.put(pair[0], pair[1]));
    return Attached.get().weft().http(1, all, sql).body();
  }

  private static String onStages(String sql, String dialect) {
    return ask(sql, "use_mpp_engine=1", "mpp_fallback=0", "sql_dialect=" + dialect);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, dictGet('objects.lands', 'name', land), dictHas('objects.lands', land) FROM visits ORDER BY id",
        "SELECT dictGet(objects.lands, ('name', 'tags'), land) AS found, sum(spent) FROM visits GROUP BY land ORDER BY land",
        "SELECT count() FROM visits WHERE dictGetOrNull('objects.lands', 'name', land) IS NULL",
        "SELECT dictGetOrDefault('objects.lands', 'name', a.land + b.land, 'far') AS name, count() FROM visits AS a GLOBAL JOIN visits AS b ON a.land = b.id GROUP BY name ORDER BY name",
        "SELECT dictGet('objects.lands', 'name', 2), dictGet('objects.lands', 'tags', 1)",
        "SELECT name, count() FROM named GROUP BY name ORDER BY name",
        "SELECT land, objects_taxed(sum(spent), 20), max(objects_taxed(id, land)) FROM visits GROUP BY land ORDER BY land",
        "SELECT * FROM from_lands(extra = 2, note = 'it''s', lands = [1, 2]) ORDER BY id",
        "SELECT from_lands.note, count() FROM objects.from_lands(extra = 1 + 1, note = 'x', lands = [4]) GROUP BY ALL"
      })
  void theStagesGiveTheServersAnswer(String query) {
    assertThat(onStages(query, "clickhouse"))
        .doesNotContain("Code:")
        .isEqualTo(ask(query, "use_mpp_engine=0"));
  }

  @Test
  void standardSqlReadsDictionariesInScansAndAboveThem() {
    String query =
        "SELECT upper(dictGet('objects.lands', 'name', land)) AS name, coalesce(dictGet('objects.lands', 'name', max(id) - 25), '') AS last FROM visits WHERE dictHas('objects.lands', land) GROUP BY land ORDER BY land";
    assertThat(onStages(query, "standard"))
        .doesNotContain("Code:")
        .isEqualTo(ask(query, "use_mpp_engine=0"));
  }

  @Test
  void aDictionaryIsLookedUpInTheSessionsDatabase() {
    assertThat(onStages("SELECT countIf(dictHas('lands', land)) FROM visits", "clickhouse"))
        .endsWith("\n18\n");
  }

  @Test
  void anSqlFunctionHidesNoCallThatTheStagesRefuse() {
    assertThat(onStages("SELECT objects_host(), id FROM visits", "clickhouse"))
        .contains("hostName", "NOT_IMPLEMENTED");
  }

  @ParameterizedTest
  @CsvSource({
    "max_rows_to_read, 20, 30, TOO_MANY_ROWS",
    "max_bytes_to_read, 160, 240, TOO_MANY_BYTES"
  })
  void aCapOnReadingCountsAllShards(String cap, int enoughForEach, int enough, String error) {
    String query = "SELECT sum(land) FROM visits SETTINGS " + cap + " = ";
    assertThat(onStages(query + enoughForEach, "clickhouse")).contains(error);
    assertThat(onStages(query + enough, "clickhouse")).endsWith("\n60\n");
  }
}
