package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.worker.vector.Exact;

/**
 * Sums values of 128 bits. It counts the wraps, so that only a total out of range is an error,
 * whatever the rows' order. The state is {@code [low word][high word][wraps | 1 if seen]}.
 */
record WideSum(int offset, Type type, Type resultType) implements Accumulator.Inline {
  @Override
  public int words() {
    return 3;
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    long[] pairs = Exact.pairs(type, arguments.column(0));
    for (int row = 0, rows = arguments.rows(); row < rows; row++) {
      int state = groups[row] + offset;
      long wraps = addPair(states, state, pairs[2 * row], pairs[2 * row + 1]);
      states[state + 2] = (states[state + 2] | 1) + 2 * wraps;
    }
  }

  @Override
  public void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (int index = 0; index < count; index++) {
      int state = groups[index] + offset;
      int source = sources[index] + offset;
      long wraps = addPair(states, state, others[source], others[source + 1]);
      long added = others[source + 2];
      states[state + 2] = (states[state + 2] | (added & 1)) + (added & ~1L) + 2 * wraps;
    }
  }

  /** Returns 1 or -1 if the sum wrapped upward or downward, and otherwise 0. */
  private static long addPair(long[] states, int state, long addedLow, long addedHigh) {
    long low = states[state];
    long high = states[state + 1];
    long sum = high + addedHigh + Exact.carry(low, addedLow, low + addedLow);
    states[state] = low + addedLow;
    states[state + 1] = sum;
    return (((high ^ sum) & (addedHigh ^ sum)) >> 63) & (addedHigh >> 63 | 1);
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    long[] pairs = new long[2 * count];
    for (int index = 0; index < count; index++) {
      int state = groups[index] + offset;
      if (states[state + 2] >> 1 != 0) {
        throw Exact.outOfRange(resultType);
      }
      pairs[2 * index] = states[state];
      pairs[2 * index + 1] = states[state + 1];
    }
    return Exact.fromPairs(resultType, pairs)
        .withNulls(Accumulator.unseen(states, groups, count, offset + 2));
  }
}
