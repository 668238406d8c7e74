package dev.weft.ittests.sql;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes a MySQL schema, its rows, and statements over them, from a seed. No answer depends on which
 * of a group's equal spellings stands for it, or on the order of ties.
 */
final class MySqlGenerator {
  private enum Family {
    NUMBER,
    TEXT,
    LABEL,
    DATE,
    TIME
  }

  /**
   * @param values literals that the type holds, and that others are compared with
   */
  private record Kind(String type, Family family, List<String> values) {
    Kind(String type, Family family, String values) {
      this(type, family, Splitter.on(" ; ").splitToList(values));
    }
  }

  private record Column(String name, Kind kind) {
    Column of(String alias) {
      return new Column(alias + "." + name, kind);
    }
  }

  private record Table(String name, List<Column> columns) {}

  private static final String WORDS =
      "'berlin' ; 'Berlin' ; 'BERLIN ' ; 'Bérlin' ; 'straße' ; 'Strasse' ; 'strase' ; '' ; ' ' ; 'a' ; 'A b' ; 'a\\t' ; '_x' ; '10' ; '9' ; 'Ärger' ; 'zebra' ; 'Øl' ; '5%'";
  private static final String WIDE_WORDS =
      WORDS + " ; 'Москва' ; 'МОСКВА' ; '東京' ; 'ǅ' ; 'ﬁn' ; 'fin'";
  private static final List<Kind> KINDS =
      List.of(
          new Kind("INT", Family.NUMBER, "0 ; 1 ; 2 ; -7 ; 100 ; 65536"),
          new Kind("TINYINT(1)", Family.NUMBER, "0 ; 1 ; 2 ; -1"),
          new Kind("MEDIUMINT", Family.NUMBER, "3 ; 8388607 ; -8388608 ; 10"),
          new Kind("DECIMAL(9,2)", Family.NUMBER, "0 ; 1.5 ; 2.675 ; -0.05 ; 100 ; 99999.99"),
          new Kind("DECIMAL(12,5)", Family.NUMBER, "1 ; 0.33333 ; -12.5 ; 7"),
          new Kind("VARCHAR(12)", Family.TEXT, WIDE_WORDS + " ; '😀' ; '😁'"),
          new Kind("VARCHAR(12)", Family.TEXT, WORDS),
          new Kind("CHAR(9)", Family.TEXT, WORDS),
          new Kind("TEXT COLLATE utf8mb4_unicode_ci", Family.TEXT, WIDE_WORDS),
          new Kind("VARCHAR(12) COLLATE utf8mb4_bin", Family.TEXT, WIDE_WORDS),
          new Kind("VARCHAR(12) CHARSET utf8mb3", Family.TEXT, WIDE_WORDS),
          new Kind("VARCHAR(12) CHARSET latin1", Family.TEXT, WORDS),
          new Kind(
              "ENUM('small','Medium','large')",
              Family.LABEL,
              "'small' ; 'MEDIUM' ; 'Large ' ; 1 ; 3"),
          new Kind(
              "SET('red','Green','blue')",
              Family.LABEL,
              "'' ; 'red' ; 'green' ; 'red,blue' ; 'BLUE' ; 6"),
          new Kind(
              "DATE",
              Family.DATE,
              "'2024-02-29' ; '2023-12-31' ; '1969-07-20' ; '9999-12-31' ; '1000-01-01'"),
          new Kind(
              "DATETIME(3)",
              Family.DATE,
              "'2024-02-29 23:59:59.5' ; '2023-12-31' ; '1950-01-01 12:00:00' ; '9999-12-31 00:00:01'"),
          new Kind(
              "TIMESTAMP NULL",
              Family.DATE,
              "'2024-02-29 00:00:00' ; '2023-12-31 23:30:00' ; '1999-01-01 12:00:00'"),
          new Kind(
              "TIME",
              Family.TIME,
              "'00:00:00' ; '9:05:00' ; '10:00:00' ; '-01:30:00' ; '100:00:00'"),
          new Kind(
              "TIME(2)",
              Family.TIME,
              "'00:00:00.25' ; '10:00:00' ; '-00:00:01.5' ; '23:59:59.99'"));
  private static final int ROWS = 30;

  private final Random random;
  private final List<Table> tables = new ArrayList<>();
  private int nextId;

  MySqlGenerator(long seed) {
    this.random = new Random(seed);
  }

