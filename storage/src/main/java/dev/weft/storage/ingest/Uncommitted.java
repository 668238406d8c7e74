package dev.weft.storage.ingest;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What a node holds of an insert or a change, until it is published or aborted. */
public interface Uncommitted {
  /** The buckets whose new rows are in the object store. */
  List<Integer> shared();

  /**
   * Hands it to the timeline. Done once the node needs the commit log's record no more. If that
   * fails, it may be called again.
   */
  CompletableFuture<?> commit(long time);

  /** Stops any work on it, and drops its rows. It blocks, and is idempotent. */
  void discard();

  /** Whether it may stay unpublished after {@link #commit} is done. */
  default boolean isLazy() {
    return false;
  }

  /** Where further rows of it are staged. */
  default StagedInsert staged() {
    throw StagedInsert.aborted();
  }
}
