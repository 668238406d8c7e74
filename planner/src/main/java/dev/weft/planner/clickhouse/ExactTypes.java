package dev.weft.planner.clickhouse;

import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import dev.weft.planner.print.Translations;
import java.util.List;

/** ClickHouse's types, as far as workers can hold and compare their values. */
final class ExactTypes {
  private ExactTypes() {}

  /**
   * Blocks lose the NULLs of a tuple or an opaque value on their way into ClickHouse, so a type
   * that has such is opaque as a whole.
   */
  static Type parse(String text) {
    Type type = TypeParser.parse(text);

    return text.contains("Nullable(Tuple")
            || text.contains("Tuple()")
            || (type.allowsNull() && type.bare() instanceof Type.Opaque)
        ? new Type.Opaque(text)
        : type;
  }

  /** As a function's argument, where LowCardinality changes no value. */
  static Type plain(Type type) {
    return ClickHouseTypes.of(type, type.allowsNull());
  }

  /**
   * Whether workers find two values equal exactly where ClickHouse's hash tables do. These tell
   * floats apart by their bits.
   */
  static boolean hasSameEquality(Type type) {
    return switch (type.bare()) {
      case Type.Floating _, Type.Opaque _ -> false;
      case Type.Array(Type element) -> hasSameEquality(element);
      case Type.Map map -> hasSameEquality(map.entry());
      case Type.Tuple(List<Type> elements, _) ->
          elements.stream().allMatch(ExactTypes::hasSameEquality);
      default -> true;
    };
  }

  /** Whether workers sort it as ClickHouse does. */
  static boolean hasSameOrder(Type type) {
    return switch (type.bare()) {
      case Type.Array(Type element) -> !element.allowsNull() && hasSameOrder(element);
      case Type.Tuple(List<Type> elements, _) ->
          elements.stream().allMatch(element -> !element.allowsNull() && hasSameOrder(element));
      default -> Translations.hasSameOrder(type.bare());
    };
  }

  /**
   * Those of some keys by which rows can be shuffled. Equal opaque values may have different bytes.
   */
  static List<Variable> hashable(List<Variable> keys) {
    return keys.stream().filter(key -> !(key.type() instanceof Type.Opaque)).distinct().toList();
  }
}
