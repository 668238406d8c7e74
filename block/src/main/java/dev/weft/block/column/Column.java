package dev.weft.block.column;

import org.jspecify.annotations.Nullable;

/**
 * An immutable vector of one column's values. It knows only its physical layout, and not its type:
 * see {@link Columns}. Its arrays are exactly as long as its rows need. The value under a NULL is
 * arbitrary.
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

  /** Returns the same values without dictionary encoding at the top level. */
  default Column flat() {
    return this;
  }
}
