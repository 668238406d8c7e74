package dev.weft.worker.sort;

import dev.weft.block.Block;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.OrderedLongs;
import dev.weft.worker.vector.Ordering;
import dev.weft.worker.vector.Positions;
import java.util.ArrayList;
import java.util.List;

/** An order of rows, in blocks without dictionaries. */
public final class RowOrder {
  /** What {@link #sort} needs for each row while it runs. */
  public static final int WORKING_BYTES = 2 * (Long.BYTES + Integer.BYTES);

  private final List<Type> types;
  private final SortKey[] keys;
  private final Ordering[] orderings;

  public RowOrder(List<Type> types, List<SortKey> keys) {
    this.types = types;
    this.keys = keys.toArray(SortKey[]::new);
    orderings =
        keys.stream().map(key -> Ordering.of(types.get(key.column()))).toArray(Ordering[]::new);
  }

  public int compare(Block left, int leftRow, Block right, int rightRow) {
    for (int index = 0; index < keys.length; index++) {
      SortKey key = keys[index];
      Column a = left.column(key.column());
      Column b = right.column(key.column());
      int order;
      if (types.get(key.column()).allowsNull() && (a.nullAt(leftRow) || b.nullAt(rightRow))) {
        order =
            Boolean.compare(a.nullAt(leftRow), b.nullAt(rightRow)) * (key.nullsFirst() ? -1 : 1);
      } else {
        order = orderings[index].compare(a, leftRow, b, rightRow) * (key.descending() ? -1 : 1);
      }
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** The block with no dictionary in its keys. */
  public Block comparable(Block block) {
    List<Column> columns = new ArrayList<>(block.columns());
    for (SortKey key : keys) {
      columns.set(key.column(), columns.get(key.column()).flat());
    }
    return new Block(columns, block.rows());
  }

  /** The positions of the rows, in order. Rows that tie keep their order. */
  public int[] sort(Block block) {
    return keys.length == 0
        ? Positions.all(block.rows())
        : PrefixSort.sort(prefixes(block), (left, right) -> compare(block, left, block, right));
  }

  /** For each row a long, such that a row with a smaller long sorts first. */
  long[] prefixes(Block block) {
    SortKey key = keys[0];
    Column column = block.column(key.column());
    long[] prefixes = ascendingPrefixes(types.get(key.column()), column);
    if (key.descending()) {
      for (int row = 0; row < prefixes.length; row++) {
        prefixes[row] = ~prefixes[row];
      }
    }
    byte[] nulls = column.nulls();
    for (int row = 0; nulls != null && row < nulls.length; row++) {
      if (nulls[row] != 0) {
        prefixes[row] = key.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
      }
    }
    return prefixes;
  }

  private static long[] ascendingPrefixes(Type type, Column column) {
    if (OrderedLongs.supports(type)) {
      return OrderedLongs.encode(type, column).clone();
    }
    long[] prefixes = new long[column.size()];
    if (column instanceof BytesColumn(byte[] data, int[] offsets, _)) {
      for (int row = 0; row < prefixes.length; row++) {
        long prefix = 0;
        for (int index = 0;
            index < Math.min(Long.BYTES, offsets[row + 1] - offsets[row]);
            index++) {
          prefix |= (data[offsets[row] + index] & 0xFFL) << (56 - Byte.SIZE * index);
        }
        prefixes[row] = prefix ^ Long.MIN_VALUE;
      }
    } else if (column instanceof WideColumn(long[] words, int count, _)
        && count == 2
        && !type.unsigned()) {
      for (int row = 0; row < prefixes.length; row++) {
        long saturated = words[2 * row + 1] < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        prefixes[row] = Exact.fitsLong(words, row) ? words[2 * row] : saturated;
      }
    }
    return prefixes;
  }
}
