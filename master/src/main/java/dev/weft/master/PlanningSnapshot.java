package dev.weft.master;

import dev.weft.catalog.Catalog;
import dev.weft.planner.QueryPlanner;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.logical.UserServer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The catalog and the statistics that one session's plans are made from.
 *
 * @param stamp changes whenever a plan made earlier, for the same session and catalog version, may
 *     no longer be the right one
 * @param server null on embedded nodes
 */
public record PlanningSnapshot(
    Catalog catalog, Statistics statistics, List<Long> stamp, @Nullable UserServer server) {
  QueryPlanner adapt(QueryPlanner planner) {
    return planner.with(statistics).asking(server);
  }
}
