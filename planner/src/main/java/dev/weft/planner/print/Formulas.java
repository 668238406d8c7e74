package dev.weft.planner.print;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Pieces of ClickHouse's SQL with placeholders: {@code $1} for the first argument, and so on. A
 * name after {@code @} is a lambda's parameter. A user's text never stands in a formula, only in
 * its arguments.
 */
public final class Formulas {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d+)");

  /** Keeps a lambda's parameter from hiding a column. */
  private static final String LOCAL = "weft_";

  /** Longer SQL is written once, since the copies in nested formulas would multiply. */
  private static final int LONGEST_COPY = 300;

  private Formulas() {}

  /**
   * A let expression: the body, in which each name stands for its value. ClickHouse has none, so it
   * is a lambda over arrays of one element.
   */
  public static String let(List<String> names, List<String> values, String body) {
    return "arrayMap((%s) -> %s, [%s])[1]"
        .formatted(String.join(", ", names), body, String.join("], [", values));
  }

  /**
   * Zero, or a failure where the condition holds. ClickHouse does not fold throwIf, but drops it
   * under a constant IF, so that a bound on the current time can still use an index.
   */
  public static String failing(String condition, String message) {
    return "if(%s, throwIf(ifNull(%s, 0), %s), 0)"
        .formatted(condition, condition, SqlText.string(message));
  }

  /** As {@link #failing}, for a result that its type does not hold. */
  public static String overflowing(String condition, Type type) {
    return failing(condition, "Overflow: a result is out of range for " + type.sql());
  }

  /**
   * Makes a formula strict in some placeholders: it never sees a NULL in them, and gives NULL for
   * one.
   */
  public static String strict(String formula, List<Integer> placeholders) {
    if (placeholders.isEmpty()) {
      return formula;
    }
    String body =
        PLACEHOLDER
            .matcher(formula)
            .replaceAll(
                placeholder ->
                    placeholders.contains(Integer.valueOf(placeholder.group(1)))
                        ? "assumeNotNull($0)"
                        : "$0");
    return placeholders.stream()
        .map(placeholder -> "isNull($" + placeholder + ")")
        .collect(Collectors.joining(" OR ", "if(", ", NULL, " + body + ")"));
  }

  /** The placeholders from one number to another, separated by commas. */
  public static String placeholders(int first, int last) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(placeholder -> "$" + placeholder)
        .collect(Collectors.joining(", "));
  }

  /** Each argument as it is, in place of its placeholders. */
  public static String substitute(String formula, List<String> arguments) {
    return PLACEHOLDER
        .matcher(formula)
        .replaceAll(
            placeholder ->
                Matcher.quoteReplacement(
                    arguments.get(Integer.parseInt(placeholder.group(1)) - 1)));
  }

  /** A formula without arguments is left as it is, so it may be a literal of any strings. */
  static String fill(String formula, List<String> arguments) {
    if (arguments.isEmpty()) {
      return "(" + formula + ")";
    }
    int[] uses = new int[arguments.size()];
    PLACEHOLDER
        .matcher(formula)
        .results()
        .forEach(placeholder -> uses[Integer.parseInt(placeholder.group(1)) - 1]++);
    List<String> written = new ArrayList<>(arguments);
    List<String> names = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (int index = 0; index < uses.length; index++) {
      String sql = arguments.get(index);
      // Some functions take a string only as a constant.
      if (uses[index] > 1 && sql.length() > LONGEST_COPY && !sql.startsWith("'")) {
        names.add(LOCAL + index);
        values.add(sql);
        written.set(index, names.getLast());
      }
    }
    String body = substitute(formula.replace("@", LOCAL), written);
    return names.isEmpty() ? "(" + body + ")" : let(names, values, body);
  }
}
