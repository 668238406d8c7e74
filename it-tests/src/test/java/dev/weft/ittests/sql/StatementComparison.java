package dev.weft.ittests.sql;

import dev.weft.block.error.Excerpt;
import dev.weft.block.type.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;

/**
 * Runs statements in Weft and in a real server. Each must give the same bytes, the same count of
 * affected rows, or the same error number.
 */
final class StatementComparison {
  /** For both connections, so that the driver changes no value. */
  static final String OPTIONS =
      "&useAffectedRows=true&allowLoadLocalInfile=true&tinyInt1isBit=false&yearIsDateType=false&jdbcCompliantTruncation=false";

  /**
   * MariaDB's numbers for the errors to which MySQL 8 gives others: a check, JSON's among them, and
   * a generated column.
   */
  private static final Map<Integer, Integer> OF_MARIADB =
      Map.of(3819, 4025, 3140, 4025, 3105, 1906);

  private static final int MOST_SHOWN = 6;

  private record Outcome(List<String> lines, String message) {
    /** What the other lacks, or else all. */
    String beside(Outcome other) {
      List<String> own =
          lines.stream().filter(Predicate.not(Set.copyOf(other.lines)::contains)).toList();
      return (own.isEmpty() ? lines : own).stream().limit(MOST_SHOWN).toList()
          + " of "
          + lines.size()
          + " "
          + message;
    }
  }

  private StatementComparison() {}

  static List<String> differences(Connection reference, Connection weft, List<String> statements) {
    List<String> faults = new ArrayList<>();
    for (String sql : statements) {
      Outcome expected = run(reference, sql);
      Outcome actual = run(weft, sql);
      if (!expected.lines().equals(actual.lines())) {
        faults.add(
            "%s%n  expected: %s%n  Weft:     %s"
                .formatted(Excerpt.of(sql, 400), expected.beside(actual), actual.beside(expected)));
        System.out.println(faults.getLast());
      }
    }
    System.out.println(statements.size() + " statements were compared");
    return faults;
  }

  private static Outcome run(Connection connection, String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      if (!statement.execute(sql)) {
        return new Outcome(
            List.of(
                sql.matches("(?s)(CREATE|DROP|ALTER).*")
                    ? "done"
                    : statement.getLargeUpdateCount() + " affected"),
            "");
      }
      List<String> rows = rows(statement.getResultSet());
      return new Outcome(SqlFile.isOrdered(sql) ? rows : rows.stream().sorted().toList(), "");
    } catch (SQLException failure) {
      return new Outcome(
          List.of(
              "error " + OF_MARIADB.getOrDefault(failure.getErrorCode(), failure.getErrorCode())),
          failure.getMessage());
    }
  }

  private static List<String> rows(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        byte[] text = result.getBytes(column);
        row.add(text == null ? "NULL" : SqlText.string(text));
      }
      rows.add(row.toString());
    }
    return rows;
  }
}
