package dev.weft.block;

import dev.weft.block.type.Type;
import java.util.List;

/** A column's name and type. */
public record Field(String name, Type type) {
  public static List<Type> types(List<Field> fields) {
    return fields.stream().map(Field::type).toList();
  }
}
