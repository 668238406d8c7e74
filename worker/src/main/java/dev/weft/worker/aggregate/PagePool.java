package dev.weft.worker.aggregate;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Recycles the arrays of full-sized pages among all queries. A page outlives young collections, so
 * a new one would be zeroed, copied by the collector, and then left in the old generation. The idle
 * pages are held softly, and yield to any other need for the heap.
 */
final class PagePool {
  /** 32 KiB: the last pages of all partitions together waste 4 MiB on average. */
  static final int WORDS = 4096;

  private static final long MOST_IDLE = Runtime.getRuntime().maxMemory() / 6 / (Long.BYTES * WORDS);

  private static SoftReference<Deque<long[]>> idle = new SoftReference<>(null);

  private PagePool() {}

  /** An array with arbitrary contents. */
  static long[] take() {
    long[] page = poll();
    return page == null ? new long[WORDS] : page;
  }

  /** Takes an array that nothing refers to any more. */
  static synchronized void give(long[] page) {
    Deque<long[]> pages = idle.get();
    if (pages == null) {
      pages = new ArrayDeque<>();
      idle = new SoftReference<>(pages);
    }
    if (pages.size() < MOST_IDLE) {
      pages.push(page);
    }
  }

  private static synchronized long @Nullable [] poll() {
    Deque<long[]> pages = idle.get();
    return pages == null ? null : pages.poll();
  }
}
