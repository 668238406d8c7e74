package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.resolved.SourceLocation;
import java.util.List;

/** MySQL's RAND and UUID. Unlike ClickHouse's, two calls that are written alike draw two values. */
final class MySqlRandom {
  private MySqlRandom() {}

  static boolean defines(String name, Coercions coercions) {
    return coercions.mysql() != null
        && (name.equalsIgnoreCase("rand") || name.equalsIgnoreCase("uuid"));
  }

  static Scalar call(
      String name, List<Scalar> arguments, SourceLocation place, EngineCalls engine) {
    boolean number = name.equalsIgnoreCase("rand");
    if (number && arguments.size() == 1) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "RAND with a seed is not supported, since rows are read in no fixed order; hash a key with CRC32 or MD5");
    }
    ScalarFunctions.checkArity(name, arguments.size(), 0, 0);
    // ClickHouse ignores the argument, which only keeps the calls apart.
    return engine.typed(
        name,
        number ? "randCanonical($1)" : "toString(generateUUIDv4($1))",
        List.of(Scalars.integer(place.offset())));
  }
}
