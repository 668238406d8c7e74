package dev.weft.worker.key;

/** A hash table that numbers keys of a fixed number of longs. */
interface PackedTable {
  int size();

  int[] insert(long[] keys);

  int[] find(long[] keys);
}
