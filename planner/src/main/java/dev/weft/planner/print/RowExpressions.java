package dev.weft.planner.print;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Writes expressions over one row of a table, for ClickHouse to change or delete rows by. */
public final class RowExpressions {
  private static final int MOST_PARTS = 1_000_000;

  private RowExpressions() {}

  /** The relation's columns, with this user and this time in place of the parameters. */
  public static List<String> print(
      Relation relation, List<Variable> columns, String user, Instant now) {
    List<Scalar> values = List.copyOf(columns);
    Relation input = relation;
    for (; input instanceof Relation.Project project; input = project.input()) {
      values =
          values.stream().map(value -> Scalars.substitute(value, project.assignments())).toList();
      if (values.stream().anyMatch(value -> Scalars.size(value) > MOST_PARTS)) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED,
            "The assignments are too large once each has those before it written out");
      }
    }
    if (!(input instanceof Relation.Scan scan)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "A subquery, an aggregate, a window or a random function in DELETE or UPDATE is not supported");
    }
    ScalarPrinter printer =
        new ScalarPrinter(
            variable -> SqlText.identifier(requireNonNull(scan.columns().get(variable)).name()),
            new Nullability().outputs(scan)::contains,
            parameter ->
                SqlText.literal(
                    parameter.type(),
                    switch (parameter.slot().source()) {
                      case NOW -> Value.of(ChronoUnit.MICROS.between(Instant.EPOCH, now));
                      case USER -> Value.of(user);
                      case CONNECTION_ID, LITERAL ->
                          throw new WeftException(
                              ErrorCode.NOT_IMPLEMENTED,
                              "connection_id() in DELETE or UPDATE is not supported");
                    }));
    return values.stream().map(printer::exactly).toList();
  }
}