  List<String> statements(int queries) {
    List<String> statements = new ArrayList<>();
    for (String name : List.of("one", "two")) {
      Table table =
          new Table(
              name,
              IntStream.range(0, 8)
                  .mapToObj(
                      index ->
                          new Column(
                              "c" + index,
                              index == 0
                                  ? KINDS.get(6)
                                  : index == 1 ? KINDS.getFirst() : pick(KINDS)))
                  .toList());
      tables.add(table);
      statements.add(
          "CREATE TABLE %s (id INT PRIMARY KEY, %s)"
              .formatted(
                  name,
                  joined(
                      table.columns.stream().map(column -> column.name + " " + column.kind.type))));
      statements.add(
          "INSERT INTO "
              + name
              + " VALUES "
              + joined(Stream.generate(() -> row(table, ++nextId)).limit(ROWS)));
    }
    for (int index = 0; index < queries; index++) {
      if (random.nextInt(12) == 0) {
        Table table = pick(tables);
        statements.addAll(List.of(change(table), "SELECT * FROM " + table.name));
      } else {
        statements.add(query());
      }
    }
    return statements;
  }

  private String row(Table table, int id) {
    return "("
        + id
        + ", "
        + joined(
            table.columns.stream()
                .map(column -> random.nextInt(8) == 0 ? "NULL" : pick(column.kind.values)))
        + ")";
  }

  private String change(Table table) {
    Column column = pick(table.columns);
    String rows =
        joined(Stream.generate(() -> row(table, 1 + random.nextInt(nextId + 3))).limit(3));
    return switch (random.nextInt(5)) {
      case 0 ->
          "UPDATE %s SET %s = %s, c1 = CHAR_LENGTH(c0) WHERE %s"
              .formatted(
                  table.name, column.name, pick(column.kind.values), condition(table.columns));
      case 1 ->
          "DELETE FROM %s WHERE %s ORDER BY %s, id LIMIT 2"
              .formatted(table.name, condition(table.columns), column.name);
      case 2 -> "REPLACE INTO %s VALUES %s".formatted(table.name, rows);
      case 3 -> "INSERT IGNORE INTO %s VALUES %s".formatted(table.name, rows);
      default ->
          "INSERT INTO %s VALUES %s ON DUPLICATE KEY UPDATE %s = VALUES(%3$s)"
              .formatted(table.name, rows, column.name);
    };
  }

  private String query() {
    Table left = pick(tables);
    Table right = pick(tables);
    List<Column> own = left.columns.stream().map(column -> column.of("a")).toList();
    List<Column> others = right.columns.stream().map(column -> column.of("b")).toList();
    Column one = pick(own);
    Column other = alike(one, others).orElse(others.getFirst());
    String from = " FROM " + left.name + " a WHERE " + condition(own);
    String link = (other.kind.family == one.kind.family ? one.name : "a.c0") + " = " + other.name;
    String key = random.nextBoolean() ? one.name : value(one);
    return switch (random.nextInt(10)) {
      case 0 ->
          "SELECT a.id, %s, %s, %s".formatted(value(one), value(pick(own)), condition(own)) + from;
      case 1 ->
          "SELECT a.id"
              + from
              + " ORDER BY %s %s, a.id LIMIT %d"
                  .formatted(key, pick(List.of("ASC", "DESC")), 3 + random.nextInt(ROWS));
      case 2 ->
          "SELECT MIN(a.id), COUNT(*), "
              + aggregate(pick(own))
              + from
              + " GROUP BY "
              + key
              + pick(List.of("", ", " + pick(own).name));
      case 3 ->
          "SELECT %s, %s, COUNT(DISTINCT %s)".formatted(aggregate(one), aggregate(pick(own)), key)
              + from;
      case 4 ->
          "SELECT a.id, b.id FROM %s a %s JOIN %s b ON %s AND %s"
              .formatted(
                  left.name, pick(List.of("INNER", "LEFT")), right.name, link, condition(others));
      case 5 ->
          "SELECT a.id FROM %s a WHERE %s EXISTS (SELECT 1 FROM %s b WHERE %s AND b.id <> a.id)"
              .formatted(left.name, pick(List.of("", "NOT")), right.name, link);
      case 6 ->
          "SELECT a.id, RANK() OVER (ORDER BY %s), COUNT(*) OVER (PARTITION BY %s)"
                  .formatted(key, pick(own).name)
              + from;
      case 7 ->
          "SELECT COUNT(*) FROM (SELECT %s%s %s SELECT %1$s FROM %s a WHERE a.id %% 2 = 0) d"
              .formatted(one.name, from, pick(List.of("UNION", "INTERSECT", "EXCEPT")), left.name);
      case 8 ->
          "SELECT a.id, %s, COUNT(b.id), SUM(b.c1) FROM %s a LEFT JOIN %s b ON %s GROUP BY a.id"
              .formatted(one.name, left.name, right.name, link);
      default ->
          "SELECT id FROM (SELECT a.id, %s AS v%s LIMIT 1000) d WHERE %s"
              .formatted(one.name, from, condition(List.of(new Column("v", one.kind))));
    };
  }

