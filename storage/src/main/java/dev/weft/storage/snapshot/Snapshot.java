package dev.weft.storage.snapshot;

import dev.weft.catalog.BucketTables;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** An MVCC snapshot: a node's tables as they were at one timestamp. Safe for many threads. */
public interface Snapshot extends AutoCloseable {
  /** A snapshot for a node that takes no inserts. */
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
   * Opens a statement on some tables while no insert is published into them. ClickHouse chooses a
   * statement's parts as it opens it.
   */
  <T> T opening(Collection<Long> tableIds, Supplier<T> open);

  /** A table expression for some buckets, which is valid only within {@link #opening}. */
  String source(long tableId, List<Integer> buckets);

  /**
   * Promises that no more statements will be opened on any other table, so that inserts into those
   * need not wait.
   */
  default void keepOnly(Set<Long> tableIds) {}

  /** It is called once. */
  @Override
  void close();
}
