package dev.weft.planner.listing;

import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;

/** Plans the queries that a SHOW or a DESCRIBE holds. */
@FunctionalInterface
public interface ListingPlanner {
  PhysicalPlan plan(String sql, SessionState session, ListedTables tables);
}
