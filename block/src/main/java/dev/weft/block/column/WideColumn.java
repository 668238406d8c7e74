package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values of 128 or 256 bits: {@code wordsPerValue} longs a row, the least significant first. */
public record WideColumn(long[] words, int wordsPerValue, byte @Nullable [] nulls)
    implements Column {
  @Override
  public int size() {
    return words.length / wordsPerValue;
  }

  @Override
  public WideColumn withNulls(byte @Nullable [] mask) {
    return new WideColumn(words, wordsPerValue, mask);
  }

  @Override
  public WideColumn take(int[] positions, int count) {
    long[] taken = new long[count * wordsPerValue];
    for (int word = 0; word < wordsPerValue; word += 2) {
      for (int row = 0; row < count; row++) {
        int source = positions[row] * wordsPerValue + word;
        taken[row * wordsPerValue + word] = words[source];
        taken[row * wordsPerValue + word + 1] = words[source + 1];
      }
    }
    return new WideColumn(taken, wordsPerValue, NullMasks.take(nulls, positions, count));
  }

  @Override
  public WideColumn slice(int from, int count) {
    long[] part = Arrays.copyOfRange(words, from * wordsPerValue, (from + count) * wordsPerValue);
    return new WideColumn(part, wordsPerValue, NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return (long) Long.BYTES * words.length + NullMasks.bytes(nulls);
  }
}
