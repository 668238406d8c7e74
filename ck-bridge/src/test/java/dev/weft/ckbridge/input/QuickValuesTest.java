package dev.weft.ckbridge.input;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import java.math.RoundingMode;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A column converts as its values do one by one, errors included. */
class QuickValuesTest {
  private static final List<Type> TYPES =
      Stream.of(
              "Int8",
              "UInt8",
              "UInt32",
              "Int64",
              "UInt64",
              "Int128",
              "UInt256",
              "Decimal(5, 2)",
              "Decimal(18, 9)",
              "Decimal(38, 20)",
              "Float64",
              "Bool",
              "UUID",
              "Enum8('1' = 2, 'true' = -1)",
              "Date",
              "Date32",
              "DateTime",
              "DateTime('Europe/Oslo')",
              "DateTime64(3)",
              "DateTime64(9, 'America/New_York')")
          .map(TypeParser::parse)
          .toList();

  private static final List<String> SEEDS =
      List.of(
          "1",
          "-128",
          "255",
          "999.995",
          "-0.005",
          "1700000000",
          "9223372036854775807",
          "-123456789.123456789",
          "true",
          "1970-01-01",
          "2024-02-29",
          "2149-06-06",
          "1900-01-01 00:00:00",
          "2024-03-31 02:30:00",
          "2024-10-27T02:30:00.5",
          "1969-12-31 23:59:59.9999Z",
          "2262-04-11 23:47:16.854775807Z",
          "01234567-89ab-CDEF-0011-223344556677");

  @ParameterizedTest
  @EnumSource(names = {"HALF_UP", "DOWN"})
  void agreesWithTheGeneralConversion(RoundingMode rounding) {
    Conversion conversion = new Conversion(rounding, false, false, "", null);
    Random random = new Random(16);
    for (int round = 0; round < 1_500; round++) {
      StringBuilder text = new StringBuilder(SEEDS.get(round % SEEDS.size()));
      for (int changes = round < SEEDS.size() ? 0 : 1 + random.nextInt(2); changes > 0; changes--) {
        int place = random.nextInt(text.length());
        char other = "0123456789019-.".charAt(random.nextInt(15));
        text.replace(place, place + random.nextInt(2), String.valueOf(other));
      }
      for (Type type : TYPES) {
        if (compare(conversion, Types.STRING, Value.of(text.toString()), type)
            instanceof Value value) {
          compare(conversion, type, value, TYPES.get(random.nextInt(TYPES.size())));
        }
      }
    }
  }

  private static Object compare(Conversion conversion, Type from, Value value, Type to) {
    Object expected = outcome(() -> conversion.value(from, value, to));
    TableColumn column = new TableColumn("c", to, TableColumn.Kind.ORDINARY, "", "");
    Object quick =
        outcome(
            () -> {
              Batch batch = new Batch(0, 1);
              conversion.put(batch, column, from, Columns.of(from, List.of(value)), new BitSet());
              Column converted = batch.values(column);
              return converted == null ? Value.NULL : Columns.valueAt(to, converted, 0);
            });
    if (!from.equals(to)) {
      assertThat(quick).as("%s of %s as %s", value, from.sql(), to.sql()).isEqualTo(expected);
    }
    return expected;
  }

  private static Object outcome(Supplier<Value> conversion) {
    try {
      return conversion.get();
    } catch (WeftException failure) {
      return failure.code();
    }
  }
}
