package dev.weft.ittests.zones;

import static dev.weft.ittests.Mode.OWN_ENGINE;
import static dev.weft.ittests.Mode.STANDARD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Mode;
import dev.weft.ittests.TestCluster;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.assertj.core.api.SoftAssertions;

/**
 * Stores the same times through Weft and in a ClickHouse server of the same zone, and compares what
 * the two say of them.
 *
 * @param clickHouse runs a statement on that server, and gives its result as TSV
 */
record ZoneComparison(TestCluster weft, UnaryOperator<String> clickHouse) {
  private static final String TABLE =
      "CREATE TABLE %s (id Int32, ts DateTime, exact DateTime64(3), oslo DateTime('Europe/Oslo'), day Date DEFAULT toDate(ts), list Array(DateTime) DEFAULT [ts])"
          + " ENGINE = MergeTree PARTITION BY toYYYYMM(ts) ORDER BY (toDate(ts), id)";

  /**
   * Around midnight, and each half hour around the changes of clocks in Oslo and on Lord Howe
   * Island.
   */
  private static final List<String> INSERTS =
      List.of(
          "INSERT INTO %s (id, ts, exact, oslo) VALUES (1, '2024-06-01 03:00:00', '2024-06-01 03:00:00.250', '2024-06-01 03:00:00'), (2, '2024-06-02 01:00:00', '1969-12-31 23:59:59.500', 1729980000), (3, 1717284600, '2024-06-01', toDateTime('2024-06-01 23:30:00'))",
          "INSERT INTO %s (id, ts, exact, oslo) FORMAT CSV\n4,2024-06-03 03:00:00,2024-05-31 23:59:59.999,2024-06-03 03:00:00\n5,2024-10-27 02:30:00,2024-04-07 01:45:00,2024-10-27 02:30:00\n",
          "INSERT INTO %s FORMAT JSONEachRow {\"id\": 6, \"ts\": \"2024-06-30 23:45:00\", \"exact\": \"2024-07-01 00:15:00\", \"oslo\": \"2024-07-01 00:15:00\", \"list\": [\"2024-01-01 00:00:00\"]}",
          "INSERT INTO %1$s (id, ts, exact, oslo) SELECT id + 10, exact, oslo, ts FROM %1$s WHERE id IN (1, 5)",
          "INSERT INTO %1$s (id, ts, exact, oslo) SELECT toInt32(100 + step + 1000 * (start %% 997)), toDateTime(start + 1800 * step), toDateTime64(start + 1800 * step, 3), toDateTime(start + 1800 * step) FROM (SELECT arrayJoin([1711756800, 1729900800, 1712322000, 1728046800]) AS start) AS starts, (SELECT arrayJoin(range(110)) AS step) AS steps");

