package dev.weft.ittests.dialects;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * ClickHouse's settings on the stages. {@code ProfilesTest} has those of an attached user's
 * profile.
 */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class ClickHouseSettingsTest {
  private static Client client;

  @Parameter boolean attached;

  @BeforeParameterizedClassInvocation
  static void createTables(boolean attached) {
    client = Client.on(attached, "tuning");
    client.run(
        "CREATE TABLE seats (id Int32, round UInt8, taken Nullable(Int32)) ENGINE = ReplacingMergeTree(round) PARTITION BY round ORDER BY id SETTINGS distribution = 'hash(id)'",
        "INSERT INTO seats SELECT number % 20, intDiv(number, 20), nullIf(number % 3, 0) FROM numbers(30)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      join_use_nulls    | 1          | SELECT count(b.round) FROM seats a GLOBAL LEFT JOIN (SELECT * FROM seats WHERE id = 19) b USING (id)
      final             | 1          | SELECT count() FROM seats
      transform_null_in | 1          | SELECT count() FROM seats WHERE taken GLOBAL IN (SELECT taken FROM seats)
      session_timezone  | Asia/Dubai | SELECT toString(toDateTime(max(id))) FROM seats
      limit             | 4          | SELECT id FROM seats ORDER BY id DESC
      offset            | 27         | SELECT id FROM seats ORDER BY id
      """)
  void oneOfMeaningIsObeyedFromAnyPlace(String name, String value, String query) {
    String expected = client.ask(query, "use_mpp_engine", "0", name, value);
    assertThat(expected).doesNotContain("Exception").isNotEqualTo(client.onStages(query));
    String assignment = name + " = '" + value + "'";
    Client session = client.inNewSession();
    session.run("SET " + assignment);
    assertThat(
            List.of(
                client.onStages(query + " SETTINGS " + assignment),
                client.ask(query, "mpp_fallback", "0", name, value),
                session.onStages(query)))
        .containsOnly(expected);
  }

  /** No shard has as many rows as the cap, and the scans give more. */
  @Test
  void aCapOnTheResultIsForTheWholeQuery() {
    assertThat(client.onStages("SELECT id FROM seats SETTINGS max_result_rows = 25"))
        .contains("(TOO_MANY_ROWS_OR_BYTES)");
    assertThat(client.onStages("SELECT id FROM seats SETTINGS max_result_rows = 30"))
        .hasLineCount(30);
    assertThat(
            client.onStages(
                "SELECT count() FROM seats a JOIN seats b ON a.id = b.id + 19 SETTINGS max_result_rows = 1, mpp_pushdown = 'scan'"))
        .isEqualTo("2\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "extremes = 1",
        "max_rows_to_group_by = 1000",
        "enable_analyzer = 0",
        "join_any_take_last_row = 1",
        "compatibility = '24.3'",
        "max_bytes_to_read = 1000000"
      })
  void oneThatTheStagesCannotObeyLeavesTheSessionUsable(String assignment) {
    String query = "SELECT round, count() FROM seats GROUP BY round ORDER BY round";
    Client session = client.inNewSession();
    session.run("SET " + assignment);
    assertThat(session.ask(query))
        .startsWith("0\t20\n1\t10\n")
        .isEqualTo(session.ask(query, "use_mpp_engine", "0"));
    assertThat(session.ask("SHOW TABLES")).contains("seats");
    session.run("SET " + assignment.replaceFirst("= .*", "= DEFAULT"));
    assertThat(session.onStages(query)).isEqualTo("0\t20\n1\t10\n");
  }

  @Test
  void aRefusedOneChangesNothing() {
    Client session = client.inNewSession();
    for (String assignment :
        List.of(
            "max_block_size = 'many'",
            "no_such_setting = 1",
            "session_timezone = 'Moon/Base'",
            "limit = 'few'")) {
      assertThat(session.ask("SET final = 1, " + assignment))
          .as(assignment)
          .contains("DB::Exception");
      assertThat(session.onStages("SELECT count() FROM seats")).isEqualTo("30\n");
    }
  }
}
