package dev.weft.worker.expression;

import dev.weft.block.column.Column;

/**
 * The loop of a kernel that gives NULL for NULL. {@link StrictCall} spares it all special cases.
 */
@FunctionalInterface
interface Function {
  /**
   * Computes every row, or throws; an {@link ArithmeticException} stands for an overflow.
   *
   * @param arguments without dictionaries, and with null masks that it ignores. Each has {@code
   *     rows} values or one
   */
  Column apply(Column[] arguments, int rows);

  /** What to AND a row with to index an argument: 0 for a constant, and otherwise all ones. */
  static int mask(Column argument) {
    return argument.size() == 1 ? 0 : -1;
  }
}
