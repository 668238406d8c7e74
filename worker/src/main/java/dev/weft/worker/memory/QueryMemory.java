package dev.weft.worker.memory;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The memory account of one query on one node, or of one of its operators. Safe for many threads.
 */
public final class QueryMemory {
  /** Sixteen operators that each hold this share fill the quarter that stays free. */
  private static final int LITTLE_SHARE = 64;

  private final MemoryBudget node;
  private final long limit;
  private final @Nullable QueryMemory whole;
  private long reserved;
  private long peak;

  QueryMemory(MemoryBudget node, long limit) {
    this(node, limit, null);
  }

  private QueryMemory(MemoryBudget node, long limit, @Nullable QueryMemory whole) {
    this.node = node;
    this.limit = limit;
    this.whole = whole;
  }

  /** Opens a child account, which tracks its own peak under the same limits. */
  public QueryMemory part() {
    return new QueryMemory(node, limit, this);
  }

  public synchronized long peakBytes() {
    return peak;
  }

  /**
   * Opens an empty reservation.
   *
   * @param purpose what needs the memory, in the words of an error: "a join"
   */
  public Reservation reservation(String purpose) {
    return new Reservation(this, purpose);
  }

  /**
   * Tries to reserve for an operator that can spill instead. A quarter of each limit stays free,
   * for blocks in flight and for operators that hold little, so early operators cannot starve later
   * ones.
   *
   * @param total what the operator would then hold
   */
  synchronized boolean trySpare(long bytes, long total) {
    boolean granted;
    if (whole != null) {
      granted = whole.trySpare(bytes, total);
    } else {
      boolean little = total <= Math.min(limit, node.limit()) / LITTLE_SHARE;
      granted =
          bytes <= limit - reserved - (little ? 0 : limit / 4)
              && node.tryReserve(bytes, little ? 0 : node.limit() / 4);
    }
    if (granted) {
      count(bytes);
    }
    return granted;
  }

  synchronized void reserve(long bytes, String purpose) {
    if (whole != null) {
      whole.reserve(bytes, purpose);
    } else if (bytes > limit - reserved) {
      throw exceeded(bytes, purpose, "max_memory_usage is " + size(limit));
    } else if (!node.tryReserve(bytes, 0)) {
      throw exceeded(bytes, purpose, "all queries on the node share " + size(node.limit()));
    }
    count(bytes);
  }

  private void count(long bytes) {
    reserved += bytes;
    peak = Math.max(peak, reserved);
  }

  synchronized void release(long bytes) {
    reserved -= bytes;
    if (whole != null) {
      whole.release(bytes);
    } else {
      node.release(bytes);
    }
  }

  private WeftException exceeded(long bytes, String purpose, String limitText) {
    return new WeftException(
        ErrorCode.MEMORY_LIMIT_EXCEEDED,
        "Memory limit exceeded: the query holds %s and needs %s more for %s, but %s"
            .formatted(size(reserved), size(bytes), purpose, limitText));
  }

  private static String size(long bytes) {
    return bytes < 1 << 20
        ? bytes + " bytes"
        : String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
  }
}
