package dev.weft.planner.function;

import dev.weft.block.type.Type;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.List;
import java.util.stream.IntStream;

/** Casts arrays, maps and tuples. Their elements are rounded and checked as any other value is. */
record CollectionCasts(Coercions coercions, EngineCalls engine) {
  /** The value with its elements converted, if ClickHouse's own cast could wrap or cut one. */
  Scalar withElementsCast(Scalar value, Type to) {
    if (!needsCare(value.type(), to)) {
      return value;
    }
    if (value.type() instanceof Type.Tuple(List<Type> fields, _)) {
      Scalar present = engine.call("assumeNotNull", value);
      Scalar converted =
          engine.call(
              "tuple",
              IntStream.range(0, fields.size())
                  .mapToObj(
                      index ->
                          coercions.cast(
                              engine.call("tupleElement", present, Scalars.integer(index + 1L)),
                              parts(to).get(index)))
                  .toList());
      return engine.isPadded(value)
          ? Scalars.choose(
              Scalars.test(Kernel.IS_NULL, value), Scalars.none(converted.type()), converted)
          : converted;
    }
    Type own = parts(value.type()).getFirst();
    Variable element = engine.lambdaParameter(own);
    return engine.call(
        "arrayMap",
        new Scalar.Lambda(List.of(element), coercions.cast(element, parts(to).getFirst())),
        coercions.cast(value, new Type.Array(own)));
  }

  private static boolean needsCare(Type from, Type to) {
    List<Type> own = parts(from);
    List<Type> wanted = parts(to);
    if (!own.isEmpty()) {
      // ClickHouse pairs the fields of two named tuples by name.
      boolean inOrder =
          from instanceof Type.Tuple(_, List<String> names)
              ? to instanceof Type.Tuple(_, List<String> others)
                  && (names.isEmpty() || others.isEmpty() || names.equals(others))
              : !(to instanceof Type.Tuple);
      return inOrder
          && own.size() == wanted.size()
          && IntStream.range(0, own.size())
              .anyMatch(index -> needsCare(own.get(index).bare(), wanted.get(index).bare()));
    }
    boolean numeric = to instanceof Type.Int || to instanceof Type.Decimal;
    if (numeric && (from instanceof Type.Int || from instanceof Type.Decimal)) {
      return Numbers.scale(from) != Numbers.scale(to)
          || !Numbers.range(to).contains(Numbers.range(from));
    }
    return !from.equals(to)
        && !(from instanceof Type.Nothing)
        && (numeric || Coercions.isTemporal(to));
  }

  /** A tuple's fields, an array's element or a map's entry. */
  private static List<Type> parts(Type type) {
    return switch (type) {
      case Type.Array(Type element) -> List.of(element);
      case Type.Map map -> List.of(map.entry());
      case Type.Tuple(List<Type> fields, _) -> fields;
      default -> List.of();
    };
  }
}
