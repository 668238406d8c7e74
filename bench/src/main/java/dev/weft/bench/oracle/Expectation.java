package dev.weft.bench.oracle;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The right answers to a query. Rows that tie under its ORDER BY may come in any order, and where
 * LIMIT or OFFSET cuts through a tie, any of them may be chosen. Floats agree to a relative 1e-9;
 * all else must be equal.
 */
public final class Expectation {
  private static final double TOLERANCE = 1e-9;

  private final List<Answer> ties;
  private final long offset;
  private final long rows;

  Expectation(List<Answer> ties, long offset, long limit) {
    this.ties = ties;
    this.offset = offset;
    rows = Math.clamp(ties.stream().mapToLong(tie -> tie.rows().size()).sum() - offset, 0, limit);
  }

  /** The one right answer of a query that orders all its rows. */
  public static Expectation inOrder(Answer answer) {
    return new Expectation(
        answer.rows().stream().map(row -> new Answer(List.of(row))).toList(), 0, Long.MAX_VALUE);
  }

  /** How many rows a right answer has. */
  public long rows() {
    return rows;
  }

  /** What is wrong with an answer, or nothing if it is right. */
  public Optional<String> mismatch(Answer answer) {
    return mismatch(answer, false);
  }

  /**
   * The same, but a decimal that stands for a float need only agree to its own last digit:
   * ClickHouse and MySQL divide decimals into a decimal.
   */
  public Optional<String> mismatchToOwnScale(Answer answer) {
    return mismatch(answer, true);
  }

  private Optional<String> mismatch(Answer answer, boolean toOwnScale) {
    if (answer.rows().size() != rows) {
      return Optional.of(answer.rows().size() + " rows instead of " + rows);
    }
    long start = -offset;
    for (Answer tie : ties) {
      int from = (int) Math.clamp(start, 0, rows);
      start += tie.rows().size();
      List<List<@Nullable Object>> given =
          answer.rows().subList(from, (int) Math.clamp(start, 0, rows));
      Set<Integer> floats = floatColumns(tie.rows(), given);
      ListMultimap<List<@Nullable Object>, List<@Nullable Object>> unused =
          LinkedListMultimap.create();
      tie.rows().forEach(row -> unused.put(exactPart(row, floats), row));
      for (int index = 0; index < given.size(); index++) {
        List<@Nullable Object> row = given.get(index);
        List<List<@Nullable Object>> candidates = unused.get(exactPart(row, floats));
        if (!removeMatch(candidates, row, floats, toOwnScale)) {
          return Optional.of(
              "row %s is %s; expected %s%s"
                  .formatted(
                      from + index + 1,
                      row,
                      tie.rows().size() == 1
                          ? ""
                          : "one of " + tie.rows().size() + " rows such as ",
                      (candidates.isEmpty() ? unused.values() : candidates).iterator().next()));
        }
      }
    }
    return Optional.empty();
  }

  private static Set<Integer> floatColumns(
      List<List<@Nullable Object>> expected, List<List<@Nullable Object>> given) {
    return Stream.concat(expected.stream(), given.stream())
        .flatMap(
            row ->
                IntStream.range(0, row.size())
                    .filter(column -> row.get(column) instanceof Double)
                    .boxed())
        .collect(Collectors.toSet());
  }

  private static List<@Nullable Object> exactPart(List<@Nullable Object> row, Set<Integer> floats) {
    List<@Nullable Object> exact = new ArrayList<>(row);
    for (int column = 0; column < row.size(); column++) {
      if (floats.contains(column)) {
        exact.set(column, null);
      } else if (row.get(column) instanceof BigDecimal number) {
        exact.set(column, number.stripTrailingZeros());
      }
    }
    return exact;
  }

  private static boolean removeMatch(
      List<List<@Nullable Object>> candidates,
      List<@Nullable Object> row,
      Set<Integer> floats,
      boolean toOwnScale) {
    for (Iterator<List<@Nullable Object>> each = candidates.iterator(); each.hasNext(); ) {
      List<@Nullable Object> candidate = each.next();
      if (floats.stream()
          .allMatch(column -> near(candidate.get(column), row.get(column), toOwnScale))) {
        each.remove();
        return true;
      }
    }
    return false;
  }

  private static boolean near(
      @Nullable Object expected, @Nullable Object given, boolean toOwnScale) {
    if (!(expected instanceof Number left && given instanceof Number right)) {
      return Objects.equals(expected, given);
    }
    double wanted = left.doubleValue();
    if (!Double.isFinite(wanted)) {
      return Double.compare(wanted, right.doubleValue()) == 0;
    }
    double slack =
        toOwnScale && right instanceof BigDecimal decimal ? decimal.ulp().doubleValue() : 0;
    return Math.abs(wanted - right.doubleValue()) <= Math.max(slack, TOLERANCE * Math.abs(wanted));
  }
}
