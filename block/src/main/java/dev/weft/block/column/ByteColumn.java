package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values of 8 bits. A Bool is 0 or 1. */
public record ByteColumn(byte[] values, byte @Nullable [] nulls) implements Column {
  @Override
  public int size() {
    return values.length;
  }

  @Override
  public ByteColumn withNulls(byte @Nullable [] mask) {
    return new ByteColumn(values, mask);
  }

  @Override
  public ByteColumn take(int[] positions, int count) {
    byte[] taken = new byte[count];
    for (int row = 0; row < count; row++) {
      taken[row] = values[positions[row]];
    }
    return new ByteColumn(taken, NullMasks.take(nulls, positions, count));
  }

  @Override
  public ByteColumn slice(int from, int count) {
    return new ByteColumn(
        Arrays.copyOfRange(values, from, from + count), NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return (long) Byte.BYTES * values.length + NullMasks.bytes(nulls);
  }
}
