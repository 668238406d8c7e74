package dev.weft.planner.listing;

import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Query;

/** Plans the queries that a SHOW or a DESCRIBE holds. */
@FunctionalInterface
public interface ListingPlanner {
  PhysicalPlan plan(Query query, SessionState session, ListedTables tables);
}
