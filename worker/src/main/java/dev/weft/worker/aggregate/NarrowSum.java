package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.worker.vector.Exact;

/**
 * Sums integers and decimals of up to 64 bits in 127 bits, which they cannot overflow. The state is
 * {@code [low word][high word | 1 if seen]}.
 */
record NarrowSum(int offset, Type type, Type resultType) implements Accumulator.Inline {
  @Override
  public int words() {
    return 2;
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    long[] values = Columns.widen(type, arguments.column(0));
    long signMask = type.unsigned() ? 0 : -1;
    for (int row = 0, rows = arguments.rows(); row < rows; row++) {
      int state = groups[row] + offset;
      long low = states[state];
      long value = values[row];
      long sum = low + value;
      states[state] = sum;
      states[state + 1] =
          (states[state + 1] | 1) + 2 * (((value >> 63) & signMask) + Exact.carry(low, value, sum));
    }
  }

  @Override
  public void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (int index = 0; index < count; index++) {
      int state = groups[index] + offset;
      long low = states[state];
      long addedLow = others[sources[index] + offset];
      long addedHigh = others[sources[index] + offset + 1];
      long sum = low + addedLow;
      states[state] = sum;
      states[state + 1] =
          (states[state + 1] | (addedHigh & 1))
              + (addedHigh & ~1L)
              + 2 * Exact.carry(low, addedLow, sum);
    }
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    long[] pairs = new long[2 * count];
    for (int index = 0; index < count; index++) {
      pairs[2 * index] = states[groups[index] + offset];
      pairs[2 * index + 1] = states[groups[index] + offset + 1] >> 1;
    }
    return Exact.fromPairs(resultType, pairs)
        .withNulls(Accumulator.unseen(states, groups, count, offset + 1));
  }
}
