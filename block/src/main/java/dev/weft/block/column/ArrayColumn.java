package dev.weft.block.column;

import org.jspecify.annotations.Nullable;

/**
 * Arrays and maps: row {@code i} is the elements from {@code offsets[i]} up to {@code offsets[i +
 * 1]}.
 */
public record ArrayColumn(Column elements, int[] offsets, byte @Nullable [] nulls)
    implements Column {
  @Override
  public int size() {
    return offsets.length - 1;
  }

  @Override
  public ArrayColumn withNulls(byte @Nullable [] mask) {
    return new ArrayColumn(elements, offsets, mask);
  }

  @Override
  public ArrayColumn take(int[] positions, int count) {
    int[] takenOffsets = Offsets.take(offsets, positions, count);
    int[] elementPositions = new int[takenOffsets[count]];
    for (int row = 0; row < count; row++) {
      int source = offsets[positions[row]];
      for (int target = takenOffsets[row]; target < takenOffsets[row + 1]; target++) {
        elementPositions[target] = source++;
      }
    }
    return new ArrayColumn(
        elements.take(elementPositions, elementPositions.length),
        takenOffsets,
        NullMasks.take(nulls, positions, count));
  }

  @Override
  public ArrayColumn slice(int from, int count) {
    return new ArrayColumn(
        elements.slice(offsets[from], offsets[from + count] - offsets[from]),
        Offsets.slice(offsets, from, count),
        NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return elements.bytes() + (long) Integer.BYTES * offsets.length + NullMasks.bytes(nulls);
  }
}
