package dev.weft.plan.outside;

import dev.weft.block.type.SqlText;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A predicate that is pushed down to an outside server. Every wanted row passes it under any
 * collation or time zone, and others may.
 *
 * @param values one bound, or the values of a set
 */
public record SourceFilter(String column, Kind kind, Test test, List<String> values) {
  public enum Kind {
    INTEGER,
    TEXT,
    /** As {@code 2024-01-31}. */
    DAY
  }

  public enum Test {
    AMONG,
    AT_LEAST,
    AT_MOST
  }

  public String sql() {
    String literals =
        values.stream()
            .map(value -> kind == Kind.INTEGER ? value : SqlText.string(value))
            .collect(Collectors.joining(", "));
    return SqlText.identifier(column)
        + switch (test) {
          case AMONG -> values.size() == 1 ? " = " + literals : " IN (" + literals + ")";
          case AT_LEAST -> " >= " + literals;
          case AT_MOST -> " <= " + literals;
        };
  }
}
