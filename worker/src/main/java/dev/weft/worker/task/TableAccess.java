package dev.weft.worker.task;

import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Lets a query read the node's buckets. */
@FunctionalInterface
public interface TableAccess {
  /**
   * Keeps some tables from being dropped, once the node has applied a catalog version. It must not
   * block.
   *
   * @return what lets go of the tables
   */
  CompletableFuture<Runnable> open(long catalogVersion, Set<Long> tableIds);
}
