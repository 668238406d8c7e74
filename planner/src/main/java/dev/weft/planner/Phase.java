package dev.weft.planner;

import dev.weft.planner.logical.LogicalPlan;

/**
 * The phases that give a logical plan, in the order in which they run. Lowering follows the last.
 */
enum Phase {
  /** Desugars, validates and binds. The binder decorrelates each subquery as it joins it. */
  BIND,
  SIMPLIFY,
  /**
   * Rewrites the joins, other than inner ones, whose conditions call ClickHouse on both sides'
   * columns.
   */
  LIFT_ENGINE_CALLS,
  PUSH_DOWN_PREDICATES,
  /** Replaces the scans of information_schema and system tables by their rows. */
  INLINE_LISTED_TABLES,
  SHARE_SUBPLANS,
  PUSH_DOWN_ARRAY_CALLS,
  CHOOSE_AGGREGATE_METHODS,
  REWRITE_DISTINCT_AGGREGATES,
  ORDER_JOINS,
  PUSH_DOWN_ENGINE_CALLS,
  PUSH_DOWN_AGGREGATES,
  PRUNE_COLUMNS,
  DISTRIBUTE,
  ADD_RUNTIME_FILTERS;

  /** Is shown the plan after each phase that runs. */
  @FunctionalInterface
  interface Listener {
    Listener NONE = (_, _) -> {};

    /**
     * The phases from {@link #PUSH_DOWN_ARRAY_CALLS} to {@link #PRUNE_COLUMNS} show each shared
     * subplan first, and the whole plan last.
     */
    void after(Phase phase, LogicalPlan plan);
  }
}
