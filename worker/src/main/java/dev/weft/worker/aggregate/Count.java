package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Types;

/** Counts rows, or adds up partial counts. */
record Count(int offset, boolean ofCounts) implements Accumulator.Inline {
  @Override
  public int words() {
    return 1;
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    int rows = arguments.rows();
    if (ofCounts) {
      long[] partial = Columns.widen(Types.INT64, arguments.column(0));
      for (int row = 0; row < rows; row++) {
        states[groups[row] + offset] += partial[row];
      }
    } else {
      for (int row = 0; row < rows; row++) {
        states[groups[row] + offset]++;
      }
    }
  }

  @Override
  public void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (int index = 0; index < count; index++) {
      states[groups[index] + offset] += others[sources[index] + offset];
    }
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    return new LongColumn(Accumulator.gather(states, groups, count, offset), null);
  }
}
