package dev.weft.master;

import dev.weft.catalog.Catalog;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.physical.PhysicalPlan;

/** Turns a query into a plan. */
@FunctionalInterface
public interface Planner {
  PhysicalPlan plan(String sql, SessionState session, Catalog catalog);
}
