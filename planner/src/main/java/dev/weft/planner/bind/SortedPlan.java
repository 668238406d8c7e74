package dev.weft.planner.bind;

import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variable;
import java.util.List;

/**
 * A subquery's rows with the order that its reader inherits, if any. The keys are among the rows'
 * outputs, but need not be columns.
 */
record SortedPlan(Relation rows, List<Variable> columns, List<OrderKey> order) {
  static SortedPlan unordered(LogicalPlan plan) {
    return new SortedPlan(plan.relation(), plan.columns(), List.of());
  }

  /** The columns alone. */
  LogicalPlan withoutKeys() {
    return new LogicalPlan(new Relation.Project(rows, Relations.identity(columns)), columns);
  }
}
