package dev.weft.planner.print;

import dev.weft.block.type.Type;

/** Where ClickHouse's types differ from a plan's. */
public final class ClickHouseTypes {
  private ClickHouseTypes() {}

  public static boolean isCollection(Type type) {
    return type instanceof Type.Array || type instanceof Type.Map || type instanceof Type.Tuple;
  }

  public static boolean canBeNull(Type type) {
    return !isCollection(type.bare()) && !(type.bare() instanceof Type.Opaque);
  }

  /** The type as ClickHouse can have it. */
  public static Type of(Type type, boolean nullable) {
    return type.nullableIf(type.bare() instanceof Type.Nothing || (nullable && canBeNull(type)));
  }
}
