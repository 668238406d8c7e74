package dev.weft.planner.logical;

import dev.weft.block.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * A column of a logical plan. One relation defines it, and it keeps its identity through those
 * above.
 */
public record Variable(int id, String name, Type type, @Nullable Declared declared)
    implements Scalar {
  public Variable(int id, String name, Type type) {
    this(id, name, type, null);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Variable variable && variable.id == id;
  }

  @Override
  public int hashCode() {
    return id;
  }
}
