package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values of 16 bits. */
public record ShortColumn(short[] values, byte @Nullable [] nulls) implements Column {
  @Override
  public int size() {
    return values.length;
  }

  @Override
  public ShortColumn withNulls(byte @Nullable [] mask) {
    return new ShortColumn(values, mask);
  }

  @Override
  public ShortColumn take(int[] positions, int count) {
    short[] taken = new short[count];
    for (int row = 0; row < count; row++) {
      taken[row] = values[positions[row]];
    }
    return new ShortColumn(taken, NullMasks.take(nulls, positions, count));
  }

  @Override
  public ShortColumn slice(int from, int count) {
    return new ShortColumn(
        Arrays.copyOfRange(values, from, from + count), NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return (long) Short.BYTES * values.length + NullMasks.bytes(nulls);
  }
}
