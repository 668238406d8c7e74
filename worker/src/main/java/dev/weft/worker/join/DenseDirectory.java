package dev.weft.worker.join;

import dev.weft.worker.memory.Reservation;

/**
 * A perfect directory of keys that pack into a small range: a bitmap over the range, with a rank. A
 * key's number is the count of set bits up to its own. Six million values take about a megabyte, so
 * misses are decided in the cache. A partition is a part of the range.
 */
final class DenseDirectory implements KeyDirectory {
  /** At 12 bytes for 64 values, a key then takes about as much as it would in a hash table. */
  private static final long MOST_VALUES_PER_KEY = 256;

  /** A range that is cheap however few keys it has. */
  private static final long SMALL_RANGE = 1 << 18;

  private final long[] bits;
  private final int[] keysBefore;

  /** By number, from 1. A partition's numbers start after its offset. */
  private final int[] entryOfKey;

  /** The log of the bitmap's words in a partition. */
  private final int wordsLog;

  DenseDirectory(long mostKey, int rows, int partitionsLog, Reservation memory) {
    bits = memory.longs(mostKey / Long.SIZE + 1);
    keysBefore = memory.ints(bits.length);
    entryOfKey = memory.ints(rows + 1L);
    wordsLog =
        Math.max(0, Integer.SIZE - Integer.numberOfLeadingZeros(bits.length - 1) - partitionsLog);
  }

  static boolean suits(KeyPacking packing, int rows) {
    long most = Math.min(Math.max(SMALL_RANGE, MOST_VALUES_PER_KEY * rows), (long) Long.SIZE << 30);
    return packing.width() == 1 && Long.compareUnsigned(packing.mostFirstWord(), most) < 0;
  }

  @Override
  public int partitions() {
    return ((bits.length - 1) >>> wordsLog) + 1;
  }

  @Override
  public void assign(long[] words, int[] partitionOfRow) {
    for (int row = 0; row < partitionOfRow.length; row++) {
      partitionOfRow[row] = (int) (words[row] >>> (6 + wordsLog));
    }
  }

  @Override
  public void build(KeyPartition partition, KeyRuns runs) {
    long[] keys = partition.words();
    for (long key : keys) {
      bits[(int) (key >>> 6)] |= 1L << key;
    }
    int offset = partition.offset();
    int end = (int) Math.min(bits.length, (partition.number() + 1L) << wordsLog);
    int distinct = 0;
    for (int word = partition.number() << wordsLog; word < end; word++) {
      keysBefore[word] = offset + distinct;
      distinct += Long.bitCount(bits[word]);
    }
    int[] keyOfRow = new int[keys.length];
    for (int row = 0; row < keys.length; row++) {
      int word = (int) (keys[row] >>> 6);
      keyOfRow[row] = keysBefore[word] + Long.bitCount(bits[word] << ~keys[row]) - offset - 1;
    }
    System.arraycopy(
        runs.entries(partition, keyOfRow, distinct, distinct), 0, entryOfKey, offset + 1, distinct);
  }

  @Override
  public void find(long[] words, int rows, int[] entries) {
    for (int row = 0; row < rows; row++) {
      long word = words[row] >>> 6;
      int number = 0;
      if (word < bits.length) {
        // The key's own bit becomes the sign, with the bits of smaller keys below it.
        long upToKey = bits[(int) word] << ~words[row];
        number = (keysBefore[(int) word] + Long.bitCount(upToKey)) & (int) (upToKey >> 63);
      }
      entries[row] = number;
    }
    // In a pass of its own, more of these cache misses overlap.
    for (int row = 0; row < rows; row++) {
      entries[row] = entryOfKey[entries[row]];
    }
  }
}