  private static final List<String> QUERIES =
      List.of(
          "SELECT id, ts, exact, oslo, day, list, toUnixTimestamp(ts), toUnixTimestamp64Milli(exact) FROM %s ORDER BY id",
          "SELECT id, toString(ts), toDate(ts), CAST(ts AS Date), toHour(ts), toMinute(exact), toDayOfMonth(exact), CAST(exact AS String), toStartOfDay(ts), toStartOfHour(ts), formatDateTime(ts, '%%F %%R %%z') FROM %s ORDER BY id",
          "SELECT id FROM %s WHERE ts >= '2024-06-01' AND ts < '2024-06-02' ORDER BY id",
          "SELECT id FROM %s WHERE exact >= toDate('2024-06-01') AND exact < DATE '2024-06-02' ORDER BY id",
          "SELECT id FROM %s WHERE oslo >= '2024-10-27' AND oslo < toDate('2024-10-28') AND ts > '2024-10-26 12:00:00' ORDER BY id",
          "SELECT id FROM %s WHERE ts IN ('2024-06-03 03:00:00', '2024-10-27 02:30:00') OR ts = toDateTime('2024-06-01 03:00:00') ORDER BY id",
          "SELECT id, ts + INTERVAL 1 DAY, ts - INTERVAL 1 DAY, exact + INTERVAL 1 MONTH, ts + INTERVAL 90 MINUTE, oslo + INTERVAL 1 DAY FROM %s ORDER BY id",
          "SELECT id, CAST(day AS DateTime), CAST(day AS DateTime64(3)), CAST(toString(ts) AS DateTime), CAST(oslo AS DateTime), toDate(CAST(oslo AS DateTime)), CAST(oslo AS DateTime64(3)), toHour(CAST(oslo AS Nullable(DateTime))), CAST(ts AS DateTime('UTC')) FROM %s ORDER BY id",
          "SELECT CAST(ts AS Date) AS d, count(*), min(ts), max(oslo), argMax(oslo, id), toHour(max(oslo)), toStartOfDay(max(oslo)), toStartOfDay(max(ts)) FROM %s GROUP BY d ORDER BY d",
          "SELECT a.id, toYYYYMMDDhhmmss(greatest(a.ts, b.ts)), dateDiff('day', a.ts, b.ts), toStartOfDay(if(a.id > b.id, a.oslo, b.oslo)) FROM %1$s AS a GLOBAL JOIN %1$s AS b ON a.day = b.day WHERE a.id < 20 AND b.id < 20 ORDER BY a.id, b.id",
          "SELECT timezone(), timezoneOf(now()), timezoneOf(utc_timestamp()), dateDiff('day', today(), toDate(now())), toUnixTimestamp(now()) - toUnixTimestamp(utc_timestamp()), count(*) FROM %s WHERE ts < now() - INTERVAL 1 DAY AND ts < today()",
          "SELECT ts, exact, oslo, list FROM %s WHERE id < 7 ORDER BY id FORMAT JSONEachRow");

  /** MySQL's SQL, and then ClickHouse's for the same. */
  private static final Map<String, String> IN_MYSQL =
      Map.of(
          "ts, oslo, DATE(ts), HOUR(ts), DATE_FORMAT(ts, '%Y-%m-%d %H:%i'), DATE_FORMAT(oslo, '%d %H:%i'), CONCAT(TIME(ts)), CONCAT(TIME(oslo))",
          "ts, oslo, toDate(ts), toHour(ts), formatDateTime(ts, '%F %R'), formatDateTime(oslo, '%d %R'), formatDateTime(ts, '%T'), formatDateTime(oslo, '%T')",
          "UNIX_TIMESTAMP(ts), FROM_UNIXTIME(UNIX_TIMESTAMP(oslo)), TO_SECONDS(ts) - TO_SECONDS(day), TIMESTAMPDIFF(MINUTE, day, ts), DATEDIFF(ts, day), CAST(ts AS SIGNED)",
          "toUInt32(ts), toDateTime(toUInt32(oslo)), toHour(ts) * 3600 + toMinute(ts) * 60, toHour(ts) * 60 + toMinute(ts), 0, toYYYYMMDDhhmmss(ts)",
          "CONCAT(SEC_TO_TIME(3700)), STR_TO_DATE('1.6.2024 00:30', '%d.%m.%Y %H:%i'), CONVERT_TZ('2024-06-01 12:00:00', 'SYSTEM', '+00:00'), @@time_zone, @@system_time_zone",
          "'01:01:40', '2024-06-01 00:30:00', toTimeZone(toDateTime('2024-06-01 12:00:00'), 'UTC'), timezone(), timezone()",
          "ABS(TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW())), UNIX_TIMESTAMP(NOW()) - UNIX_TIMESTAMP(), CURDATE() = DATE(NOW())",
          "abs(timezoneOffset(now())) / 60, 0, 1");

