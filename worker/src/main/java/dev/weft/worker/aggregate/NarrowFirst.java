package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.worker.vector.Floats;

/** ANY_VALUE of values that fit a long: the first. The state is {@code [value][-1 if seen]}. */
record NarrowFirst(int offset, Type type) implements Accumulator.Inline {
  @Override
  public int words() {
    return 2;
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    long[] values = bits(arguments.column(0));
    for (int row = 0, rows = arguments.rows(); row < rows; row++) {
      int state = groups[row] + offset;
      states[state] |= values[row] & ~states[state + 1];
      states[state + 1] = -1;
    }
  }

  @Override
  public void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (int index = 0; index < count; index++) {
      int state = groups[index] + offset;
      states[state] |= others[sources[index] + offset] & ~states[state + 1];
      states[state + 1] |= others[sources[index] + offset + 1];
    }
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    return column(Accumulator.gather(states, groups, count, offset))
        .withNulls(Accumulator.unseen(states, groups, count, offset + 1));
  }

  private long[] bits(Column column) {
    if (!(type.bare() instanceof Type.Floating)) {
      return Columns.widen(type, column);
    }
    double[] values = Floats.doubles(column);
    long[] bits = new long[column.size()];
    for (int row = 0; row < bits.length; row++) {
      bits[row] = Double.doubleToRawLongBits(values[row]);
    }
    return bits;
  }

  private Column column(long[] bits) {
    if (!(type.bare() instanceof Type.Floating)) {
      return Columns.narrow(bits, type.width());
    }
    double[] values = new double[bits.length];
    for (int row = 0; row < bits.length; row++) {
      values[row] = Double.longBitsToDouble(bits[row]);
    }
    return Floats.column(type, values);
  }
}
