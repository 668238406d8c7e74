package dev.weft.master.logical;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.block.type.Type;

/**
 * Makes the variables of one plan, and so bounds its size: CTEs, views and aliases can multiply a
 * short text.
 */
public final class Variables {
  private static final int MOST_PARTS = 5_000_000;

  private int parts;

  public Variable fresh(String name, Type type) {
    return new Variable(count(), name, type.bare());
  }

  public Variable like(Variable other) {
    return fresh(other.name(), other.type());
  }

  /** Counts a scalar's parts as if none were shared. */
  public void count(Scalar scalar) {
    count();
    scalar.arguments().forEach(this::count);
  }

  private int count() {
    if (++parts > MOST_PARTS) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "With its views, CTEs and aliases written out, the query has more than "
              + MOST_PARTS
              + " parts");
    }
    return parts;
  }
}
