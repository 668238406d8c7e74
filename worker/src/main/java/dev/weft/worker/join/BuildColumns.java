package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.type.Types;
import dev.weft.worker.key.KeyTable;
import dev.weft.worker.memory.Reservation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the build side's columns for one probe. Once a small build side's strings have been
 * copied twice over, they are dictionary-encoded, so that later operators move and compare ids.
 */
final class BuildColumns {
  /** Every block counts its dictionary among its bytes, so that must stay small. */
  private static final long MOST_BYTES = 2 << 20;

  private final Reservation memory;
  private final long[] taken;
  private final @Nullable Column[] encoded;

  BuildColumns(int columns, Reservation memory) {
    this.memory = memory;
    taken = new long[columns];
    encoded = new Column[columns];
  }

  Column take(Block build, int index, Pairs pairs) {
    Column column = encoded[index];
    if (column == null) {
      column = build.column(index);
      taken[index] += pairs.size();
      if (column instanceof BytesColumn strings
          && taken[index] > 2L * build.rows()
          && strings.bytes() <= MOST_BYTES) {
        column = encode(strings);
        encoded[index] = column;
      }
    }
    return column.take(pairs.buildRows(), pairs.size());
  }

  private Column encode(BytesColumn strings) {
    KeyTable table = new KeyTable(List.of(Types.STRING), memory);
    int[] ids = table.insert(new Block(List.of(strings), strings.size()));
    int[] rowOfEntry = new int[table.size()];
    for (int row = 0; row < ids.length; row++) {
      rowOfEntry[ids[row]] = row;
    }
    Column column =
        new DictionaryColumn(
            strings.take(rowOfEntry, rowOfEntry.length).withNulls(null), ids, strings.nulls());
    memory.grow(column.bytes());
    return column;
  }
}
