package dev.weft.master.print;

import dev.weft.block.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;

/** Turns values of the types that the codec lacks into strings, and back. */
final class OpaqueValues {
  private OpaqueValues() {}

  static String encode(String sql, Type.Opaque type) {
    return SqlText.cast(sql, Types.STRING);
  }

  /** The string may be the NULL that an outer join padded it with. */
  static String decode(String sql, Type.Opaque type) {
    return SqlText.cast("assumeNotNull(" + sql + ")", type);
  }
}
