package dev.weft.worker.sort;

import com.google.common.primitives.Booleans;
import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.NullMasks;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.OrderedLongs;
import dev.weft.worker.vector.Ordering;
import dev.weft.worker.vector.Positions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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

  int compare(int key, Column left, int leftRow, Column right, int rightRow) {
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
    return BlockSort.positions(this, block);
  }

  /** For each row, 1 if it does not tie with the row before it, and otherwise 0. */
  public byte[] changes(Block block) {
    byte[] changes = new byte[block.rows()];
    for (int key = 0; key < keys.length; key++) {
      Column column = block.column(keys[key].column());
      if (OrderedLongs.supports(type(key)) && !NullMasks.any(column.nulls())) {
        long[] values = OrderedLongs.encode(type(key), column);
        for (int row = 1; row < changes.length; row++) {
          long difference = values[row] ^ values[row - 1];
          changes[row] |= (byte) ((difference | -difference) >>> 63);
        }
      } else {
        for (int row = 1; row < changes.length; row++) {
          if (changes[row] == 0 && compare(key, column, row - 1, column, row) != 0) {
            changes[row] = 1;
          }
        }
      }
    }
    return changes;
  }

  List<SortKey> keys() {
    return Arrays.asList(keys);
  }

  Type type(int key) {
    return types.get(keys[key].column());
  }

  /** Returns a prefix of each row's first key: a row with a smaller long sorts first. */
  long[] prefixes(Block block) {
    SortKey key = keys[0];
    Column column = block.column(key.column());
    long[] prefixes = new long[block.rows()];
    long flip = key.descending() ? -1 : 0;
    Digits digits = Digits.of(type(0), column);
    if (column instanceof WideColumn wide && wide.wordsPerValue() == 2 && !type(0).unsigned()) {
      // Sums are this wide, and mostly fit their low word.
      long[] words = wide.words();
      for (int row = 0; row < prefixes.length; row++) {
        long saturated = words[2 * row + 1] < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        prefixes[row] = (Exact.fitsLong(words, row) ? words[2 * row] : saturated) ^ flip;
      }
    } else if (digits != null) {
      digits.read(0, Positions.all(prefixes.length), 0, prefixes.length, flip, prefixes);
    }
    byte[] nulls = column.nulls();
    for (int row = 0; nulls != null && row < nulls.length; row++) {
      if (nulls[row] != 0) {
        prefixes[row] = key.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
      }
    }
    return prefixes;
  }
}
