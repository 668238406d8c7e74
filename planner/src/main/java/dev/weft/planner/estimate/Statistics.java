package dev.weft.planner.estimate;

import dev.weft.catalog.Table;
import java.util.Map;
import java.util.Set;

/** Estimates for the optimizer. They may be stale, so they shape a plan and never an answer. */
public interface Statistics {
  /**
   * A table's row count, and the statistics of those columns that have any. It may wait while nodes
   * collect them.
   */
  TableStatistics of(Table table, Set<String> columns);

  /** Grows whenever some table has changed enough that plans should be made again. */
  long version();

  /** Fixed guesses, for plans that are not run, or not worth collecting statistics for. */
  Statistics GUESSED =
      new Statistics() {
        @Override
        public TableStatistics of(Table table, Set<String> columns) {
          return new TableStatistics(1e6, Map.of());
        }

        @Override
        public long version() {
          return 0;
        }
      };
}
