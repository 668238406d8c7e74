package dev.weft.worker.expression;

import dev.weft.block.column.Column;

/**
 * The vectorized loop of a strict function, one that gives NULL for NULL. {@link StrictCall}
 * handles NULLs, constants and dictionaries for it.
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

  /** A mask for a row's index into an argument: 0 for a constant, and otherwise all ones. */
  static int mask(Column argument) {
    return argument.size() == 1 ? 0 : -1;
  }
}
