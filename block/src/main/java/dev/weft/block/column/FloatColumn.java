package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Float32 values. */
public record FloatColumn(float[] values, byte @Nullable [] nulls) implements Column {
  @Override
  public int size() {
    return values.length;
  }

  @Override
  public FloatColumn withNulls(byte @Nullable [] mask) {
    return new FloatColumn(values, mask);
  }

  @Override
  public FloatColumn take(int[] positions, int count) {
    float[] taken = new float[count];
    for (int row = 0; row < count; row++) {
      taken[row] = values[positions[row]];
    }
    return new FloatColumn(taken, NullMasks.take(nulls, positions, count));
  }

  @Override
  public FloatColumn slice(int from, int count) {
    return new FloatColumn(
        Arrays.copyOfRange(values, from, from + count), NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return (long) Float.BYTES * values.length + NullMasks.bytes(nulls);
  }
}
