package dev.weft.planner.logical;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Makes the variables of one plan, and so bounds its size: CTEs, views and aliases can multiply a
 * short text.
 */
public final class Variables {
  private static final int MOST_COLUMNS = 100_000;
  private static final int MOST_PARTS = 5_000_000;

  private int columns;
  private int parts;

  public Variable fresh(String name, Type type) {
    return fresh(name, type, null);
  }

  public Variable fresh(String name, Type type, @Nullable Declared declared) {
    check(++columns, MOST_COLUMNS, "columns");
    return new Variable(columns, name, type.bare(), declared);
  }

  public Variable like(Variable other) {
    return fresh(other.name(), other.type(), other.declared());
  }

  /** Counts a scalar's nodes against the limit, as if none were shared. */
  public void count(Scalar scalar) {
    check(++parts, MOST_PARTS, "parts of expressions");
    scalar.arguments().forEach(this::count);
  }

  private static void check(int count, int most, String what) {
    if (count > most) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "With its views, CTEs and aliases written out, the query has more than "
              + most
              + " "
              + what);
    }
  }
}
