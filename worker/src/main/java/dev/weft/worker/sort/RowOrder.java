package dev.weft.worker.sort;

import com.google.common.primitives.Booleans;
import dev.weft.block.Block;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.OrderedLongs;
import dev.weft.worker.vector.Ordering;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;

/** An order of rows, in blocks without dictionaries. */
public final class RowOrder {

  private final List<Type> types;
  private final SortKey[] keys;
  private final Ordering[] orderings;
  private final boolean[] nullable;

  public RowOrder(List<Type> types, List<SortKey> keys) {
    this.types = types;
    this.keys = keys.toArray(SortKey[]::new);
    orderings =
        keys.stream().map(key -> Ordering.of(types.get(key.column()))).toArray(Ordering[]::new);
    nullable =
        Booleans.toArray(keys.stream().map(key -> types.get(key.column()).allowsNull()).toList());
  }

  /** What {@link #sort} needs for each row while it runs. */
  public long workingBytes() {
    return 2L * (Long.BYTES + Integer.BYTES) + (long) Long.BYTES * keys.length;
  }

  public int compare(Block left, int leftRow, Block right, int rightRow) {
    for (int index = 0; index < keys.length; index++) {
      int column = keys[index].column();
      int order = compare(index, left.column(column), leftRow, right.column(column), rightRow);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  private int compare(int key, Column left, int leftRow, Column right, int rightRow) {
    if (nullable[key] && (left.nullAt(leftRow) || right.nullAt(rightRow))) {
      return Boolean.compare(left.nullAt(leftRow), right.nullAt(rightRow))
          * (keys[key].nullsFirst() ? -1 : 1);
    }
    return orderings[key].compare(left, leftRow, right, rightRow)
        * (keys[key].descending() ? -1 : 1);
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
    PrefixSort sort = new PrefixSort(block.rows());
    sort(block, sort, new ArrayList<>(), 0, 0, block.rows());
    return sort.rows();
  }

  /** Sorts a range by one key, and each run of its ties by the keys after it. */
  private void sort(
      Block block, PrefixSort sort, List<SortedKey> reached, int key, int from, int to) {
    if (to - from < 2 || key == keys.length) {
      return;
    }
    if (reached.size() == key) {
      Column column = block.column(keys[key].column());
      reached.add(
          new SortedKey(
              prefixes(block, keys[key]),
              (left, right) -> compare(key, column, left, column, right)));
    }
    long[] prefixes = reached.get(key).prefixes();
    IntBinaryOperator order = reached.get(key).order();
    int[] rows = sort.rows();
    sort.byPrefix(from, to, prefixes);
    for (int start = from, end; start < to; start = end) {
      end = start + 1;
      while (end < to && prefixes[rows[end]] == prefixes[rows[start]]) {
        end++;
      }
      sort.sort(start, end, order);
      for (int first = start, last; key + 1 < keys.length && first < end; first = last) {
        last = first + 1;
        while (last < end && order.applyAsInt(rows[first], rows[last]) == 0) {
          last++;
        }
        sort(block, sort, reached, key + 1, first, last);
      }
    }
  }

  private record SortedKey(long[] prefixes, IntBinaryOperator order) {}

  /** Returns each row's normalized key prefix: a row with a smaller long sorts first. */
  long[] prefixes(Block block) {
    return prefixes(block, keys[0]);
  }

  private long[] prefixes(Block block, SortKey key) {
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
