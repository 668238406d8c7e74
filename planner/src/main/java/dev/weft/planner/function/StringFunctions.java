package dev.weft.planner.function;

import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.ClickHouseTypes;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** Types the string functions that workers have kernels for. */
final class StringFunctions {
  private final Coercions coercions;
  private final EngineCalls engine;

  private final Collations collations;

  StringFunctions(Coercions coercions, EngineCalls engine, Collations collations) {
    this.collations = collations;
    this.coercions = coercions;
    this.engine = engine;
  }

  /** A text, a pattern, and perhaps the pattern's escape character. */
  Scalar like(List<Scalar> arguments) {
    Scalar written = text(arguments.get(1));
    Scalar pattern = CollationKeys.key(written, Collation.BINARY);
    if (arguments.size() == 3) {
      if (!(pattern instanceof Scalar.Constant(Value.Bytes(byte[] bytes), _))
          || !(arguments.getLast() instanceof Scalar.Constant(Value.Bytes(byte[] escape), _))
          || escape.length != 1) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS, "ESCAPE needs a constant pattern and one ASCII character");
      }
      pattern =
          new Scalar.Constant(new Value.Bytes(withBackslashes(bytes, escape[0])), Types.STRING);
    }
    List<Scalar> sides =
        collations.searchable(
            text(arguments.getFirst()),
            collations.declaring(
                pattern instanceof Scalar.Constant ? pattern : written, collations.of(written)));
    return Scalars.call(Kernel.LIKE, Types.BOOL, sides);
  }

  private static byte[] withBackslashes(byte[] pattern, byte escape) {
    ByteArrayOutputStream result = new ByteArrayOutputStream();
    for (int index = 0; index < pattern.length; index++) {
      boolean escaped = pattern[index] == escape && index + 1 < pattern.length;
      byte next = escaped ? pattern[++index] : pattern[index];
      if (next == '\\' || (escaped && (next == '%' || next == '_'))) {
        result.write('\\');
      }
      result.write(next);
    }
    return result.toByteArray();
  }

  Scalar concatenate(List<Scalar> arguments) {
    return ClickHouseTypes.isCollection(arguments.getFirst().type())
        ? engine.call("concat", arguments)
        : Scalars.call(
            Kernel.CONCATENATE, Types.STRING, arguments.stream().map(this::text).toList());
  }

  Scalar substring(List<Scalar> arguments) {
    List<Scalar> numbers =
        arguments.stream().skip(1).map(number -> coercions.cast(number, Types.INT64)).toList();
    return Scalars.call(
        Kernel.SUBSTRING,
        Types.STRING,
        Relations.concatenate(List.of(text(arguments.getFirst())), numbers));
  }

  Scalar length(Kernel kernel, Scalar value) {
    return ClickHouseTypes.isCollection(value.type())
        ? engine.call("length", value)
        : Scalars.call(kernel, Types.INT64, text(value));
  }

  private Scalar text(Scalar value) {
    return coercions.text(value);
  }
}
