package dev.weft.ittests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.SharedCluster;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Results in the dialect {@code clickhouse} whose form is easily lost. The expected texts are those
 * of a ClickHouse server.
 */
class ClickHouseResultsTest {
  @BeforeAll
  static void createTables() {
    SharedCluster.get().http(0, "CREATE DATABASE results");
    run("CREATE TABLE marks (id UInt8, mark Nullable(Int16)) ENGINE = MergeTree ORDER BY id");
    run("INSERT INTO marks VALUES (1, 5), (2, NULL), (3, 7)");
  }

  private static String run(String sql) {
    return SharedCluster.get()
        .http(0, Map.of("database", "results", "mpp_fallback", "0"), sql)
        .body();
  }

  @Test
  void columnsOfOneNameKeepTheirOwnValues() {
    assertThat(
            run("SELECT id, id FROM marks WHERE id = 1 UNION ALL SELECT 8, 9 FORMAT CSVWithNames")
                .lines())
        .containsExactlyInAnyOrder("\"id\",\"id\"", "1,1", "8,9");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"IN (5, NULL) | 1,2", "IN (5) | 1", "NOT IN (5, NULL) | 3", "NOT IN (5) | 2,3"})
  void transformNullInMakesNullAValue(String test, String ids) {
    assertThat(
            run("SELECT id FROM marks WHERE mark "
                    + test
                    + " ORDER BY id SETTINGS transform_null_in = 1")
                .lines())
        .containsExactly(ids.split(","));
  }

  @Test
  void aPaddedTupleIsNull() {
    run(
        "CREATE TABLE pairs ENGINE = MergeTree ORDER BY id AS SELECT toUInt8(1) AS id, (2, 'x') AS pair");
    assertThat(
            run(
                "SELECT pair FROM marks FULL JOIN pairs USING (id) WHERE id < 3 ORDER BY id SETTINGS join_use_nulls = 1"))
        .isEqualTo("(2,'x')\n\\N\n");
  }

  @Test
  void aStoredTimeKeepsTheServersZoneAboveAJoin() {
    run("CREATE TABLE times (id UInt8, day Date, at DateTime) ENGINE = MergeTree ORDER BY id");
    run("INSERT INTO times VALUES (1, '2024-01-02', '2024-01-02 02:00:00')");
    assertThat(
            run(
                "SELECT at, day < at, toHour(at) FROM times FULL JOIN marks USING (id) WHERE mark = 5 SETTINGS session_timezone = 'America/Lima'"))
        .isEqualTo("2024-01-01 21:00:00\t1\t2\n");
  }

  @Test
  void usingTakesAListWithoutParentheses() {
    assertThat(run("SELECT count() FROM marks AS a JOIN marks AS b USING id, mark"))
        .isEqualTo("2\n");
  }

  @Test
  void aRecursionJoinsItsOwnRows() {
    assertThat(
            run(
                "WITH RECURSIVE chain AS (SELECT id FROM marks WHERE id = 1 UNION ALL SELECT marks.id FROM marks, chain WHERE marks.id = chain.id + 1) SELECT sum(id) FROM chain"))
        .isEqualTo("6\n");
  }

  @Test
  void aSubqueryMayGiveAState() {
    assertThat(
            run(
                "SELECT count() FROM marks WHERE bitmapContains((SELECT groupBitmapState(id) FROM marks WHERE mark > 0), id)"))
        .isEqualTo("2\n");
  }

  @Test
  void aDynamicValueKeepsItsTypeThroughInserts() {
    run("CREATE TABLE loose (id UInt8, value Dynamic) ENGINE = MergeTree ORDER BY id");
    run("CREATE TABLE copied AS loose");
    assertThat(
            run("INSERT INTO loose SELECT 1, toUInt64(4)")
                + run("INSERT INTO loose SELECT 2, '4'")
                + run(
                    "INSERT INTO loose VALUES (3, 4::Int16), (4, NULL), (5, [1, 2]), (6, '2020-01-01')")
                + run("INSERT INTO copied SELECT * FROM loose"))
        .isEmpty();
    assertThat(run("SELECT dynamicType(value) FROM copied ORDER BY id").lines())
        .containsExactly("UInt64", "String", "Int16", "None", "Array(Int64)", "Date");
  }

  @Test
  void aSelectOfNullFillsANullableColumn() {
    run("CREATE TABLE blanks (id UInt8, note Nullable(String)) ENGINE = MergeTree ORDER BY id");
    assertThat(run("INSERT INTO blanks SELECT 1, NULL") + run("SELECT * FROM blanks"))
        .isEqualTo("1\t\\N\n");
  }

  @Test
  void aCapOnReadingCountsAllNodes() {
    run("CREATE TABLE many ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(3000)");
    assertThat(run("SELECT sum(n) FROM many SETTINGS max_rows_to_read = 2999"))
        .contains("TOO_MANY_ROWS");
    assertThat(run("SELECT sum(n) FROM many SETTINGS max_rows_to_read = 3000"))
        .isEqualTo("4498500\n");
  }
}
