package dev.weft.worker.scan;

import java.util.List;
import java.util.Map;

/** How a task's scan is divided into statements, and how much of the machine each may use. */
final class ScanTuning {
  /**
   * ClickHouse's own default. A quarter of it cost TPC-H a tenth more time; workers cut blocks if
   * they must.
   */
  private static final int LEAST_BLOCK_ROWS = 65_409;

  /**
   * Checking a runtime filter's 50,000 keys against the primary index took 60 ms of a 150 ms scan.
   * A set that large leaves few granules out, and its range is checked anyway.
   */
  private static final int MOST_KEYS_FOR_INDEX = 2_000;

  private ScanTuning() {}

  /** The buckets of each statement. The statements run one after another. */
  static List<List<Integer>> statements(List<Integer> buckets) {
    return List.of(buckets);
  }

  /** Defaults, which a user's settings override. */
  static Map<String, String> settings(int workerThreads, int blockRows) {
    return Map.of(
        "use_index_for_in_with_subqueries_max_values",
        Integer.toString(MOST_KEYS_FOR_INDEX),
        "max_threads",
        Integer.toString(workerThreads),
        "max_block_size",
        Integer.toString(Math.max(blockRows, LEAST_BLOCK_ROWS)));
  }
}
