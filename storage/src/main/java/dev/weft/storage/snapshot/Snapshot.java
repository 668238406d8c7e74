package dev.weft.storage.snapshot;

import dev.weft.catalog.BucketTables;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;

/** A node's tables as they were at one time. Safe for many threads. */
public interface Snapshot extends AutoCloseable {
  /** For a node to which no insert comes. */
  static Snapshot unchanging(Runnable onClose) {
    return new Snapshot() {
      @Override
      public <T> T opening(Collection<Long> tableIds, Supplier<T> open) {
        return open.get();
      }

      @Override
      public String source(long tableId, List<Integer> buckets) {
        return BucketTables.over(tableId, buckets);
      }

      @Override
      public void close() {
        onClose.run();
      }
    };
  }

  /**
   * Opens a statement on some tables, which no insert changes meanwhile. ClickHouse chooses a
   * statement's parts as it opens it.
   */
  <T> T opening(Collection<Long> tableIds, Supplier<T> open);

  /** A table expression for some buckets, which holds only within {@link #opening}. */
  String source(long tableId, List<Integer> buckets);

  /** It is called once. */
  @Override
  void close();
}
