package dev.weft.planner;

import dev.weft.catalog.Catalog;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;

/** Turns a query into a plan. */
@FunctionalInterface
public interface Planner {
  PhysicalPlan plan(String sql, SessionState session, Catalog catalog);
}
