package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values of 64 bits. */
public record LongColumn(long[] values, byte @Nullable [] nulls) implements Column {
  @Override
  public int size() {
    return values.length;
  }

  @Override
  public LongColumn withNulls(byte @Nullable [] mask) {
    return new LongColumn(values, mask);
  }

  @Override
  public LongColumn take(int[] positions, int count) {
    long[] taken = new long[count];
    for (int row = 0; row < count; row++) {
      taken[row] = values[positions[row]];
    }
    return new LongColumn(taken, NullMasks.take(nulls, positions, count));
  }

  @Override
  public LongColumn slice(int from, int count) {
    return new LongColumn(
        Arrays.copyOfRange(values, from, from + count), NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return (long) Long.BYTES * values.length + NullMasks.bytes(nulls);
  }
}
