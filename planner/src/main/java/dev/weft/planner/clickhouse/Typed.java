package dev.weft.planner.clickhouse;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A scalar with its type in ClickHouse, which may be Nullable or LowCardinality. */
record Typed(Scalar scalar, Type type) {
  private static final Type UINT32 = new Type.Int(32, false);

  static Typed string(String text) {
    return new Typed(Scalars.string(text), Types.STRING);
  }

  /** A call of ClickHouse's function, with no cast around its arguments. */
  static Typed call(String function, Type type, List<Typed> arguments) {
    return of(function, null, type, arguments);
  }

  /**
   * @param formula SQL with {@code $1}, {@code $2}, ... for the arguments; or null for a call of
   *     the name
   */
  static Typed of(String name, @Nullable String formula, Type type, List<Typed> arguments) {
    return new Typed(
        new Scalar.EngineCall(
            name,
            formula,
            arguments.stream().map(Typed::scalar).toList(),
            arguments.stream().map(argument -> ExactTypes.plain(argument.type())).toList(),
            type.bare(),
            type.allowsNull()),
        type);
  }

  Typed with(Scalar other) {
    return new Typed(other, type);
  }

  Typed castTo(Type target) {
    return type.bare().equals(target.bare())
        ? new Typed(scalar, target)
        : call("CAST", target, List.of(this, string(ExactTypes.plain(target).sql())));
  }

  /** NULL where the type cannot hold the value. */
  Typed castOrNull(Type target) {
    return call("accurateCastOrNull", target.nullable(), List.of(this, string(target.sql())));
  }

  /** The value as a key of ClickHouse's hash tables: a float's bits, and anything else as it is. */
  Typed asKey() {
    return type.bare() instanceof Type.Floating(int bits)
        ? call(
            "reinterpretAsUInt" + bits,
            (bits == Float.SIZE ? UINT32 : Types.UINT64).nullableIf(type.allowsNull()),
            List.of(this))
        : this;
  }

  /** Undoes {@link #asKey}. */
  static Scalar fromKey(Typed key, Type type) {
    return type.bare() instanceof Type.Floating(int bits)
        ? call("reinterpretAsFloat" + bits, type.nullableIf(key.type().allowsNull()), List.of(key))
            .scalar()
        : key.scalar();
  }
}
