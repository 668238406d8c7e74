package dev.weft.master;

import dev.weft.catalog.Catalog;
import dev.weft.planner.QueryPlanner;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.views.FreshViews;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The catalog and the statistics that one session's plans are made from.
 *
 * @param stamp changes whenever a plan made earlier, for the same session and catalog version, may
 *     no longer be the right one
 * @param server null on embedded nodes
 * @param views gives those that a query of the tables with these ids may be answered from
 */
public record PlanningSnapshot(
    Catalog catalog,
    Statistics statistics,
    List<Long> stamp,
    @Nullable UserServer server,
    Function<Set<Long>, FreshViews> views) {
  public PlanningSnapshot(
      Catalog catalog, Statistics statistics, List<Long> stamp, @Nullable UserServer server) {
    this(catalog, statistics, stamp, server, _ -> FreshViews.NONE);
  }

  QueryPlanner adapt(QueryPlanner planner) {
    return planner.with(statistics).asking(server);
  }
}
