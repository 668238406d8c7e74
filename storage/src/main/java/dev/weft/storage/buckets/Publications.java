package dev.weft.storage.buckets;

/**
 * What the rest of a node's storage needs from the part that brings committed rows into buckets.
 * Its methods block.
 */
public interface Publications {
  /** Returns once a table's committed inserts are in its buckets, and its others are aborted. */
  void settle(long tableId);

  /** Returns once the inserts that have committed so far are in a table's buckets. Others go on. */
  default void flush(long tableId) {}

  /** The same for all tables, but for those that fail. */
  default void flush() {}

  /** Runs a step while nothing is published into a table. */
  default void betweenInserts(long tableId, Runnable step) {
    step.run();
  }
}
