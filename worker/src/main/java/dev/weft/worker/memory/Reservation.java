package dev.weft.worker.memory;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.Arrays;

/** The memory of one operator's state, claimed before it is allocated. Safe for many threads. */
public final class Reservation {
  private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

  private final QueryMemory query;
  private final String purpose;
  private long bytes;
  private long promised;

  Reservation(QueryMemory query, String purpose) {
    this.query = query;
    this.purpose = purpose;
  }

  /** Claims more, or fails the query. */
  public synchronized void grow(long more) {
    query.reserve(Math.max(bytes + more, promised) - held(), purpose);
    bytes += more;
  }

  public synchronized void shrink(long fewer) {
    query.release(held() - Math.max(bytes - fewer, promised));
    bytes -= fewer;
  }

  /**
   * Tries to set aside room to grow to {@code total} bytes. An operator that is refused must spill
   * or flush.
   */
  public synchronized boolean promise(long total) {
    if (total > held() && !query.trySpare(total - held(), total)) {
      return false;
    }
    promised = Math.max(promised, total);
    return true;
  }

  /** Releases the promised bytes that were not used. */
  public synchronized void settle() {
    query.release(held() - bytes);
    promised = 0;
  }

  /** Releases everything. The reservation may be used again. */
  public synchronized void clear() {
    settle();
    shrink(bytes);
  }

  private long held() {
    return Math.max(bytes, promised);
  }

  public synchronized long bytes() {
    return bytes;
  }

  public long[] longs(long length) {
    return new long[claim(length, Long.BYTES)];
  }

  public int[] ints(long length) {
    return new int[claim(length, Integer.BYTES)];
  }

  /** The array, or a copy of it that has at least this length. */
  public long[] ensure(long[] array, long length) {
    return length <= array.length
        ? array
        : Arrays.copyOf(array, enlarge(array.length, length, Long.BYTES));
  }

  public double[] ensure(double[] array, long length) {
    return length <= array.length
        ? array
        : Arrays.copyOf(array, enlarge(array.length, length, Double.BYTES));
  }

  public int[] ensure(int[] array, long length) {
    return length <= array.length
        ? array
        : Arrays.copyOf(array, enlarge(array.length, length, Integer.BYTES));
  }

  public byte[] ensure(byte[] array, long length) {
    return length <= array.length
        ? array
        : Arrays.copyOf(array, enlarge(array.length, length, Byte.BYTES));
  }

  /** The old array and the new one both exist during the copy, so there must be room for both. */
  private int enlarge(int oldLength, long needed, int width) {
    int length = claim(Math.max(needed, Math.min(2L * oldLength, LARGEST_ARRAY)), width);
    shrink((long) oldLength * width);
    return length;
  }

  private int claim(long length, int width) {
    if (length > LARGEST_ARRAY) {
      throw new WeftException(
          ErrorCode.MEMORY_LIMIT_EXCEEDED,
          "Memory limit exceeded: " + purpose + " would hold more than 2^31 values on one node");
    }
    grow(length * width);
    return (int) length;
  }
}
