package dev.weft.master.print;

import dev.weft.block.type.Type;

/** Where ClickHouse's types differ from a plan's. */
public final class ClickHouseTypes {
  private ClickHouseTypes() {}

  public static boolean canBeNull(Type type) {
    return switch (type.bare()) {
      case Type.Array _, Type.Map _, Type.Tuple _, Type.Opaque _ -> false;
      default -> true;
    };
  }

  /** The type as ClickHouse can have it. */
  public static Type of(Type type, boolean nullable) {
    return type.nullableIf(type.bare() instanceof Type.Nothing || (nullable && canBeNull(type)));
  }
}
