package dev.weft.worker.scan;

import dev.weft.ckbridge.embedded.ThreadNiceness;
import dev.weft.worker.scheduling.QueryThreads;
import java.util.Map;

/** ClickHouse's settings for a scan, and how much of the machine it may use. */
final class ScanTuning {
  /**
   * ClickHouse's own default. A quarter of it cost TPC-H a tenth more time; workers cut blocks if
   * they must.
   */
  private static final int LEAST_BLOCK_ROWS = 65_409;

  /**
   * ClickHouse's 1 MB makes blocks of wide rows small, which cost a filtered scan a tenth more
   * time.
   */
  private static final int BLOCK_BYTES = 8 << 20;

  private ScanTuning() {}

  /** Defaults, which a user's settings override. */
  static Map<String, String> settings(int blockRows) {
    return Map.of(
        "preferred_block_size_bytes",
        Integer.toString(BLOCK_BYTES),
        "max_block_size",
        Integer.toString(Math.max(blockRows, LEAST_BLOCK_ROWS)));
  }

  /** An embedded engine shares its cores with the workers. A server has its own. */
  static Map<String, String> embedded(QueryThreads.Share queryThreads) {
    return Map.of(
        // A scan has threads of its own, so handing its reads to a pool only adds a switch.
        "local_filesystem_read_method",
        "pread",
        "max_threads",
        Integer.toString(queryThreads.statementThreads().getAsInt()),
        // It takes effect only in a process that may also raise priorities.
        "os_threads_nice_value_query",
        Integer.toString(queryThreads.yielding() ? ThreadNiceness.MOST : 0));
  }
}