  void check() throws SQLException {
    assertThat(ask(STANDARD, "CREATE DATABASE zoned")).isEmpty();
    both(TABLE);
    INSERTS.forEach(this::both);
    SoftAssertions softly = new SoftAssertions();
    for (String query : QUERIES) {
      String expected = clickHouse.apply(query.formatted("default.oracle"));
      softly.assertThat(expected).as(query).isNotEmpty();
      for (Map<String, String> settings :
          List.of(
              OWN_ENGINE.parameters(),
              STANDARD.parameters(),
              STANDARD.parameters("mpp_pushdown", "scan"),
              Mode.CLICKHOUSE.parameters(),
              Mode.CLICKHOUSE.parameters("mpp_pushdown", "scan"))) {
        compare(
            softly,
            query + settings,
            weft.http(0, settings, query.formatted("zoned.times")).body().lines().toList(),
            expected);
      }
    }
    checkMySqlPort(softly);
    softly.assertAll();

    String old = "exact + INTERVAL 1 DAY >= '2024-06-02' AND CAST(ts AS Date) <= '2024-06-02'";
    assertThat(ask(STANDARD, "DELETE FROM zoned.times WHERE " + old)).isEmpty();
    assertThat(ask(STANDARD, "SELECT id FROM zoned.times ORDER BY id"))
        .isEqualTo(
            clickHouse.apply("SELECT id FROM default.oracle WHERE NOT (" + old + ") ORDER BY id"));
    assertThat(
            ask(STANDARD, "EXPLAIN SELECT id FROM zoned.times WHERE ts > now() - INTERVAL 1 DAY"))
        .containsPattern("WHERE .*addDays");
    assertThat(weft.http(0, "SELECT 1").headers().firstValue("X-ClickHouse-Timezone"))
        .hasValue(clickHouse.apply("SELECT timezone()").strip());
  }

  private void checkMySqlPort(SoftAssertions softly) throws SQLException {
    try (Connection connection = weft.connect(0);
        Statement statement = connection.createStatement()) {
      for (Map.Entry<String, String> list : IN_MYSQL.entrySet()) {
        compare(
            softly,
            list.getKey(),
            TestCluster.rows(
                connection, "SELECT " + list.getKey() + " FROM zoned.times ORDER BY id"),
            clickHouse.apply("SELECT " + list.getValue() + " FROM default.oracle ORDER BY id"));
      }
      statement.execute("SET time_zone = '+03:00'");
      compare(
          softly,
          "in a session's own zone",
          TestCluster.rows(
              connection,
              "SELECT ts, UNIX_TIMESTAMP(ts), FROM_UNIXTIME(1717200000), TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW()) FROM zoned.times ORDER BY id"),
          clickHouse.apply(
              "SELECT ts, toUInt32(toDateTime(toString(ts), 'Etc/GMT-3')), toDateTime(1717200000, 'Etc/GMT-3'), 180 FROM default.oracle ORDER BY id"));
      statement.execute("SET use_mpp_engine = 0");
      compare(
          softly,
          "on ClickHouse's engine",
          TestCluster.rows(connection, "SELECT ts, oslo FROM zoned.times ORDER BY id"),
          clickHouse.apply("SELECT ts, oslo FROM default.oracle ORDER BY id"));
    }
  }

  /** Names the first row that differs. */
  private static void compare(SoftAssertions softly, String what, List<String> rows, String tsv) {
    List<String> expected = tsv.lines().toList();
    int same = 0;
    while (same < Math.min(rows.size(), expected.size())
        && rows.get(same).equals(expected.get(same))) {
      same++;
    }
    softly
        .assertThat(rows.stream().skip(same).findFirst())
        .as("%s, row %d", what.substring(Math.max(0, what.length() - 130)), same)
        .isEqualTo(expected.stream().skip(same).findFirst());
  }

  private void both(String statement) {
    assertThat(ask(STANDARD, statement.formatted("zoned.times"))).as(statement).isEmpty();
    var _ = clickHouse.apply(statement.formatted("default.oracle"));
  }

  private String ask(Mode mode, String sql) {
    return weft.http(0, mode.parameters(), sql).body();
  }
}
