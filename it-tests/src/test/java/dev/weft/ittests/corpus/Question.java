package dev.weft.ittests.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import dev.weft.bench.oracle.Answer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A query of the corpus, and SQLite's answer.
 *
 * @param types a letter for each column: I for an integer, R for a real, T for text
 * @param sorting {@code nosort}, {@code rowsort} or {@code valuesort}
 * @param expected the values, one to a line, or one line with their count and hash
 */
record Question(String sql, String types, String sorting, List<String> expected) {
  boolean isAnsweredBy(Answer answer) {
    if (answer.rows().stream().anyMatch(row -> row.size() != types.length())) {
      return false;
    }
    List<String> values = values(answer);
    boolean hashed = expected.size() == 1 && expected.getFirst().contains(" values hashing to ");
    return expected.equals(
        hashed ? List.of(values.size() + " values hashing to " + hash(values)) : values);
  }

  private List<String> values(Answer answer) {
    Stream<List<String>> rows =
        answer.rows().stream()
            .map(
                row ->
                    IntStream.range(0, row.size())
                        .mapToObj(column -> text(types.charAt(column), row.get(column)))
                        .toList());
    if (sorting.equals("rowsort")) {
      rows = rows.sorted(Comparators.lexicographical(Comparator.<String>naturalOrder()));
    }
    Stream<String> values = rows.flatMap(List::stream);
    return (sorting.equals("valuesort") ? values.sorted() : values).toList();
  }

  /** As the corpus's own runner prints a value: it cuts the fraction off in an integer column. */
  private static String text(char type, Object value) {
    return switch (value) {
      case null -> "NULL";
      case Number number when type == 'R' ->
          String.format(Locale.ROOT, "%.3f", number.doubleValue());
      case Number number when type == 'I' -> Long.toString(number.longValue());
      case String _ when type == 'I' -> "0";
      default -> value.toString().isEmpty() ? "(empty)" : value.toString();
    };
  }

  private static String hash(List<String> values) {
    try {
      MessageDigest digest = MessageDigest.getInstance("MD5");
      values.forEach(value -> digest.update((value + "\n").getBytes(UTF_8)));
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** The query with MySQL's words respelt for DuckDB, and its integers as wide as Weft's. */
  String forDuckDb() {
    return sql.replace(" DIV ", " // ")
        .replace(" AS SIGNED", " AS BIGINT")
        .replace(" AS DECIMAL", " AS DECIMAL(10, 0)")
        .replaceAll("(?<=[-+*/] )(\\d+)(?![\\d.])", "CAST($1 AS BIGINT)");
  }

  /** The likely reason why SQLite's answer is not DuckDB's. */
  String kindOfDifference() {
    if (sql.contains("/")) {
      return "/ keeps the fraction";
    }
    if (sql.matches("(?i).*CAST *\\(.*")) {
      return "CAST to an integer rounds";
    }
    return sorting.equals("nosort") ? "tied rows come in another order" : "other";
  }
}
