package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function. Its state for a group is a few longs at a fixed offset from the group's
 * address, in an array that it shares with the keys and the other states. A state of zeros has seen
 * no rows.
 */
interface Accumulator {
  /**
   * An accumulator whose states hold no pointer, so that they can be copied to another table or to
   * disk.
   */
  interface Inline extends Accumulator {
    /**
     * Merges the state at each source address into that of a group, in order. The two arrays may be
     * one.
     */
    void merge(long[] states, int[] groups, long[] others, int[] sources, int count);
  }

  /** The longs that a state takes. */
  int words();

  /** Accumulates each row into the group at its address. No argument is NULL. */
  void add(long[] states, int[] groups, Block arguments);

  Column result(long[] states, int[] groups, int count);

  /** Copies one word of each group's state. */
  static long[] gather(long[] states, int[] groups, int count, int offset) {
    long[] words = new long[count];
    for (int index = 0; index < count; index++) {
      words[index] = states[groups[index] + offset];
    }
    return words;
  }

  /** A null mask for the groups in whose states a word is 0. */
  static byte @Nullable [] unseen(long[] states, int[] groups, int count, int offset) {
    byte[] nulls = null;
    for (int index = 0; index < count; index++) {
      if (states[groups[index] + offset] == 0) {
        nulls = nulls == null ? new byte[count] : nulls;
        nulls[index] = 1;
      }
    }
    return nulls;
  }
}
