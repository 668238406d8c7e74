package dev.weft.ittests.fuzz;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Value;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Valid Native blocks, with a column of each layout. */
final class Samples {
  private static final List<Type> TYPES =
      Stream.of(
              "Int64",
              "String",
              "Bool",
              "Nullable(Int16)",
              "Decimal(38, 2)",
              "Float32",
              "FixedString(3)",
              "DateTime64(3, 'UTC')",
              "Enum8('a' = 0, 'b' = 1)",
              "LowCardinality(Nullable(String))",
              "Array(Array(Nullable(Float64)))",
              "Map(LowCardinality(String), UInt8)",
              "Tuple(a String, b Date)")
          .map(TypeParser::parse)
          .toList();

  static final List<Field> FIELDS =
      IntStream.range(0, TYPES.size())
          .mapToObj(index -> new Field("c" + index, TYPES.get(index)))
          .toList();

  private Samples() {}

  static Block block(List<Field> fields, int rows) {
    return new Block(
        fields.stream()
            .map(
                field ->
                    Columns.of(
                        field.type(),
                        IntStream.range(0, rows)
                            .mapToObj(row -> value(field.type(), row))
                            .toList()))
            .toList(),
        rows);
  }

  private static Value value(Type type, int row) {
    if (type.allowsNull() && row % 3 == 2) {
      return Value.NULL;
    }
    return switch (type.bare()) {
      case Type.Floating _ -> new Value.Real(row / 4.0);
      case Type.Text _, Type.FixedString _ -> Value.of("ab" + row % 10);
      case Type.Array(Type element) ->
          new Value.Items(Collections.nCopies(row % 3, value(element, row + 1)));
      case Type.Map map -> new Value.Items(List.of(value(map.entry(), row)));
      case Type.Tuple tuple ->
          new Value.Items(tuple.elements().stream().map(element -> value(element, row)).toList());
      default -> Value.of(row % 2);
    };
  }
}
