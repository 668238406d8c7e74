package dev.weft.master;

import dev.weft.catalog.Catalog;
import dev.weft.planner.estimate.Statistics;
import java.util.List;

/**
 * The catalog and the statistics that one session's plans are made from.
 *
 * @param stamp changes whenever a plan made earlier, for the same session and catalog version, may
 *     no longer be the right one
 */
public record PlanningSnapshot(Catalog catalog, Statistics statistics, List<Long> stamp) {}
