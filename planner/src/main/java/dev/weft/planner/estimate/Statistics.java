package dev.weft.planner.estimate;

import dev.weft.catalog.Table;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** Estimates for the optimizer. They may be stale, so they shape a plan and never an answer. */
public interface Statistics {
  /**
   * A table's row count, and the statistics of those columns that have any. It may wait while nodes
   * collect them.
   */
  TableStatistics of(Table table, Set<String> columns);

  /**
   * How many distinct values an expression has over a whole table, if that can be measured. It may
   * wait as {@link #of} does.
   *
   * @param hash ClickHouse's SQL for a UInt64
   */
  default OptionalDouble distinct(Table table, String hash) {
    return OptionalDouble.empty();
  }

  /**
   * How many times more rows than estimated a filter has turned out to keep, or 1.
   *
   * @param filter as a {@link Caption.Guess} has it
   */
  default double correction(Table table, String filter) {
    return 1;
  }

  /** Grows whenever some table has changed enough that its plans should be made again. */
  long version();

  /** Changes whenever this table has. */
  default long version(Table table) {
    return version();
  }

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
