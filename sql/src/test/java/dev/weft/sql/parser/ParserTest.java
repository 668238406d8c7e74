package dev.weft.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.sql.Dialect;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Assignment;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.OnDuplicate;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.nio.ByteBuffer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParserTest {
  private static Statement parse(String sql) {
    return Parser.statement(sql, Dialect.MYSQL);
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
    Statement.Select select = (Statement.Select) parse(query + clauses);
    assertThat(select.sql()).isEqualTo(query);
    assertThat(select.clauses().settings()).isEqualTo(Map.of("a", "1", "b", "x"));
    assertThat(select.clauses().format()).isEqualTo("JSON");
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
    Statement.Reading select = Parser.reading(sql, Dialect.MYSQL);
    assertThat(select.sql()).isEqualTo(sql);
    assertThat(select.clauses().format()).isNull();
    assertThat(select.clauses().settings()).isEmpty();
  }

  @Test
  void splitsAtSemicolonsOutsideQuotesCommentsAndData() {
    assertThat(Scripts.split("SELECT ';';; /* ; */ USE a; -- end", Dialect.MYSQL))
        .containsExactly("SELECT ';'", " /* ; */ USE a");
    assertThat(
            Scripts.split(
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
    assertThat(Scripts.split("USE d;" + insert, Dialect.CLICKHOUSE))
        .containsExactly("USE d", insert);
  }

  @Test
  void findsWhereAnInsertsDataBegins() {
    String head = "INSERT INTO d.`t t` (a, n.b) SETTINGS x = 1 FORMAT CSV \r\n";
    InsertHead rows = Parser.insertHead(head + "\n'never closed", Dialect.CLICKHOUSE).orElseThrow();
    assertThat(rows.table().parts()).containsExactly("d", "t t");
    assertThat(rows.columns()).containsExactly("a", "n.b");
    assertThat(rows.clauses().settings()).isEqualTo(Map.of("x", "1"));
    assertThat(rows.source()).isEqualTo(new InsertHead.Source.Format("CSV"));
    assertThat(rows.dataStart()).isEqualTo(head.length());
    InsertHead select =
        Parser.insertHead("INSERT INTO t\n (SELECT 1) SETTINGS x = 2", Dialect.MYSQL).orElseThrow();
    assertThat(((InsertHead.Source.Select) select.source()).select().sql())
        .isEqualTo(" ".repeat(13) + "\n (SELECT 1) ");
    assertThat(select.clauses().settings()).containsEntry("x", "2");
  }

  @Test
  void classifiesTheRest() {
    assertThat(parse("kill query 7"))
        .isEqualTo(new Statement.Kill(new Assignment.Term.Constant("7"), false));
    assertThat(parse("KILL 7"))
        .isEqualTo(new Statement.Kill(new Assignment.Term.Constant("7"), true));
    assertThat(parse("KILL QUERY WHERE query_id = 'q' SYNC"))
        .isEqualTo(new Statement.KillQuery("q"));
    assertThat(((Statement.Show) parse("SHOW TABLES FORMAT TSV")).clauses().format())
        .isEqualTo("TSV");
    assertThat(parse("/* nothing */")).isEqualTo(new Statement.Empty());
    assertThat(((Statement.Opaque) parse("SYSTEM SHUTDOWN")).refusal())
        .hasMessageContaining("SYSTEM SHUTDOWN is not supported");
    assertThat(((Statement.Opaque) parse("SELECT 1; SELECT 2")).refusal())
        .hasMessageContaining("column 11");
  }

  @Test
  void refusesLongAndMalformedText() {
    assertThatThrownBy(() -> Scripts.decode(ByteBuffer.allocate(Scripts.LONGEST_SQL + 1)))
        .hasMessageContaining("16 MiB");
    assertThatThrownBy(() -> Scripts.decode(ByteBuffer.wrap(new byte[] {-1})))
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
    SELECT 1 SETTINGS a = 1, use_mpp_engine = 0, b = ','             | SELECT 1 SETTINGS a = 1, b = ','
    SELECT a, use_mpp_engine = 0 SETTINGS max_execution_time = 1     | SELECT a, use_mpp_engine = 0 SETTINGS max_execution_time = 1
    """)
  void blanksOutSomeSettings(String sql, String expected) {
    assertThat(
            TextEdits.withoutSettings(
                sql,
                Parser.statement(sql, Dialect.CLICKHOUSE).clauses(),
                name -> name.contains("mpp") || name.equals("sql_dialect")))
        .hasSameSizeAs(sql)
        .isEqualToNormalizingWhitespace(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT table FROM t GROUP BY table",
        "SELECT a AS from FROM t ORDER BY `from`",
        "SELECT * FROM t WHERE NOT format",
        "SELECT * FROM t AS table",
        "SELECT what is this"
      })
  void findsTheFormatAfterANameThatIsAKeyword(String query) {
    assertThat(Parser.statement(query + " FORMAT JSON", Dialect.CLICKHOUSE).clauses().format())
        .isEqualTo("JSON");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      CLICKHOUSE | $a$ it's $$ $a$              | ' it''s $$ '
      CLICKHOUSE | 1 /* a /* b */ c */ + 1_000  | 1 + 1000
      CLICKHOUSE | "a b".c // d                 | `a b`.c
      CLICKHOUSE | t.1.2 + .5                   | t.1.2 + .5
      MYSQL      | "a" /* /* */ + 1--1          | 'a' + 1- -1
      MYSQL      | 1 /*!50700 + 2 */ /*!99999 + 3 */ | 1 + 2
      """)
  void lexesAsEachSystemDoes(Dialect dialect, String expression, String printed) {
    Query.Select select = (Query.Select) Parser.query("SELECT " + expression, dialect);
    assertThat(SqlPrinter.sql(select.items().getFirst()).replace("\\'", "''")).isEqualTo(printed);
  }

  @Test
  void findsTablesAtAnyDepth() {
    Statement.Definition delete =
        (Statement.Definition)
            parse(
                "DELETE FROM t WHERE a IN (SELECT b FROM d.u JOIN (SELECT 1 FROM v) w ON EXISTS (SELECT 1 FROM x))");
    assertThat(Query.tablesIn(delete.requireWhole()).map(Expression.Name::dotted))
        .containsExactly("d.u", "v", "x");
  }

  @Test
  void givesMySqlsDefinitionsClickHousesForm() {
    Ddl.CreateTable create =
        (Ddl.CreateTable)
            Parser.ddl(
                    "CREATE TABLE t (id INT UNSIGNED, s VARCHAR(9) DEFAULT NULL, PRIMARY KEY (id), KEY k (s)) ENGINE=InnoDB",
                    Dialect.MYSQL)
                .requireWhole();
    assertThat(DdlPrinter.FOR_CLICKHOUSE.print(create.definition()))
        .isEqualTo("(id UInt32, s Nullable(String)) ENGINE = MergeTree ORDER BY `id`");
  }

  @Test
  void refusesDeepNestingByName() {
    assertThatThrownBy(() -> Parser.expression("a" + " + 1".repeat(Node.MOST_NESTING + 1)))
        .hasMessageContaining("nested more than");
  }

  @Test
  void readsValuesARowAtATime() {
    ValuesReader rows =
        new ValuesReader("(1, 'a'), (-2, now()), (3, 'never closed", Dialect.CLICKHOUSE);
    assertThat(rows.row()).map(SqlPrinter::sql).containsExactly("1", "'a'");
    assertThat(rows.row()).map(SqlPrinter::sql).containsExactly("-2", "now()");
    assertThatThrownBy(rows::row).hasMessageContaining("never closed");
  }

  @Test
  void readsWhatAnInsertDoesWithDuplicates() {
    String update = "ON DUPLICATE KEY UPDATE t.a = VALUES(a), b = b + 1";
    InsertHead select =
        Parser.insertHead(
                "INSERT IGNORE t SELECT a AS x FROM u JOIN v ON duplicate = 1 " + update,
                Dialect.MYSQL)
            .orElseThrow();
    assertThat(select.onDuplicate()).isEqualTo(new OnDuplicate(OnDuplicate.Mode.IGNORE, update));
    assertThat(Parser.update(update, Dialect.MYSQL).assignments())
        .extracting(Ddl.ColumnValue::column)
        .containsExactly("a", "b");

    InsertHead row =
        Parser.insertHead("REPLACE INTO t SET a = 1, b = 'x'", Dialect.MYSQL).orElseThrow();
    assertThat(row.onDuplicate().mode()).isEqualTo(OnDuplicate.Mode.REPLACE);
    assertThat(row.columns()).containsExactly("a", "b");
    assertThat(row.source()).isEqualTo(new InsertHead.Source.Row("(1, 'x')"));

    String rows = " ('ON DUPLICATE KEY UPDATE', CAST(1 AS CHAR)) ";
    assertThat(Parser.updateStart(rows, Dialect.MYSQL)).isEqualTo(rows.length());
    assertThat(Parser.updateStart(rows + "AS n(x, y) " + update, Dialect.MYSQL))
        .isEqualTo(rows.length());
  }
}
