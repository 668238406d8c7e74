package dev.weft.storage.snapshot;

import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Lets a query read the node's buckets. Nothing here blocks. */
@FunctionalInterface
public interface TableAccess {
  /**
   * Opens a snapshot of some tables once the node has applied a catalog version, or fails if
   * buckets have moved since. The tables are not dropped until the snapshot is closed.
   *
   * @param pinned the query whose pinned timestamp to read at; or empty for the present
   */
  CompletableFuture<Snapshot> open(String pinned, long catalogVersion, Set<Long> tableIds);

  /** Forgets a query's pin, if it has one. */
  default void release(String query) {}
}
