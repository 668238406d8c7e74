package dev.weft.worker.scan;

import java.util.List;
import java.util.Map;

/** How a task's scan is divided into statements, and how much of the machine each may use. */
final class ScanTuning {
  /** Smaller blocks cost ClickHouse too much; workers cut them if they must. */
  private static final int LEAST_BLOCK_ROWS = 16_384;

  private ScanTuning() {}

  /** The buckets of each statement. The statements run one after another. */
  static List<List<Integer>> statements(List<Integer> buckets) {
    return List.of(buckets);
  }

  /** Defaults, which a user's settings override. */
  static Map<String, String> settings(int workerThreads, int blockRows) {
    return Map.of(
        "max_threads", Integer.toString(workerThreads),
        "max_block_size", Integer.toString(Math.max(blockRows, LEAST_BLOCK_ROWS)));
  }
}
