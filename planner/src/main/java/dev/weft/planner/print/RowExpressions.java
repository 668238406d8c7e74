package dev.weft.planner.print;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes expressions over one row of a table, for ClickHouse to change or delete rows by. */
public final class RowExpressions {
  private static final int MOST_PARTS = 1_000_000;

  private RowExpressions() {}

  /**
   * The relation's columns, with this user in place of that parameter.
   *
   * @param now SQL for the current time, as a DateTime64(6)
   */
  public static List<String> print(
      Relation relation, List<Variable> columns, String user, String now) {
    List<Scalar> values = List.copyOf(columns);
    Relation input = relation;
    for (; computed(input) != null; input = input.inputs().getFirst()) {
      Map<Variable, Scalar> computed = requireNonNull(computed(input));
      values = values.stream().map(value -> Scalars.substitute(value, computed)).toList();
      if (values.stream().anyMatch(value -> Scalars.size(value) > MOST_PARTS)) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED,
            "The assignments are too large once each has those before it written out");
      }
    }
    if (!(input instanceof Relation.Scan scan)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "A subquery, an aggregate or a window is not supported in an expression over one row");
    }
    ScalarPrinter printer =
        new ScalarPrinter(
            variable -> SqlText.identifier(requireNonNull(scan.columns().get(variable)).name()),
            new Nullability().outputs(scan)::contains,
            parameter ->
                switch (parameter.slot().source()) {
                  case NOW -> now;
                  case USER -> SqlText.string(user);
                  case CONNECTION_ID, LITERAL ->
                      throw new WeftException(
                          ErrorCode.NOT_IMPLEMENTED,
                          "connection_id() is not supported in an expression over one row");
                });
    return values.stream().map(printer::exactly).toList();
  }

  /** What a step makes of each row; null if it does anything else. */
  private static @Nullable Map<Variable, Scalar> computed(Relation step) {
    return switch (step) {
      case Relation.Project project -> project.assignments();
      case Relation.EngineSelect random when random.partition() == null -> random.columns();
      default -> null;
    };
  }
}
