package dev.weft.block.column;

import org.jspecify.annotations.Nullable;

/**
 * The values of one column. A column does not know its type, only its layout: see {@link Columns}.
 * Its arrays are exactly as long as its rows need, and nobody writes to them once it is built. The
 * value under a NULL is arbitrary.
 */
public sealed interface Column
    permits ByteColumn,
        ShortColumn,
        IntColumn,
        LongColumn,
        FloatColumn,
        DoubleColumn,
        WideColumn,
        BytesColumn,
        DictionaryColumn,
        ArrayColumn,
        TupleColumn {
  int size();

  /** One byte a row, 1 for NULL and otherwise 0; or null if no row is NULL. */
  byte @Nullable [] nulls();

  /** The same values under another null mask. */
  Column withNulls(byte @Nullable [] nulls);

  /** The rows at the first {@code count} positions, in that order. */
  Column take(int[] positions, int count);

  Column slice(int from, int count);

  /** The bytes of heap that the arrays hold. */
  long bytes();

  default boolean nullAt(int row) {
    byte[] nulls = nulls();
    return nulls != null && nulls[row] != 0;
  }

  /** The same values, with no dictionary at the top. */
  default Column flat() {
    return this;
  }
}
