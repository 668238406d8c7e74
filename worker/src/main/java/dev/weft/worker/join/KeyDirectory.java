package dev.weft.worker.join;

/**
 * Maps packed keys to their {@linkplain KeyRuns entries}. It is built in radix partitions that fit
 * a core's cache, each by one thread, and is then read-only.
 */
sealed interface KeyDirectory permits DenseDirectory, HashDirectory {
  int partitions();

  /** Writes the partition of each key. For words that are no build key, the result is arbitrary. */
  void assign(long[] words, int[] partitionOfRow);

  void build(KeyPartition partition, KeyRuns runs);

  /** Writes the entry of each of the first {@code rows} keys. */
  void find(long[] words, int rows, int[] entries);
}
