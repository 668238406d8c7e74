package dev.weft.planner;

import dev.weft.catalog.Catalog;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Query;

/** Turns a query into a plan. */
@FunctionalInterface
public interface Planner {
  PhysicalPlan plan(Query query, SessionState session, Catalog catalog);
}
