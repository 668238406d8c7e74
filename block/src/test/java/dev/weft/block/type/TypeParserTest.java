package dev.weft.block.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class TypeParserTest {
  @Test
  void readsWhatTypesWrite() {
    List<Type> types =
        List.of(
            new Type.Int(256, false),
            new Type.Decimal(38, 2),
            new Type.DateTime("Asia/Tokyo"),
            new Type.DateTime64(3, ""),
            new Type.Enumeration(8, List.of("a, 'b' = (", "\n\\é"), List.of(-128, 127)),
            new Type.Map(
                new Type.LowCardinality(Types.STRING), new Type.Array(Types.DATE.nullable())),
            new Type.Tuple(List.of(Types.INT8, new Type.FixedString(2)), List.of("a` b", "c)")),
            new Type.Tuple(List.of(), List.of()),
            new Type.Opaque("JSON").nullable());
    types.forEach(type -> assertThat(TypeParser.parse(type.sql())).isEqualTo(type));
  }

  @Test
  void readsClickHousesOtherSpellings() {
    assertThat(TypeParser.parse("SimpleAggregateFunction(sum, Decimal64(2))"))
        .isEqualTo(new Type.Decimal(18, 2));
    assertThat(TypeParser.parse("Tuple(\n    a Int8,\n    b Decimal(9, 1))").sql())
        .isEqualTo("Tuple(`a` Int8, `b` Decimal(9, 1))");
  }

  @Test
  void unknownTypesAreOpaque() {
    for (String name :
        List.of("Point", "AggregateFunction(quantiles(0.5), UInt8)", "Array(JSON)")) {
      assertThat(TypeParser.parse(name)).isEqualTo(new Type.Opaque(name));
    }
  }

  @Test
  void refusesMalformedAndDeepNames() {
    for (String name :
        List.of(
            "",
            "Array(",
            "Array()",
            "Map(Int8)",
            "Decimal(5, 6)",
            "FixedString(0)",
            "Enum8('a' = 128)",
            "Enum8('a = 1)",
            "Tuple(a Int8, Int8)")) {
      assertThatThrownBy(() -> TypeParser.parse(name), "%s", name)
          .hasMessageStartingWith("Malformed type name");
    }
    assertThatThrownBy(() -> TypeParser.parse("Array(".repeat(9999) + "Int8" + ")".repeat(9999)))
        .hasMessageContaining("nested more than 32");
  }
}
