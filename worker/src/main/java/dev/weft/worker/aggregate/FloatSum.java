package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.DoubleColumn;
import dev.weft.worker.vector.Floats;

/**
 * Sums floats as doubles. The state is the sum with its sign bit flipped, so an empty one is -0,
 * which no sum of rows is.
 */
record FloatSum(int offset) implements Accumulator.Inline {
  @Override
  public int words() {
    return 1;
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    double[] values = Floats.doubles(arguments.column(0));
    for (int row = 0, rows = arguments.rows(); row < rows; row++) {
      int state = groups[row] + offset;
      // Adding 0.0 turns -0.0 into 0.0.
      states[state] = state(sum(states[state]) + (values[row] + 0.0));
    }
  }

  @Override
  public void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (int index = 0; index < count; index++) {
      int state = groups[index] + offset;
      states[state] = state(sum(states[state]) + sum(others[sources[index] + offset]));
    }
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    double[] sums = new double[count];
    for (int index = 0; index < count; index++) {
      sums[index] = sum(states[groups[index] + offset]) + 0.0;
    }
    return new DoubleColumn(sums, Accumulator.unseen(states, groups, count, offset));
  }

  private static double sum(long state) {
    return Double.longBitsToDouble(state ^ Long.MIN_VALUE);
  }

  private static long state(double sum) {
    return Double.doubleToRawLongBits(sum) ^ Long.MIN_VALUE;
  }
}
