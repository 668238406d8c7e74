package dev.weft.ittests.insert;

import static dev.weft.ittests.insert.InProcessNode.CLICKHOUSE;
import static dev.weft.ittests.insert.InProcessNode.MYSQL;
import static dev.weft.ittests.insert.InProcessNode.STRICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.ittests.SavedFiles;
import dev.weft.plan.settings.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an INSERT makes of its input. ClickHouse reads the buckets back. */
class InsertReadingTest {
  private static InProcessNode node;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    node = new InProcessNode(folder);
  }

  @AfterAll
  static void stop() throws Exception {
    node.close();
  }

  @Test
  void readsMySqlLiteralsAndExpressions() {
    node.table("a Int64, s Nullable(String) DEFAULT 'x', d Decimal(5, 2), day Date, b Bool");
    node.insert(
        MYSQL,
        """
        VALUES (-1, "it's", 1.005, DATE '2024-02-29', TRUE), (0x10, x'4142', -1.005, 20240101, FALSE),
          (1 + 1, DEFAULT, 1.005 * 1, toDate('2020-01-01') + 1, 1 < 2), (+7.5, NULL, '3', '2024/1/2', 0);
        """);
    assertThat(node.rows("*"))
        .containsExactly(
            "-1\tit's\t1.01\t2024-02-29\ttrue",
            "16\tAB\t-1.01\t2024-01-01\tfalse",
            "2\tx\t1.01\t2020-01-02\ttrue",
            "8\t\\N\t3\t2024-01-02\tfalse");
    refused(
        MYSQL,
        "(a) VALUES (1), (9223372036854775807 + 1)",
        "row 2, column a",
        "9223372036854775808");
    refused(MYSQL, "(a) VALUES (1), (1, 2)", "row 2", "2 values for 1 columns");
    refused(MYSQL, "(a) VALUES (1), (2", "row 2", "the statement ends");
    refused(MYSQL, "(a) VALUES (NULL)", "row 1, column a", "NULL");
    refused(MYSQL, "(s) VALUES (file('absent'))", "file is not allowed");
    refused(CLICKHOUSE, "(a) VALUES ((SELECT 1))", "subquery is not allowed");
    refused(MYSQL, "(dai) VALUES (1)", "did you mean day");
  }

  @Test
  void readsCompositesAndGivesEachRowItsOwnRandomValue() {
    node.table("a Array(Decimal(3, 1)), m Map(String, UInt8), p Tuple(Int8, String), u UUID");
    node.insert(
        STRICT,
        "VALUES ([1.25], {'k': 1}, (1, 'a'), generateUUIDv4()), ('[2]', map('l', 2), tuple(2, 'b'), generateUUIDv4())");
    assertThat(node.rows("a, m, p"))
        .containsExactly("[1.3]\t{'k':1}\t(1,'a')", "[2]\t{'l':2}\t(2,'b')");
    assertThat(node.rows("uniqExact(u)")).containsExactly("2");
    refused(STRICT, "(m) VALUES ({'k': 300})", "row 1, column m", "300");
  }

  @Test
  void cutsDigitsOffAndFillsGapsUnderClickHousesEngine() {
    node.table("a UInt8, d Decimal(5, 2), s String DEFAULT 'x'");
    node.insert(CLICKHOUSE, "VALUES (3.7, 1.999, NULL), (1 + 1, DEFAULT, nullIf('y', 'y'))");
    node.insert(CLICKHOUSE, "FORMAT CSV\n4,1.999,\n5,\\N,y\n");
    node.insert(CLICKHOUSE, "FORMAT JSONEachRow {\"a\":true}");
    assertThat(node.rows("*"))
        .containsExactly("1\t0\tx", "2\t0\tx", "3\t1.99\tx", "4\t1.99\tx", "5\t0\ty");
    refused(CLICKHOUSE, "(a) VALUES (1), (2), ('z'), (4)", "row 3, column a");
    refused(CLICKHOUSE, "(a) FORMAT CSV\n1\n2\nz\n", "row 3");
    refused(CLICKHOUSE, "FORMAT JSONEachRow {\"a\":1,\"d\":1}\n{\"a\":1,\"dd\":1}", "row 2", "dd");
  }

  @TestFactory
  Stream<DynamicTest> readsWhatClickHouseWrites() {
    String columns =
        "i Int128, d Decimal(20, 4), f Float32, s String, x FixedString(3), day Date32, t DateTime64(3, 'Asia/Tokyo'), u UUID, v4 IPv4, v6 IPv6,"
            + " e Enum8('a' = 1, 'b' = 2), n Nullable(Int32), l LowCardinality(String), a Array(Nullable(Int16)), m Map(String, Date), p Tuple(q Int8, r String)";
    String row =
        "(-170141183460469231731687303715884105728, -12.3456, 0.1, 'a,\"b\\t\\\\c''', 'ab', '1901-02-03', '2024-01-02 03:04:05.678',"
            + " '01234567-89ab-cdef-0011-223344556677', '1.2.3.4', '2001:db8::1', 'b', NULL, 'low', [1, NULL], {'k''': '2020-01-01'}, (1, 'r'))";
    String source =
        "SELECT * FROM format(Values, %s, %s)"
            .formatted(SqlText.string(columns), SqlText.string(row));
    node.table(columns);
    return Stream.of(
            "CSV",
            "CSVWithNames",
            "TSV",
            "TSVWithNamesAndTypes",
            "JSONEachRow",
            "JSON",
            "JSONCompactEachRow",
            "Values",
            "Native",
            "RowBinary")
        .flatMap(
            format ->
                Stream.of(STRICT, CLICKHOUSE)
                    .map(
                        settings ->
                            DynamicTest.dynamicTest(
                                format + " " + settings.changed(),
                                () -> {
                                  node.define("TRUNCATE TABLE t");
                                  load(settings, format, source);
                                  assertThat(node.rows("*")).isEqualTo(node.query(source));
                                })));
  }

  @TestFactory
  Stream<DynamicTest> checksValuesInEveryFormat() {
    node.table("a UInt8, d Decimal(5, 2), r Array(UInt8)");
    return Stream.of(
            "CSV",
            "TSV",
            "JSONEachRow",
            "JSONCompact",
            "TSKV",
            "Values",
            "Native",
            "Parquet",
            "Arrow",
            "ORC")
        .map(
            format ->
                DynamicTest.dynamicTest(
                    format,
                    () -> {
                      node.define("TRUNCATE TABLE t");
                      String source =
                          "SELECT toInt32(%s) AS a, toDecimal64('1.995', 3) AS d, [toInt32(%s)] AS r FROM numbers(3)";
                      for (Settings settings : List.of(STRICT, CLICKHOUSE)) {
                        assertThatThrownBy(
                                () -> load(settings, format, source.formatted("number * 300", 1)))
                            .hasMessageContainingAll("row 2, column a", "300");
                        assertThatThrownBy(
                                () -> load(settings, format, source.formatted(1, "number * 200")))
                            .hasMessageContainingAll("row 3, column r", "400");
                      }
                      load(STRICT, format, source.formatted(1, 1));
                      assertThat(node.rows("count(), sum(d)")).containsExactly("3\t6");
                    }));
  }

  @Test
  void readsFilesAsPeopleSaveThemOrSaysWhyNot() {
    node.table("id Int32, name String, day Date, note String DEFAULT 'none'");
    node.insert(STRICT, "FORMAT CSVWithNames\n\uFEFFName,ID,Day\r\na,1,2024-01-02\r\n\r\n");
    node.insert(STRICT, "FORMAT CSV\nid,name,day\n2,,2024.01.03\n");
    node.insert(STRICT, "FORMAT TSV\n3\tc\t2024-01-04\tn\r\n");
    node.insert(STRICT, "FORMAT JSONEachRow {\"id\":4,\"name\":\"d\",\"day\":\"2024-01-05\"}");
    assertThat(node.rows("*"))
        .containsExactly(
            "1\ta\t2024-01-02\tnone",
            "2\t\t2024-01-03\tnone",
            "3\tc\t2024-01-04\tn",
            "4\td\t2024-01-05\tnone");
    refused(STRICT, "FORMAT CSVWithNames\nid,name\n1,a\n", "no column day");
    refused(STRICT, "FORMAT CSV\n1,a,01/02/2024,n\n", "row 1, column day", "YYYY-MM-DD");
    refused(STRICT, "FORMAT CSV\n1,a,2023-02-30,n\n", "no such date");
    refused(STRICT, "FORMAT CSV\n1,a,1950-01-01,n\n", "out of range");
    refused(STRICT, "FORMAT CSV\n1.234,a,2024-01-01,n\n", "fraction");
    refused(STRICT, "FORMAT JSONEachRow {\"id\":1,\"nmae\":\"a\"}", "nmae");
    refused(STRICT, "FORMAT JSONEachRow {\"id\":1,\"name\":\"a\"}", "row 1, column day", "missing");
    refused(
        STRICT,
        "FORMAT JSONEachRow {\"id\":1,\"name\":\"a\",\"day\":\"2024-01-01\",\"note\":null}",
        "column note",
        "NULL");
    refused(STRICT, "FORMAT Nonsense 1", "Nonsense");
  }

  @Test
  void refusesWhatAColumnCannotHoldUnderBothEngines() {
    node.table("n UInt8, day Date, at DateTime, twice UInt8 DEFAULT n * 2");
    for (Settings settings : List.of(STRICT, CLICKHOUSE, MYSQL.with("use_mpp_engine", "0"))) {
      refused(settings, "(n) VALUES (1), (300)", "row 2, column n", "out of range");
      refused(settings, "(n) VALUES (1 + 1), (1 + 1), (200 + 100)", "row 3, column n", "300");
      refused(settings, "(n) VALUES (1 + 1), (intDiv(1, 0)), (1 + 2)", "row 2, column n");
      refused(settings, "(n) VALUES (200)", "row 1, column twice", "400");
      refused(settings, "(day) VALUES ('2023-02-30')", "row 1, column day", "no such date");
      refused(settings, "(at) VALUES ('3/4/2024 10:00')", "column at", "ambiguous");
      refused(settings, "(at) FORMAT CSV\n3/4/2024 10:00\n", "row 1, column at", "ambiguous");
      refused(settings, "(day) FORMAT JSONEachRow {\"day\":\"2023-02-30\"}", "no such date");
      refused(settings, "(n, day) FORMAT TSV\n\t2024-01-01\n", "row 1, column n", "missing");
      refused(settings, "(n, day) FORMAT CSV\n1,\n", "row 1, column day", "missing");
      refused(settings, "(n) FORMAT MySQLDump\nINSERT INTO t VALUES (1),(300);", "row 2, column n");
    }
  }

  /** In ClickHouse's reader, each of these gives the time that it names. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-03-04T13:05:06Z",
        "4 Mar 2024 13:05:06",
        "04 MAR 2024",
        "Mon, 04 Mar 2024 13:05:06 GMT",
        "March 4, 2024 1:05 PM",
        "2024/3/4 12:05:06 AM",
        "3/4/2024 13:05",
        "1709557506123"
      })
  void readsTimesThatHaveOneMeaning(String time) {
    node.table("at DateTime64(3)");
    node.insert(CLICKHOUSE.with("date_time_input_format", "best_effort_us"), "FORMAT TSV\n" + time);
    assertThat(node.rows("at"))
        .isEqualTo(node.query("SELECT parseDateTime64BestEffortUS(" + SqlText.string(time) + ")"));
  }

  @TestFactory
  Stream<DynamicTest> everyWayToSaveAFileGivesItsRows() {
    node.table("id Int32, name String");
    return SavedFiles.all()
        .map(
            file ->
                DynamicTest.dynamicTest(
                    file.toString(),
                    () -> {
                      for (Settings settings : List.of(STRICT, CLICKHOUSE)) {
                        node.define("TRUNCATE TABLE t");
                        node.insert(settings, "FORMAT " + file.format() + "\n" + file.text());
                        assertThat(node.rows("*")).isEqualTo(SavedFiles.ROWS);
                      }
                    }));
  }

  @Test
  void refusesDelimitedTextThatWouldBeMisread() {
    node.table("id Int32, name String");
    for (Settings settings : List.of(STRICT, CLICKHOUSE)) {
      refused(settings, "FORMAT TSV\n1\ta\n2\t\"O\"\"Neil\"\n", "row 2, column name", "CSV");
      refused(
          settings, "FORMAT CSVWithNames\nid,name,remarks\n", "input_format_skip_unknown_fields");
      refused(settings, "FORMAT CSVWithNames\n1,a\nid,name\n2,b\n", "a column '1'", "header");
      refused(settings, "FORMAT CSVWithNames\n", "empty");
      refused(settings, "FORMAT CSV\n1,a\n2,\"b\n3,c\n", "Row 2", "never closed");
      refused(settings, "FORMAT CSV\n1,a\n\n2\n", "(at row 2). The line has too few values");
      refused(settings, "FORMAT CSV\n1,a,,b\n", "(at row 1). The line has too many values");
      refused(settings, "FORMAT TSV\n1\ta\tb\n", "(at row 1). The line has too many values");
    }
    assertThatThrownBy(() -> node.insert(STRICT, "FORMAT JSONEachRow {\"id\":1,\"x\":1}"))
        .hasMessageEndingWith("(at row 1)");

    node.insert(STRICT, "FORMAT TSV\n1\t\"a\"\n2\t\"\"\n3\t\"a\" \"\" \"b\"\n");
    node.insert(STRICT.with("format_csv_allow_double_quotes", "0"), "FORMAT TSV\n4\t\"a\"\"b\"\n");
    node.insert(STRICT, "FORMAT CSV\n5\t\"O\"\"Neil\"\n");
    node.insert(
        STRICT.with("input_format_tsv_skip_first_lines", "1"), "FORMAT TSV\nReport\r6\tf\r");
    node.insert(STRICT, "FORMAT CSV\n7,\"a\r\r,\rb\"\n8,5\" nail\n");
    node.insert(
        STRICT.with("input_format_skip_unknown_fields", "1"),
        "FORMAT CSVWithNames\nmore;NAME;id\n1,5;i;9\n");
    assertThat(node.rows("id, replaceAll(name, '\\r', '+')"))
        .containsExactly(
            "1\t\"a\"",
            "2\t\"\"",
            "3\t\"a\" \"\" \"b\"",
            "4\t\"a\"\"b\"",
            "5\tO\"Neil",
            "6\tf",
            "7\ta++,+b",
            "8\t5\" nail",
            "9\ti");
  }

  @Test
  void losesNoRowOfEmptyStrings() {
    node.table("a String, b String");
    node.insert(CLICKHOUSE, "FORMAT CSV\n\"\",\"\"\n,\n\n");
    assertThat(node.rows("count()")).containsExactly("1");
    String skipping = "input_format_tsv_skip_trailing_empty_lines";
    String rows = "FORMAT TSV\na\tx\n\t\n\n";
    refused(CLICKHOUSE, rows, "Row 2 is blank", skipping);
    node.insert(CLICKHOUSE.with(skipping, "0"), rows);
    assertThat(node.rows("count()")).containsExactly("3");
    node.insert(CLICKHOUSE.with(skipping, "1"), rows);
    assertThat(node.rows("count()")).containsExactly("4");
  }

  @Test
  void refusesGroupedDigitsAndARowOfTotals() {
    node.table("name String, n Int32, price Float64, note String");
    refused(CLICKHOUSE, "FORMAT CSV\na,3.000,1,\n", "column n", "'3.000' is ambiguous");
    String semicolons = "FORMAT CSV\na;1;1.234;\n";
    refused(CLICKHOUSE, semicolons, "column price", "ambiguous", "format_csv_delimiter");
    String totals = "FORMAT CSVWithNames\nname,n,price,note\na,1,1,\nb,2,1,\nTotal,3,2,";
    refused(CLICKHOUSE, totals, "row of totals");
    node.insert(CLICKHOUSE.with("format_csv_delimiter", ";"), semicolons);
    node.insert(CLICKHOUSE, semicolons + "b;2.0;0.125;\n");
    node.insert(CLICKHOUSE, totals + "an oil company");
    node.insert(CLICKHOUSE, totals.replace("Total", "Totally"));
    assertThat(node.rows("count()")).containsExactly("9");
  }

  @Test
  void readsTimesInTheSessionsZone() {
    node.table("at DateTime, fine DateTime64(3), oslo DateTime('Europe/Oslo')");
    Settings tokyo = CLICKHOUSE.with("session_timezone", "Asia/Tokyo");
    node.insert(tokyo, "FORMAT CSV\n1970-01-02 09:00:00,1970/1/2 9:00,1970-01-02 01:00:00\n");
    node.insert(tokyo, "VALUES ('1970-01-02 09:00:00', '1970-01-02 09:00:00', 86400)");
    assertThat(node.rows("toUInt32(at), toUInt32(fine), toUInt32(oslo)"))
        .containsExactly("86400\t86400\t86400", "86400\t86400\t86400");
  }

  @Test
  void anEmptyNumberIsNullOrTheDefault() {
    node.table("id Int32, n Nullable(Int32), d Int32 DEFAULT 7");
    node.insert(CLICKHOUSE, "FORMAT TSV\n1\t\t\n");
    node.insert(STRICT, "FORMAT CSV\n2,\"\",\n");
    assertThat(node.rows("*")).containsExactly("1\t\\N\t7", "2\t\\N\t7");
  }

  /** The padding falls on every boundary of the reader's buffers. */
  @Test
  void streamsALongFileWithPadding() {
    node.table("id Int32, name String");
    Random random = new Random(16);
    List<String> endings = List.of("\n", "\r\n", "\r", ",\n", ",,\r\n,\r\n", "\n \n\n");
    StringBuilder text = new StringBuilder("FORMAT CSV\n");
    for (int id = 1; id <= 200_000; id++) {
      text.append(id).append(id % 2 == 0 ? ",\"\"\",\n\"" : ",abc");
      text.append(endings.get(random.nextInt(endings.size())));
    }
    node.insert(CLICKHOUSE, text.toString());
    assertThat(node.rows("count(), sum(id), sum(length(name)), uniqExact(name)"))
        .containsExactly("200000\t20000100000\t600000\t2");
  }

  @Test
  void computesDefaultsAndTestsConstraints() {
    node.table(
        "a Int32, raw String EPHEMERAL, twice Int64 ALIAS a * 2, b UInt8 DEFAULT twice + 1, m String MATERIALIZED concat(upper(raw), toString(b)),"
            + " day Date, CONSTRAINT small CHECK b < 100");
    node.insert(STRICT, "(a, raw, b) VALUES (1, 'x', DEFAULT), (2, 'y', 9)");
    node.insert(CLICKHOUSE, "(a) VALUES (3)");
    assertThat(node.rows("a, b, m, day"))
        .containsExactly("1\t3\tX3\t1970-01-01", "2\t9\tY9\t1970-01-01", "3\t7\t7\t1970-01-01");
    refused(STRICT, "(a) VALUES (1), (60)", "row 2", "small", "b = 121");
    refused(STRICT, "(a) VALUES (1), (128)", "row 2, column b", "257");
    refused(STRICT, "(m) VALUES ('x')", "MATERIALIZED");
  }

  @Test
  void insertsOpaqueTypes() {
    node.table(
        "j JSON, v Variant(String, UInt8), s AggregateFunction(sum, UInt64), k Int64 MATERIALIZED j.k");
    node.insert(STRICT, "(j, v) VALUES ('{\"k\":1}', 'text'), ('{\"k\":2}', NULL)");
    node.insert(STRICT, "(j, v) FORMAT JSONEachRow {\"j\":{\"k\":3},\"v\":4}");
    load(
        CLICKHOUSE,
        "Native",
        "SELECT CAST('{\"k\":5}' AS JSON) AS j, CAST('w' AS Variant(String, UInt8)) AS v, sumState(number) AS s FROM numbers(4)");
    assertThat(node.rows("k, variantType(v), finalizeAggregation(s)"))
        .containsExactly("1\tString\t0", "2\tNone\t0", "3\tUInt8\t0", "5\tString\t6");
  }

  private static void load(Settings settings, String format, String query) {
    node.start(
            settings,
            "FORMAT " + format + "\n",
            new ByteArrayInputStream(node.bytes(query, format)))
        .run();
  }

  private static void refused(Settings settings, String sql, String... words) {
    List<String> before = node.rows("count()");
    assertThatThrownBy(() -> node.insert(settings, sql))
        .isInstanceOf(WeftException.class)
        .hasMessageContainingAll(words);
    assertThat(node.rows("count()")).isEqualTo(before);
  }
}
