package dev.weft.worker.expression;

import dev.weft.block.Block;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.worker.key.KeyTable;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.OrderedLongs;
import dev.weft.worker.vector.Ordering;
import java.util.List;

/** The six comparisons, and IN. */
final class Comparisons {
  /** The outcomes that a comparison accepts, as bits. */
  private static final int BELOW = 1;

  private static final int SAME = 2;
  private static final int ABOVE = 4;

  private Comparisons() {}

  static Function of(Kernel kernel, Type left, Type right) {
    int accepted =
        switch (kernel) {
          case EQUAL -> SAME;
          case NOT_EQUAL -> BELOW | ABOVE;
          case LESS -> BELOW;
          case LESS_OR_EQUAL -> BELOW | SAME;
          case GREATER -> ABOVE;
          case GREATER_OR_EQUAL -> ABOVE | SAME;
          default -> throw new IllegalArgumentException(kernel + " is no comparison");
        };
    if (OrderedLongs.supports(left) && OrderedLongs.supports(right)) {
      return (arguments, rows) ->
          compareLongs(
              OrderedLongs.encode(left, arguments[0]),
              OrderedLongs.encode(right, arguments[1]),
              rows,
              accepted);
    }
    Type wider = left.width() < right.width() ? right : left;
    Ordering ordering = Ordering.of(wider);
    return (arguments, rows) -> {
      Column a = Exact.widen(left, wider, arguments[0]);
      Column b = Exact.widen(right, wider, arguments[1]);
      int leftMask = Function.mask(a);
      int rightMask = Function.mask(b);
      byte[] result = new byte[rows];
      for (int row = 0; row < rows; row++) {
        int order = Integer.signum(ordering.compare(a, row & leftMask, b, row & rightMask));
        result[row] = (byte) ((accepted >> (order + 1)) & 1);
      }
      return new ByteColumn(result, null);
    };
  }

  private static Column compareLongs(long[] left, long[] right, int rows, int accepted) {
    int leftMask = left.length == 1 ? 0 : -1;
    int rightMask = right.length == 1 ? 0 : -1;
    byte[] result = new byte[rows];
    for (int row = 0; row < rows; row++) {
      long a = left[row & leftMask];
      long b = right[row & rightMask];
      result[row] = (byte) ((accepted >> (1 + below(b, a) - below(a, b))) & 1);
    }
    return new ByteColumn(result, null);
  }

  /**
   * Returns 1 if a < b, without a branch to mispredict: the difference's sign, corrected for
   * overflow.
   */
  private static int below(long a, long b) {
    long difference = a - b;
    return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> 63);
  }

  static Function inSet(Type type, List<Value> values, Reservation memory) {
    KeyTable set = new KeyTable(List.of(type), memory);
    set.insert(new Block(List.of(Columns.of(type, values)), values.size()));
    return (arguments, rows) -> {
      int[] numbers = set.find(new Block(List.of(arguments[0]), rows));
      byte[] result = new byte[rows];
      for (int row = 0; row < rows; row++) {
        result[row] = (byte) (~numbers[row] >>> 31);
      }
      return new ByteColumn(result, null);
    };
  }
}
