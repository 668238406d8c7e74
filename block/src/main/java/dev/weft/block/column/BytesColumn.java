package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Strings: row {@code i} is {@code data[offsets[i]]} up to {@code data[offsets[i + 1]]}, and the
 * first offset is 0.
 */
public record BytesColumn(byte[] data, int[] offsets, byte @Nullable [] nulls) implements Column {
  @Override
  public int size() {
    return offsets.length - 1;
  }

  public int length(int row) {
    return offsets[row + 1] - offsets[row];
  }

  @Override
  public BytesColumn withNulls(byte @Nullable [] mask) {
    return new BytesColumn(data, offsets, mask);
  }

  @Override
  public BytesColumn take(int[] positions, int count) {
    int[] takenOffsets = Offsets.take(offsets, positions, count);
    byte[] taken = new byte[takenOffsets[count]];
    for (int row = 0; row < count; row++) {
      int start = takenOffsets[row];
      ShortCopies.append(
          data, offsets[positions[row]], taken, start, takenOffsets[row + 1] - start);
    }
    return new BytesColumn(taken, takenOffsets, NullMasks.take(nulls, positions, count));
  }

  @Override
  public BytesColumn slice(int from, int count) {
    return new BytesColumn(
        Arrays.copyOfRange(data, offsets[from], offsets[from + count]),
        Offsets.slice(offsets, from, count),
        NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return data.length + (long) Integer.BYTES * offsets.length + NullMasks.bytes(nulls);
  }
}
