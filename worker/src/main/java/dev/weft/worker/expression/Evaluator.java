package dev.weft.worker.expression;

import dev.weft.block.column.Column;
import dev.weft.worker.vector.Positions;

/** A compiled expression. It has no state, and is safe for many threads. */
@FunctionalInterface
public interface Evaluator {
  /** For one or more rows, a value for each; or a single value, if that holds for all. */
  Column evaluate(Rows rows);

  /** A value for each row. */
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
