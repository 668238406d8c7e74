package dev.weft.deploy.config;

import static dev.weft.deploy.config.NodeMemory.LEAST_HEAP;

/** How a node's one budget is divided. All figures are bytes. */
public final class NodeMemory {
  /**
   * The fixed overhead: the JVM's own tables, code and stacks, and the resident parts of
   * ClickHouse's code.
   */
  private static final long FIXED = 448L << 20;

  private static final long LEAST_ENGINE = 256L << 20;

  public static final long LEAST_HEAP = 128L << 20;
  private static final long LEAST_BUFFERS = 128L << 20;

  /** The largest heap with compressed references. */
  private static final long MOST_DEFAULT_HEAP = 31L << 30;

  private NodeMemory() {}

  /** Two fifths of a budget, in whole MiB. */
  public static long usualHeap(long budget) {
    return Math.clamp((budget * 2 / 5) >> 20 << 20, LEAST_HEAP, MOST_DEFAULT_HEAP);
  }

  /**
   * The usual heap, or less if ClickHouse would not get its minimum. So any budget from {@code
   * least(LEAST_HEAP)} on has room for its default heap.
   */
  public static long defaultHeap(long budget) {
    long room = (budget >> 20 << 20) - FIXED - LEAST_ENGINE;
    long most = Math.min(room - LEAST_BUFFERS, room / 5 * 4);
    return Math.clamp(most >> 20 << 20, LEAST_HEAP, usualHeap(budget));
  }

  /** The least budget for a heap, rounded up to the MiB in which errors name it. */
  public static long least(long heap) {
    return Math.ceilDiv(besidesEngine(heap) + LEAST_ENGINE, 1 << 20) << 20;
  }

  /** Netty's buffers, which lie outside the heap. */
  public static long buffers(long heap) {
    return Math.clamp(heap / 4, LEAST_BUFFERS, 1L << 30);
  }

  /** The part of the budget that is not ClickHouse's. */
  public static long besidesEngine(long heap) {
    return heap + buffers(heap) + FIXED;
  }
}
