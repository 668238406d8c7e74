package dev.weft.planner.print;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;

/**
 * Turns values of the types that the codec lacks into strings, and back. An aggregate's state has
 * such a cast. Any other value rides in the state of {@code any}, since its text would lose the
 * types inside it.
 */
public final class OpaqueValues {
  private OpaqueValues() {}

  /** Clients get a state as its bytes, and any other value as its text. */
  public static boolean isState(Type.Opaque type) {
    return type.declaration().startsWith("AggregateFunction(");
  }

  /** A Variant's own NULL becomes the column's. */
  public static String encode(String sql, Type.Opaque type) {
    return isState(type)
        ? bytes(sql, type)
        : "if(isNull(" + sql + "), NULL, " + bytes(sql, type) + ")";
  }

  public static String decode(String sql, Type.Opaque type) {
    String present =
        "coalesce("
            + sql
            + ", "
            + bytes("defaultValueOfTypeName(" + SqlText.string(type.sql()) + ")", type)
            + ")";
    return isState(type)
        ? SqlText.cast(present, type)
        : "finalizeAggregation(CAST("
            + present
            + " AS AggregateFunction(any, "
            + type.sql()
            + ")))";
  }

  private static String bytes(String sql, Type.Opaque type) {
    return SqlText.cast(
        isState(type) ? sql : "initializeAggregation('anyState', " + sql + ")", Types.STRING);
  }
}
