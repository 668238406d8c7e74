package dev.weft.planner.logical;

import java.util.List;

/** A query's relation, and its result's columns in order. A variable may stand for several. */
public record LogicalPlan(Relation relation, List<Variable> columns) {
  /** The same columns from a rewritten relation. */
  public LogicalPlan with(Relation rewritten) {
    return new LogicalPlan(rewritten, columns);
  }
}
