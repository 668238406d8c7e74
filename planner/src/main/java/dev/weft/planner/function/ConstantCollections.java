package dev.weft.planner.function;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Builds and casts constant arrays and tuples. Asking ClickHouse would cost two statements for each
 * tuple of a long list.
 */
final class ConstantCollections {
  private ConstantCollections() {}

  /** Empty unless all the fields are constants. */
  static Optional<Scalar> tuple(List<Scalar> fields) {
    return of(
        fields,
        new Type.Tuple(
            fields.stream()
                .map(field -> ClickHouseTypes.of(field.type(), Scalars.isNull(field)))
                .toList(),
            List.of()));
  }

  /** The elements have one type. */
  static Optional<Scalar> array(List<Scalar> elements) {
    return elements.isEmpty()
        ? Optional.empty()
        : of(
            elements,
            new Type.Array(
                ClickHouseTypes.of(
                    elements.getFirst().type(), elements.stream().anyMatch(Scalars::isNull))));
  }

  /** Empty unless the value is a constant, and the casts of its parts give constants. */
  static Optional<Scalar> cast(Scalar value, Type to, Coercions coercions) {
    if (!(value instanceof Scalar.Constant(Value.Items(List<Value> items), Type from))
        || !pairsByPosition(from, to)) {
      return Optional.empty();
    }
    return of(
        IntStream.range(0, items.size())
            .mapToObj(
                index ->
                    coercions.cast(
                        new Scalar.Constant(items.get(index), part(from, index).bare()),
                        part(to, index)))
            .toList(),
        to);
  }

  /** ClickHouse pairs the fields of two named tuples by name. */
  private static boolean pairsByPosition(Type from, Type to) {
    if (from instanceof Type.Tuple(List<Type> fields, List<String> names)
        && to instanceof Type.Tuple(List<Type> wanted, List<String> others)) {
      return fields.size() == wanted.size()
          && (names.isEmpty() || others.isEmpty() || names.equals(others));
    }
    return from instanceof Type.Array && to instanceof Type.Array;
  }

  private static Optional<Scalar> of(List<Scalar> parts, Type type) {
    List<Value> values = new ArrayList<>();
    for (Scalar part : parts) {
      if (!(part instanceof Scalar.Constant constant)
          || (constant.isNull() && !part(type, values.size()).allowsNull())) {
        return Optional.empty();
      }
      values.add(constant.value());
    }
    return Optional.of(new Scalar.Constant(new Value.Items(List.copyOf(values)), type));
  }

  private static Type part(Type collection, int index) {
    return collection instanceof Type.Tuple(List<Type> fields, _)
        ? fields.get(index)
        : ((Type.Array) collection).element();
  }
}
