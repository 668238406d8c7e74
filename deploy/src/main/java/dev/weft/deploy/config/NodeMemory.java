package dev.weft.deploy.config;

/** How a node's one budget is divided. All figures are bytes. */
public final class NodeMemory {
  /** The JVM's own tables, code and stacks, and the parts of ClickHouse's code that get used. */
  private static final long FIXED = 448L << 20;

  static final long LEAST_ENGINE = 256L << 20;

  private NodeMemory() {}

  /** Netty's buffers, which lie outside the heap. */
  public static long buffers(long heap) {
    return Math.clamp(heap / 4, 128L << 20, 1L << 30);
  }

  /** The rest of the budget is ClickHouse's. */
  public static long besidesEngine(long heap) {
    return heap + buffers(heap) + FIXED;
  }
}
