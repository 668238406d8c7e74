package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A dictionary-encoded column: row {@code i} is row {@code ids[i]} of the dictionary, which is
 * flat, has no NULL, and may hold unused or repeated values. The id under a NULL is valid too. Any
 * column of a scalar type may come in this form.
 */
public record DictionaryColumn(Column dictionary, int[] ids, byte @Nullable [] nulls)
    implements Column {
  @Override
  public int size() {
    return ids.length;
  }

  @Override
  public DictionaryColumn withNulls(byte @Nullable [] mask) {
    return new DictionaryColumn(dictionary, ids, mask);
  }

  @Override
  public DictionaryColumn take(int[] positions, int count) {
    IntColumn taken = new IntColumn(ids, nulls).take(positions, count);
    return new DictionaryColumn(dictionary, taken.values(), taken.nulls());
  }

  @Override
  public DictionaryColumn slice(int from, int count) {
    return new DictionaryColumn(
        dictionary,
        Arrays.copyOfRange(ids, from, from + count),
        NullMasks.slice(nulls, from, count));
  }

  @Override
  public long bytes() {
    return dictionary.bytes() + (long) Integer.BYTES * ids.length + NullMasks.bytes(nulls);
  }

  @Override
  public Column flat() {
    return dictionary.take(ids, ids.length).withNulls(nulls);
  }
}
