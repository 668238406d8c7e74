package dev.weft.master.show;

import dev.weft.plan.message.SessionState;
import dev.weft.plan.physical.PhysicalPlan;

/** Plans the queries that a SHOW or a DESCRIBE holds. */
@FunctionalInterface
public interface ListingPlanner {
  PhysicalPlan plan(String sql, SessionState session, ListedTables tables);
}
