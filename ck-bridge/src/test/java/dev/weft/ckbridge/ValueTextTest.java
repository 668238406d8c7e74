package dev.weft.ckbridge;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.column.Columns;
import dev.weft.block.text.TextBuffer;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Types;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.trust.Login;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Weft's text of a value is ClickHouse's. */
class ValueTextTest {
  private static EmbeddedEngine engine;

  @BeforeAll
  static void open(@TempDir Path folder) {
    engine = EmbeddedEngine.open(folder, 1L << 30, 1);
  }

  @AfterAll
  static void close() {
    engine.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Bool",
        "Int8",
        "UInt16",
        "Int32",
        "Int64",
        "UInt64",
        "Int128",
        "UInt256",
        "Float32",
        "Float64",
        "Decimal(9, 2)",
        "Decimal(18, 18)",
        "Decimal(38, 0)",
        "Decimal(76, 30)",
        "String",
        "FixedString(3)",
        "Date",
        "Date32",
        "DateTime",
        "DateTime64(3, 'Asia/Kolkata')",
        "UUID",
        "IPv4",
        "IPv6",
        "Enum8('a''b' = -3, 'c' = 4)",
        "LowCardinality(String)",
        "Array(Nullable(Date))",
        "Map(String, Array(Float64))",
        "Tuple(UUID, FixedString(2), Bool, Decimal(5, 2))"
      })
  void randomValues(String type) {
    compare("SELECT x FROM generateRandom(" + SqlText.string("x " + type) + ", 1, 5, 3) LIMIT 500");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[0., -0., 1e21, 1e20, 1e-6, 1e-7, 1.5e-7, 0.00123, 100, 12345678.9, nan, inf, -inf]",
        "[-9223372036854775808, 0, 9223372036854775807]",
        "[0, -0.05, 1.5]::Array(Decimal(38, 20))",
        "['::', '::1', '1::', '::1.2.3.4', '::ffff:1.2.3.4', '1:0:1:0:0:1:0:0', '1:0:1:1:1:1:1:1']::Array(IPv6)",
        "['1969-12-31 23:59:59.999', '1900-01-01 00:00:00']::Array(DateTime64(3))",
        "[['\\0\\n\\t\\\\\\'\"'], []]"
      })
  void edgeValues(String values) {
    compare("SELECT arrayJoin(" + values + ") AS x");
  }

  private static void compare(String values) {
    // Only formats, not toString, can keep a decimal's zeros.
    String expected = values.contains("Decimal") ? "formatRowNoNewline('TSV', x)" : "toString(x)";
    EngineCall call =
        new EngineCall(
            "text", Login.DEFAULT, Map.of("output_format_decimal_trailing_zeros", "1"), List.of());
    try (BlockStream stream =
        engine.stream(call, "SELECT x, " + expected + " FROM (" + values + ")")) {
      Block block = requireNonNull(stream.next());
      ValueFormatter formatter = ValueFormatter.of(stream.fields().get(0).type(), block.column(0));
      TextBuffer text = new TextBuffer();
      for (int row = 0; row < block.rows(); row++) {
        text.clear();
        formatter.append(row, text);
        assertThat(text)
            .hasToString(Columns.valueAt(Types.STRING, block.column(1), row).toString());
      }
    }
  }
}
