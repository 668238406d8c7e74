package dev.weft.ittests.dialects;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A query that gets no plan goes to ClickHouse's own engine, visibly, and only where that keeps its
 * meaning.
 */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class FallbackTest {
  /** Its value is the same everywhere, but in general only a server knows it. */
  private static final String OF_SERVER = "getSetting('join_use_nulls')";

  private static final String QUERY = "SELECT sum(n), " + OF_SERVER + " FROM bells";

  private static Client client;

  @Parameter boolean attached;

  @BeforeParameterizedClassInvocation
  static void createTables(boolean attached) {
    client = Client.on(attached, "falling");
    client.run(
        "CREATE TABLE bells (n Int32) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'hash(n)'",
        "INSERT INTO bells VALUES (1), (2), (4)");
  }

  @Test
  void explainSaysThatAndWhy() {
    assertThat(client.ask("EXPLAIN " + QUERY))
        .contains("Falls back", "getSetting")
        .doesNotContain("Stage");
    assertThat(client.ask("EXPLAIN SELECT sum(n) FROM bells"))
        .contains("Stage 0")
        .doesNotContain("Falls back");
  }

  @Test
  void theListOfQueriesHasTheEngineAndTheReason() {
    assertThat(client.ask(QUERY, "query_id", "fell")).isEqualTo("7\tfalse\n");
    assertThat(client.ask("SELECT sum(n) FROM bells", "query_id", "stood")).isEqualTo("7\n");
    assertThat(
            client.ask(
                "SELECT query_id, engine, fallback_reason LIKE '%getSetting%', empty(fallback_reason) FROM system.weft_queries WHERE query_id IN ('fell', 'stood') ORDER BY 1"))
        .isEqualTo("fell\tclickhouse\t1\t0\nstood\tweft\t0\t1\n");
  }

  @Test
  void theSettingMakesItAnErrorFromAnyPlace() {
    Client strict = client.inNewSession();
    strict.run("SET mpp_fallback = 0");
    assertThat(
            List.of(
                client.onStages(QUERY),
                client.ask(QUERY + " SETTINGS mpp_fallback = 0"),
                strict.ask(QUERY),
                strict.ask("EXPLAIN " + QUERY)))
        .allSatisfy(reply -> assertThat(reply).contains("getSetting", "(NOT_IMPLEMENTED)"));
    assertThat(strict.ask(QUERY + " SETTINGS mpp_fallback = 1")).isEqualTo("7\tfalse\n");
  }

  @Test
  void theOtherDialectsNeverFallBack() {
    for (String dialect : List.of("standard", "mysql")) {
      assertThat(client.ask(QUERY, "sql_dialect", dialect)).contains("DB::Exception", "getSetting");
    }
  }

  @Test
  void aStandardViewIsNeverGivenToClickHouse() {
    assertThat(
            client.ask(
                "CREATE VIEW silent AS SELECT max(n) AS top FROM bells WHERE n < 0",
                "sql_dialect",
                "standard"))
        .isEmpty();
    assertThat(client.ask("SELECT top FROM silent")).isEqualTo("\\N\n");
    for (String from :
        List.of(
            "silent",
            "(SELECT * FROM falling.silent)",
            "bells WHERE n IN (SELECT top FROM silent)",
            "bells WHERE n IN silent")) {
      assertThat(client.ask("SELECT " + OF_SERVER + " FROM " + from))
          .as(from)
          .contains("(NOT_IMPLEMENTED)");
    }
  }

  @Test
  void theQueryOfAnInsertFallsBackToo() {
    client.run(
        "CREATE TABLE rung (n Int32) ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'hash(n)'");
    String insert = "INSERT INTO rung SELECT n + " + OF_SERVER + " FROM bells";
    assertThat(client.onStages(insert)).contains("(NOT_IMPLEMENTED)");
    assertThat(client.onStages("INSERT INTO rung SELECT max(n) + 10 FROM bells WHERE n < 0"))
        .isEmpty();
    client.run(insert);
    assertThat(client.onStages("SELECT n FROM rung ORDER BY n")).isEqualTo("1\n2\n4\n10\n");
  }

  @Test
  void soDoesThatOfANewTable() {
    String create =
        "CREATE TABLE %s ENGINE = MergeTree ORDER BY n SETTINGS distribution = 'hash(n)' AS SELECT n, %s AS odd FROM bells";
    assertThat(client.onStages(create.formatted("refused", "n + " + OF_SERVER)))
        .contains("(NOT_IMPLEMENTED)");
    assertThat(client.ask("EXISTS TABLE refused")).isEqualTo("0\n");
    client.run(create.formatted("fallen", "n % 2 != " + OF_SERVER));
    assertThat(client.onStages(create.formatted("staged", "n % 2 != 0"))).isEmpty();
    for (String table : List.of("fallen", "staged")) {
      assertThat(client.onStages("SELECT n, odd, toTypeName(odd) FROM " + table + " ORDER BY n"))
          .isEqualTo("1\t1\tUInt8\n2\t0\tUInt8\n4\t0\tUInt8\n");
    }
  }
}
