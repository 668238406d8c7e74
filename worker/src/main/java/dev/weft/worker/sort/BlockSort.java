package dev.weft.worker.sort;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.NullMasks;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One sort of a block's rows. It sorts by one digit of one key at a time, and goes on only in the
 * runs that tie. So it mostly reads each value once, and compares no rows.
 */
final class BlockSort {
  /** What is needed of one key's column. */
  private record Key(
      @Nullable Digits digits,
      IntBinaryOperator order,
      byte @Nullable [] nulls,
      boolean nullsFirst,
      long flip) {}

  private final RowOrder order;
  private final Block block;
  private final int keyCount;
  private final PositionSort positions;

  /** The keys that ties have led to so far. */
  private final List<Key> reached = new ArrayList<>();

  private BlockSort(RowOrder order, Block block) {
    this.order = order;
    this.block = block;
    keyCount = order.keys().size();
    positions = new PositionSort(block.rows());
  }

  static int[] positions(RowOrder order, Block block) {
    BlockSort sort = new BlockSort(order, block);
    sort.byKey(0, 0, block.rows());
    return sort.positions.rows();
  }

  private void byKey(int index, int from, int to) {
    if (to - from < 2 || index == keyCount) {
      return;
    }
    if (reached.size() == index) {
      reached.add(key(index));
    }
    Key key = reached.get(index);
    byte[] nulls = key.nulls();
    if (nulls == null) {
      byDigit(key, index, 0, from, to);
      return;
    }
    int[] rows = positions.rows();
    long[] words = positions.words();
    int flip = key.nullsFirst() ? 1 : 0;
    int split = to;
    for (int position = from; position < to; position++) {
      int later = nulls[rows[position]] ^ flip;
      words[position] = later;
      split -= later;
    }
    positions.byWords(from, to);
    if (key.nullsFirst()) {
      byKey(index + 1, from, split);
      byDigit(key, index, 0, split, to);
    } else {
      byDigit(key, index, 0, from, split);
      byKey(index + 1, split, to);
    }
  }

  private void byDigit(Key key, int index, int digit, int from, int to) {
    Digits digits = key.digits();
    if (digits == null || digit == digits.count()) {
      byComparing(key, index, from, to);
      return;
    }
    long[] words = positions.words();
    digits.read(digit, positions.rows(), from, to, key.flip(), words);
    positions.byWords(from, to);
    if (index == keyCount - 1 && digits.count() == 1) {
      return;
    }
    for (int start = from, end; start < to; start = end) {
      long word = words[start];
      end = start + 1;
      while (end < to && words[end] == word) {
        end++;
      }
      if (end - start == 1) {
        continue;
      }
      if (digits.endsAt(digit, word ^ key.flip())) {
        byKey(index + 1, start, end);
      } else {
        byDigit(key, index, digit + 1, start, end);
      }
    }
  }

  private void byComparing(Key key, int index, int from, int to) {
    int[] rows = positions.rows();
    positions.byComparing(from, to, key.order());
    for (int start = from, end; index + 1 < keyCount && start < to; start = end) {
      end = start + 1;
      while (end < to && key.order().applyAsInt(rows[start], rows[end]) == 0) {
        end++;
      }
      byKey(index + 1, start, end);
    }
  }

  private Key key(int index) {
    SortKey key = order.keys().get(index);
    Type type = order.type(index);
    Column column = block.column(key.column());
    return new Key(
        Digits.of(type, column),
        (left, right) -> order.compare(index, column, left, column, right),
        type.allowsNull() && NullMasks.any(column.nulls()) ? column.nulls() : null,
        key.nullsFirst(),
        key.descending() ? -1 : 0);
  }
}
