package dev.weft.block;

import dev.weft.block.type.Type;
import java.util.List;
import java.util.stream.IntStream;

/** A column's name and type. */
public record Field(String name, Type type) {
  public static List<Type> types(List<Field> fields) {
    return fields.stream().map(Field::type).toList();
  }

  /**
   * Fields named {@code c0}, {@code c1} and so on, as exchanges and fed statements name their
   * columns.
   */
  public static List<Field> numbered(List<Type> types) {
    return IntStream.range(0, types.size())
        .mapToObj(index -> new Field("c" + index, types.get(index)))
        .toList();
  }
}
