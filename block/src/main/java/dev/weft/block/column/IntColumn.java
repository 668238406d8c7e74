package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values of 32 bits. */
public record IntColumn(int[] values, byte @Nullable [] nulls) implements Column {
  @Override
  public int size() {
    return values.length;
  }

  @Override
  public IntColumn withNulls(byte @Nullable [] mask) {
    return new IntColumn(values, mask);
  }

  @Override
  public IntColumn take(int[] positions, int count) {
    int[] taken = new int[count];
    for (int row = 0; row < count; row++) {
      taken[row] = values[positions[row]];
    }
    return new IntColumn(taken, NullMasks.take(nulls, positions, count));
  }

  @Override
  public IntColumn slice(int from, int count) {
    return new IntColumn(
        Arrays.copyOfRange(values, from, from + count), NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return (long) Integer.BYTES * values.length + NullMasks.bytes(nulls);
  }
}
