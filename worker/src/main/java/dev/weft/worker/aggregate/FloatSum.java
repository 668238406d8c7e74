package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.DoubleColumn;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Floats;
import java.util.Arrays;

/** Sums floats as doubles. */
final class FloatSum implements Accumulator {
  private final Reservation memory;
  private double[] sums = {};
  private byte[] seen = {};

  FloatSum(Reservation memory) {
    this.memory = memory;
  }

  @Override
  public void ensure(int groups) {
    sums = memory.ensure(sums, groups);
    seen = memory.ensure(seen, groups);
  }

  @Override
  public void add(int[] groups, Block arguments) {
    double[] values = Floats.doubles(arguments.column(0));
    for (int row = 0; row < groups.length; row++) {
      sums[groups[row]] += values[row];
      seen[groups[row]] = 1;
    }
  }

  @Override
  public Column result(int from, int count) {
    return new DoubleColumn(
        Arrays.copyOfRange(sums, from, from + count), Accumulator.unseen(seen, from, count));
  }
}
