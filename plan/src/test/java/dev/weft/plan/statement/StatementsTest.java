package dev.weft.plan.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.sql.lexer.Dialect;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatementsTest {
  private static Statement parse(String sql) {
    return Statements.parse(sql, Dialect.MYSQL);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SETTINGS a = 1, b = 'x' FORMAT JSON",
        "format JSON settings a = 1, b = 'x';",
        "SETTINGS a = 1 FORMAT JSON SETTINGS b = x"
      })
  void liftsClausesInAnyOrder(String clauses) {
    String query = " /* c */ (SELECT format\nFROM t) ";
    assertThat(parse(query + clauses))
        .isEqualTo(
            new Statement.Query(query, new Clauses(Map.of("a", "1", "b", "x"), "JSON"), true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT format f",
        "SELECT a, format f",
        "SELECT t.format f",
        "SELECT * FROM format f",
        "SELECT a FROM t ORDER BY format DESC",
        "SELECT settings FROM t WHERE settings = 1",
        "SELECT 'x FORMAT JSON'"
      })
  void leavesNamesThatLookLikeClauses(String sql) {
    assertThat(parse(sql)).isEqualTo(new Statement.Query(sql, new Clauses(Map.of(), null), true));
  }

  @Test
  void splitsAtSemicolonsOutsideQuotesCommentsAndData() {
    assertThat(Statements.split("SELECT ';';; /* ; */ USE a; -- end", Dialect.MYSQL))
        .containsExactly("SELECT ';'", " /* ; */ USE a");
    assertThat(
            Statements.split(
                "INSERT INTO format VALUES (1);INSERT INTO t FORMAT CSV a;'b", Dialect.MYSQL))
        .containsExactly("INSERT INTO format VALUES (1)", "INSERT INTO t FORMAT CSV a;'b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "t (`a`, from, with)",
        "d.table",
        "TABLE select SETTINGS a = 1",
        "t /* /* */ ; */",
        "t SELECT upper(s) FROM input('s String')"
      })
  void neverCutsData(String target) {
    String insert = "INSERT INTO " + target + " FORMAT CSV\na;b -- c\n#d;'";
    assertThat(Statements.split("USE d;" + insert, Dialect.CLICKHOUSE))
        .containsExactly("USE d", insert);
  }

  @Test
  void findsWhereAnInsertsDataBegins() {
    String head = "INSERT INTO d.`t t` (a, n.b) SETTINGS x = 1 FORMAT CSV \r\n";
    assertThat(InsertHead.parse(head + "\n'never closed", Dialect.CLICKHOUSE))
        .isEqualTo(
            new InsertHead(
                "d",
                "t t",
                List.of("a", "n.b"),
                Map.of("x", "1"),
                new InsertHead.Source.Format("CSV"),
                head.length()));
    InsertHead select =
        InsertHead.parse("INSERT INTO t\n (SELECT 1) SETTINGS x = 2", Dialect.MYSQL);
    assertThat(select.source())
        .isEqualTo(new InsertHead.Source.Select(" ".repeat(13) + "\n (SELECT 1) "));
    assertThat(select.settings()).containsEntry("x", "2");
  }

  @Test
  void classifiesTheRest() {
    assertThat(parse("kill query 7"))
        .isEqualTo(new Statement.Kill(new Assignment.Term.Constant("7"), false));
    assertThat(parse("KILL 7"))
        .isEqualTo(new Statement.Kill(new Assignment.Term.Constant("7"), true));
    assertThat(parse("KILL QUERY WHERE query_id = 'q' SYNC"))
        .isEqualTo(new Statement.KillQuery("q"));
    assertThat(parse("SHOW TABLES FORMAT TSV"))
        .isEqualTo(new Statement.Show("SHOW TABLES ", new Clauses(Map.of(), "TSV")));
    assertThat(parse("/* nothing */")).isEqualTo(new Statement.Empty());
    assertThat(((Statement.Unknown) parse("SYSTEM FLUSH LOGS")).refusal())
        .hasMessageContaining("found SYSTEM");
    assertThat(((Statement.Unknown) parse("SELECT 1; SELECT 2")).refusal())
        .hasMessageContaining("column 11");
  }

  @Test
  void refusesLongAndMalformedText() {
    assertThatThrownBy(() -> Statements.decode(ByteBuffer.allocate(Statements.LONGEST_SQL + 1)))
        .hasMessageContaining("16 MiB");
    assertThatThrownBy(() -> Statements.decode(ByteBuffer.wrap(new byte[] {-1})))
        .hasMessageContaining("UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
    SELECT 1 SETTINGS use_mpp_engine = 0 FORMAT CSV                  | SELECT 1 FORMAT CSV
    SELECT 1 SETTINGS mpp_pushdown = 'scan', a = -1, sql_dialect = b | SELECT 1 SETTINGS a = -1
    SELECT 1 SETTINGS a = 1, use_mpp_engine = 0, b = ','             | SELECT 1 SETTINGS a = 1 , b = ','
    SELECT a, use_mpp_engine = 0 SETTINGS max_execution_time = 1     | SELECT a, use_mpp_engine = 0 SETTINGS max_execution_time = 1
    """)
  void onlyWeftsOwnSettingsAreKeptFromClickHouse(String sql, String expected) {
    assertThat(OwnSettings.blanked(sql, Dialect.CLICKHOUSE))
        .hasSameSizeAs(sql)
        .isEqualToNormalizingWhitespace(expected);
  }
}
