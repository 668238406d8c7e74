package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Exact;
import java.util.Arrays;

/**
 * Sums integers and decimals in 128 bits, which values of 64 bits cannot overflow. For wider values
 * it also counts the wraps, so that only a total out of range is an error, whatever the rows'
 * order.
 */
final class ExactSum implements Accumulator {
  private final Type type;
  private final Type resultType;
  private final boolean wide;
  private final Reservation memory;
  private long[] sums = {};
  private long[] wraps = {};
  private byte[] seen = {};

  ExactSum(Type type, Type resultType, Reservation memory) {
    this.type = type;
    this.resultType = resultType;
    this.wide = type.width() > Long.BYTES;
    this.memory = memory;
  }

  @Override
  public void ensure(int groups) {
    sums = memory.ensure(sums, 2L * groups);
    seen = memory.ensure(seen, groups);
    wraps = memory.ensure(wraps, wide ? groups : 0);
  }

  @Override
  public void add(int[] groups, Block arguments) {
    if (wide) {
      addPairs(groups, Exact.pairs(type, arguments.column(0)));
    } else {
      addLongs(groups, Columns.widen(type, arguments.column(0)), type.unsigned() ? 0 : -1);
    }
  }

  private void addLongs(int[] groups, long[] values, long signMask) {
    for (int row = 0; row < groups.length; row++) {
      int group = groups[row];
      long low = sums[2 * group];
      long sum = low + values[row];
      sums[2 * group] = sum;
      sums[2 * group + 1] += ((values[row] >> 63) & signMask) + Exact.carry(low, values[row], sum);
      seen[group] = 1;
    }
  }

  private void addPairs(int[] groups, long[] pairs) {
    for (int row = 0; row < groups.length; row++) {
      int group = groups[row];
      long low = sums[2 * group];
      long high = sums[2 * group + 1];
      long addedHigh = pairs[2 * row + 1];
      long lowSum = low + pairs[2 * row];
      long highSum = high + addedHigh + Exact.carry(low, pairs[2 * row], lowSum);
      if (((high ^ highSum) & (addedHigh ^ highSum)) < 0) {
        wraps[group] += addedHigh < 0 ? -1 : 1;
      }
      sums[2 * group] = lowSum;
      sums[2 * group + 1] = highSum;
      seen[group] = 1;
    }
  }

  @Override
  public Column result(int from, int count) {
    for (int group = from; wide && group < from + count; group++) {
      if (wraps[group] != 0) {
        throw Exact.outOfRange(resultType);
      }
    }
    return Exact.fromPairs(resultType, Arrays.copyOfRange(sums, 2 * from, 2 * (from + count)))
        .withNulls(Accumulator.unseen(seen, from, count));
  }
}
