package dev.weft.planner.function;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.List;
import java.util.Optional;

/**
 * ClickHouse's subcolumns, such as {@code m.keys}, {@code a.size0} and {@code x.null}, which are
 * written as a tuple's fields are.
 */
final class Subcolumns {
  private Subcolumns() {}

  /** Empty if the call is not a read of one. */
  static Optional<Scalar> read(String function, List<Scalar> arguments, EngineCalls engine) {
    if (!function.equals("tupleElement")
        || arguments.size() != 2
        || !(arguments.getLast() instanceof Scalar.Constant(Value.Bytes field, _))) {
      return Optional.empty();
    }
    Scalar value = arguments.getFirst();
    Type type = value.type();
    if (type instanceof Type.Tuple || type instanceof Type.Opaque) {
      return Optional.empty();
    }
    String name = field.toString();
    if (name.equals("null") && ClickHouseTypes.canBeNull(type)) {
      return Optional.of(
          Scalars.call(Kernel.CAST, Types.UINT8, Scalars.test(Kernel.IS_NULL, value)));
    }
    boolean known =
        type instanceof Type.Array
            ? name.matches("size\\d+|null")
            : type instanceof Type.Map
                ? name.matches("keys|values|size\\d+")
                : type instanceof Type.Text && name.equals("size");
    if (!known) {
      return Optional.empty();
    }
    return Optional.of(
        name.matches("size0?")
            ? engine.call("length", value)
            : engine.call("getSubcolumn", arguments));
  }
}
