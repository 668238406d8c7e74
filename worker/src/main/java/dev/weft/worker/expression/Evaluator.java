package dev.weft.worker.expression;

import dev.weft.block.column.Column;
import dev.weft.worker.vector.Positions;

/** A compiled expression. It has no state, and is safe for many threads. */
@FunctionalInterface
public interface Evaluator {
  /**
   * Evaluates one or more rows. The result has a value for each row, or a single value if it is
   * constant.
   */
  Column evaluate(Rows rows);

  /** Like {@link #evaluate}, with a constant expanded to every row. */
  default Column column(Rows rows) {
    Column column = evaluate(rows);
    return column.size() == rows.count()
        ? column
        : column.take(new int[rows.count()], rows.count());
  }

  /** The rows for which this condition is true. */
  default int[] matches(Rows rows) {
    return Positions.where(Positions.truth(column(rows)), true);
  }
}
