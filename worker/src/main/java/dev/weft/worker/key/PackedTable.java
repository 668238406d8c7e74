package dev.weft.worker.key;

/** Numbers keys that take the same number of longs each. */
interface PackedTable {
  int size();

  int[] insert(long[] keys);

  int[] find(long[] keys);
}
