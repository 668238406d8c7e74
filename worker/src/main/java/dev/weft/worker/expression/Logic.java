package dev.weft.worker.expression;

import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.Column;
import dev.weft.worker.vector.Positions;
import java.util.Arrays;
import java.util.List;

/** Three-valued logic, and the tests that look at NULL. */
final class Logic {
  private Logic() {}

  /**
   * AND or OR, with short-circuit evaluation: each argument is computed only for the rows that are
   * still undecided.
   *
   * @param deciding the value that settles a row: true for OR
   */
  static Evaluator connective(boolean deciding, List<Evaluator> arguments) {
    byte decided = (byte) (deciding ? 1 : 0);
    return rows -> {
      int[] open = Positions.all(rows.count());
      byte[] unknown = null;
      for (int index = 0; index < arguments.size() && open.length > 0; index++) {
        Column column = arguments.get(index).column(rows.keep(open));
        byte[] values = ((ByteColumn) column.flat()).values();
        byte[] nulls = column.nulls();
        if (nulls != null) {
          unknown = unknown == null ? new byte[rows.count()] : unknown;
          for (int row = 0; row < open.length; row++) {
            unknown[open[row]] |= nulls[row];
          }
        }
        int[] next = new int[open.length];
        int count = 0;
        for (int row = 0; row < open.length; row++) {
          next[count] = open[row];
          count += ((values[row] ^ decided) & 1) | (nulls == null ? 0 : nulls[row]);
        }
        open = Arrays.copyOf(next, count);
      }
      byte[] result = new byte[rows.count()];
      Arrays.fill(result, decided);
      byte[] nulls = unknown == null ? null : new byte[result.length];
      for (int row : open) {
        result[row] ^= 1;
        if (nulls != null && unknown != null) {
          nulls[row] = unknown[row];
        }
      }
      return new ByteColumn(result, nulls);
    };
  }

  static Column not(Column[] arguments, int rows) {
    byte[] values = ((ByteColumn) arguments[0]).values();
    byte[] result = new byte[rows];
    for (int row = 0; row < rows; row++) {
      result[row] = (byte) (values[row] ^ 1);
    }
    return new ByteColumn(result, null);
  }

  static Evaluator isNull(Evaluator argument) {
    return rows -> {
      byte[] nulls = argument.evaluate(rows).nulls();
      return new ByteColumn(nulls == null ? new byte[1] : nulls, null);
    };
  }

  static Evaluator notDistinct(Function equal, List<Evaluator> arguments) {
    return rows -> {
      Column left = arguments.get(0).evaluate(rows).flat();
      Column right = arguments.get(1).evaluate(rows).flat();
      int count = Math.max(left.size(), right.size());
      byte[] result = ((ByteColumn) equal.apply(new Column[] {left, right}, count)).values();
      for (int row = 0; row < count; row++) {
        boolean leftNull = left.nullAt(row & Function.mask(left));
        boolean rightNull = right.nullAt(row & Function.mask(right));
        if (leftNull || rightNull) {
          result[row] = (byte) (leftNull == rightNull ? 1 : 0);
        }
      }
      return new ByteColumn(result, null);
    };
  }
}
