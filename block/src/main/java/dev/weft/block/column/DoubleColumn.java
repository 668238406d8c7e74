package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Float64 values. */
public record DoubleColumn(double[] values, byte @Nullable [] nulls) implements Column {
  @Override
  public int size() {
    return values.length;
  }

  @Override
  public DoubleColumn withNulls(byte @Nullable [] mask) {
    return new DoubleColumn(values, mask);
  }

  @Override
  public DoubleColumn take(int[] positions, int count) {
    double[] taken = new double[count];
    for (int row = 0; row < count; row++) {
      taken[row] = values[positions[row]];
    }
    return new DoubleColumn(taken, NullMasks.take(nulls, positions, count));
  }

  @Override
  public DoubleColumn slice(int from, int count) {
    return new DoubleColumn(
        Arrays.copyOfRange(values, from, from + count), NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return (long) Double.BYTES * values.length + NullMasks.bytes(nulls);
  }
}
