package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Types;
import dev.weft.worker.memory.Reservation;
import java.util.Arrays;

/** Counts rows, or adds up partial counts. */
final class Count implements Accumulator {
  private final boolean ofCounts;
  private final Reservation memory;
  private long[] counts = {};

  Count(boolean ofCounts, Reservation memory) {
    this.ofCounts = ofCounts;
    this.memory = memory;
  }

  @Override
  public void ensure(int groups) {
    counts = memory.ensure(counts, groups);
  }

  @Override
  public void add(int[] groups, Block arguments) {
    if (ofCounts) {
      long[] partial = Columns.widen(Types.INT64, arguments.column(0));
      for (int row = 0; row < groups.length; row++) {
        counts[groups[row]] += partial[row];
      }
    } else {
      for (int group : groups) {
        counts[group]++;
      }
    }
  }

  @Override
  public Column result(int from, int count) {
    return new LongColumn(Arrays.copyOfRange(counts, from, from + count), null);
  }
}
