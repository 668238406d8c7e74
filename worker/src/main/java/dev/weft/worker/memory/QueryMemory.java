package dev.weft.worker.memory;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What one query holds on one node, or one operator's part of that. Safe for many threads. */
public final class QueryMemory {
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

  /** A part that has a peak of its own, under the same limits. */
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

  /** Whether operators that can give memory back should: half of a limit is in use. */
  public synchronized boolean underPressure() {
    return whole != null
        ? whole.underPressure()
        : reserved > limit / 2 || node.reserved() > node.limit() / 2;
  }

  synchronized void reserve(long bytes, String purpose) {
    if (whole != null) {
      whole.reserve(bytes, purpose);
    } else if (bytes > limit - reserved) {
      throw exceeded(bytes, purpose, "max_memory_usage is " + size(limit));
    } else if (!node.tryReserve(bytes)) {
      throw exceeded(bytes, purpose, "all queries on the node share " + size(node.limit()));
    }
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
