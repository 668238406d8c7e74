package dev.weft.block.codec;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.Concatenation;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Converts Weft's types and values to ones that ClickHouse and its clients accept. ClickHouse has
 * no Nullable Array, Map or Tuple, so such a NULL becomes empty, or a tuple of defaults.
 */
public final class ClickHouseForm {
  private ClickHouseForm() {}

  /** Like {@link NativeWriter#encode}, for ClickHouse or one of its clients. */
  public static ByteBuffer encode(List<Field> fields, Block block) {
    return NativeWriter.encode(fields(fields), block(fields, block));
  }

  public static List<Field> fields(List<Field> fields) {
    return fields.stream().map(field -> new Field(field.name(), type(field.type()))).toList();
  }

  /** Returns the block with its values converted to the types that {@link #fields} gives. */
  public static Block block(List<Field> fields, Block block) {
    return new Block(columns(Field.types(fields), block.columns()), block.rows());
  }

  /** The type that ClickHouse sees. An opaque one is a String. */
  public static Type type(Type type) {
    return switch (type.bare()) {
      case Type.Array(Type element) -> new Type.Array(type(element));
      case Type.Map(Type key, Type value) -> new Type.Map(type(key), type(value));
      case Type.Tuple(List<Type> elements, List<String> names) ->
          new Type.Tuple(elements.stream().map(ClickHouseForm::type).toList(), names);
      case Type.Opaque _ -> Types.STRING.nullableIf(type.allowsNull());
      default -> type instanceof Type.OrNull ? type.nullable() : type;
    };
  }

  public static Column column(Type type, Column column) {
    return switch (type.bare()) {
      case Type.Array(Type element) -> arrays(element, withoutNulls(type, column));
      case Type.Map map -> arrays(map.entry(), withoutNulls(type, column));
      case Type.Tuple(List<Type> types, _) ->
          new TupleColumn(
              columns(types, ((TupleColumn) withoutNulls(type, column)).elements()),
              column.size(),
              null);
      default -> column;
    };
  }

  private static List<Column> columns(List<Type> types, List<Column> columns) {
    return IntStream.range(0, types.size())
        .mapToObj(index -> column(types.get(index), columns.get(index)))
        .toList();
  }

  private static Column arrays(Type element, Column column) {
    ArrayColumn arrays = (ArrayColumn) column;
    return new ArrayColumn(column(element, arrays.elements()), arrays.offsets(), null);
  }

  private static Column withoutNulls(Type type, Column column) {
    if (column.nulls() == null) {
      return column.flat();
    }
    int rows = column.size();
    int[] positions = new int[rows];
    Arrays.setAll(positions, row -> column.nullAt(row) ? rows : row);
    Column padding = Columns.of(type, List.of(defaultValue(type.bare())));
    return Concatenation.of(List.of(column, padding)).take(positions, rows).withNulls(null);
  }

  /** The value that ClickHouse gives a column of this type that has no DEFAULT. */
  public static Value defaultValue(Type type) {
    if (type.allowsNull()) {
      return Value.NULL;
    }
    return switch (type.bare()) {
      case Type.Array _, Type.Map _ -> new Value.Items(List.of());
      case Type.Tuple(List<Type> elements, _) ->
          new Value.Items(elements.stream().map(ClickHouseForm::defaultValue).toList());
      case Type.Text _, Type.FixedString _, Type.Opaque _ -> Value.of("");
      case Type.Floating _ -> new Value.Real(0);
      case Type.Enumeration(_, _, List<Integer> numbers) -> Value.of(Collections.min(numbers));
      default -> Value.of(0);
    };
  }
}