  private String condition(List<Column> columns) {
    Column column = pick(columns);
    Supplier<String> constant = () -> pick(column.kind.values);
    String comparison = pick(List.of("=", "<>", "<", ">=", "<=>"));
    return switch (random.nextInt(8)) {
      case 0 ->
          "(" + condition(columns) + pick(List.of(" AND ", " OR ")) + condition(columns) + ")";
      case 1 ->
          "("
              + column.name
              + pick(List.of(" IN (", " NOT IN ("))
              + constant.get()
              + ", "
              + constant.get()
              + "))";
      case 2 ->
          column.kind.family == Family.TEXT
              ? "("
                  + column.name
                  + " LIKE "
                  + pick(List.of("'b%'", "'%LIN'", "'_'", "'a%'", "'%r_e%'", "'5\\%'", "'1_'"))
                  + ")"
              : "(" + column.name + " IS NOT NULL)";
      case 3 ->
          "("
              + column.name
              + " "
              + comparison
              + " "
              + alike(column, columns).orElse(column).name
              + ")";
      case 4 -> "(" + column.name.replaceFirst("\\w+$", "id") + " % 3 > 0)";
      default -> "(" + column.name + " " + comparison + " " + constant.get() + ")";
    };
  }

  private String value(Column column) {
    return pick(switch (column.kind.family) {
          case NUMBER ->
              List.of(
                  "$ / 3",
                  "$ * 1.5",
                  "ROUND($ / 7, 2)",
                  "$ DIV 2",
                  "-$",
                  "$ % 4",
                  "COALESCE($, 0)",
                  "1 / $");
          case TEXT ->
              List.of(
                  "UPPER($)",
                  "CONCAT($, 'X')",
                  "LEFT($, 2)",
                  "TRIM($)",
                  "COALESCE($, 'Zebra')",
                  "CHAR_LENGTH($)",
                  "LENGTH($)",
                  "NULLIF($, 'BERLIN')",
                  "BINARY $",
                  "STRCMP($, 'berlin')");
          case LABEL -> List.of("$ + 0", "CONCAT($)", "UPPER($)", "FIND_IN_SET('RED', $)");
          case DATE ->
              List.of(
                  "YEAR($)",
                  "DATE_FORMAT($, '%Y-%M')",
                  "DATE($)",
                  "DAYOFWEEK($)",
                  "DATEDIFF($, '2000-01-01')",
                  "LAST_DAY($)",
                  "$ - INTERVAL 1 DAY + INTERVAL 1 HOUR");
          case TIME ->
              List.of(
                  "TIME_TO_SEC($)",
                  "HOUR($)",
                  "ADDTIME($, '01:00:00')",
                  "TIMEDIFF($, '12:00:00')",
                  "$ + 0");
        })
        .replace("$", column.name);
  }

  /** Inside GROUP_CONCAT, MariaDB sorts NULL as the empty value, so NULL is set apart first. */
  private String aggregate(Column column) {
    return pick(switch (column.kind.family) {
          case NUMBER ->
              List.of("SUM($)", "AVG($)", "MAX($)", "ROUND(AVG($), 1)", "SUM($) / COUNT(*)");
          case TEXT ->
              List.of(
                  "MIN($) < 'berlin'",
                  "MAX($) = 'ZEBRA'",
                  "COUNT(DISTINCT $)",
                  "GROUP_CONCAT(a.id ORDER BY $ IS NULL, $, a.id)");
          case LABEL, DATE, TIME ->
              List.of(
                  "MIN($)",
                  "MAX($)",
                  "COUNT(DISTINCT $)",
                  "GROUP_CONCAT(a.id ORDER BY $ IS NULL, $ DESC, a.id)");
        })
        .replace("$", column.name);
  }

  /** Two labels compare only if they are of one type. */
  private Optional<Column> alike(Column column, List<Column> among) {
    List<Column> found =
        among.stream()
            .filter(
                other ->
                    column.kind.family == Family.LABEL
                        ? other.kind.equals(column.kind)
                        : other.kind.family == column.kind.family)
            .toList();
    return found.isEmpty() ? Optional.empty() : Optional.of(pick(found));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String joined(Stream<String> items) {
    return items.collect(Collectors.joining(", "));
  }
}
