package dev.weft.worker.join;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.type.Types;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.worker.vector.Ordering;
import java.util.List;

/** Dictionary-encodes strings. */
final class StringDictionary {
  private StringDictionary() {}

  /** The same rows over a dictionary without repeated entries. */
  static DictionaryColumn encode(BytesColumn strings) {
    BytesColumn values = strings.withNulls(null);
    int rows = values.size();
    long[] hashes = BucketFunction.hash(List.of(Types.STRING), List.of(values), rows);
    Ordering ordering = Ordering.of(Types.STRING);
    // A cell holds an id plus one, and the table is at most half full.
    int[] cells = new int[4 * Integer.highestOneBit(rows + 1)];
    int[] rowOfId = new int[rows];
    int[] ids = new int[rows];
    int entries = 0;
    for (int row = 0; row < rows; row++) {
      int cell = (int) hashes[row] & (cells.length - 1);
      while (cells[cell] != 0
          && ordering.compare(values, row, values, rowOfId[cells[cell] - 1]) != 0) {
        cell = (cell + 1) & (cells.length - 1);
      }
      if (cells[cell] == 0) {
        rowOfId[entries] = row;
        cells[cell] = ++entries;
      }
      ids[row] = cells[cell] - 1;
    }
    return new DictionaryColumn(values.take(rowOfId, entries), ids, strings.nulls());
  }
}
