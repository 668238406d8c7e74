package dev.weft.planner.decorrelate;

import dev.weft.block.type.Value;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Joins a decorrelated scalar aggregate to its outer rows, and avoids the COUNT bug: a row without
 * a group gets the aggregate of no rows, such as a count of 0, and not NULL.
 */
final class ScalarAggregateJoin {
  private ScalarAggregateJoin() {}

  static Relation attach(
      Relation rows, Relation.Aggregate groups, List<Scalar> conditions, Variables variables) {
    if (groups.calls().values().stream()
        .allMatch(call -> call.overNoRows() instanceof Value.Null)) {
      return new Relation.Join(JoinKind.LEFT, rows, groups, conditions);
    }
    Map<Variable, Aggregation> calls = new LinkedHashMap<>();
    Map<Variable, Scalar> assignments = Relations.identity(rows.outputs());
    groups
        .calls()
        .forEach(
            (result, call) -> {
              Variable padded = variables.like(result);
              calls.put(padded, call);
              assignments.put(result, call.orOverNoRows(padded));
            });
    return new Relation.Project(
        new Relation.Join(
            JoinKind.LEFT,
            rows,
            new Relation.Aggregate(groups.input(), groups.keys(), calls),
            conditions),
        assignments);
  }
}
