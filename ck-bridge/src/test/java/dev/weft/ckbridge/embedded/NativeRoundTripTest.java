package dev.weft.ckbridge.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.trust.Login;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ClickHouse writes each type, Weft decodes and encodes it, and ClickHouse compares. */
class NativeRoundTripTest {
  private static final EngineCall CALL =
      new EngineCall(
          "q", Login.DEFAULT, Map.of("allow_suspicious_low_cardinality_types", "1"), List.of());

  @TempDir static Path folder;
  private static EmbeddedEngine engine;

  @BeforeAll
  static void open() {
    engine = EmbeddedEngine.open(folder, 1L << 30, 1);
  }

  @AfterAll
  static void close() {
    engine.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Bool | h % 2
          Int8 | h
          Int16 | h
          Int32 | h
          Int64 | h
          Int128 | toInt128(toInt64(h)) * h
          Int256 | toInt256(toInt64(h)) * h * h * h
          UInt8 | h
          UInt16 | h
          UInt32 | h
          UInt64 | h
          UInt128 | toUInt128(h) * h
          UInt256 | toUInt256(h) * h * h * h
          Float32 | h / 7
          Float64 | [h / 7, inf, nan, -0.0][n % 4 + 1]
          Decimal(9, 2) | toInt16(h) / 7
          Decimal(18, 4) | toInt32(h) / 7
          Decimal(38, 10) | toInt64(h)
          Decimal(76, 40) | toInt64(h)
          String | substring(repeat(reinterpretAsString(h), 40), 1, n % 300)
          FixedString(5) | toString(n)
          Date | toUInt16(h)
          Date32 | toDate32('1900-01-01') + h % 100000
          DateTime | toUInt32(h)
          DateTime64(6, 'Asia/Tokyo') | toUInt32(h) / 7
          UUID | reinterpretAsUUID(toUInt128(h) * h)
          IPv4 | toUInt32(h)
          IPv6 | MD5(toString(n))
          Enum8('it\\'s' = -1, 'b,)' = 0) | n % 2 - 1
          Enum16('a' = 1000, 'b' = 1001) | n % 2 + 1000
          Nullable(Int32) | if(n % 3 = 0, NULL, h)
          Nullable(String) | nullIf(toString(n % 3), '1')
          Nullable(Nothing) | NULL
          LowCardinality(String) | toString(n % 5)
          LowCardinality(String) | toString(n)
          LowCardinality(UInt32) | n % 3
          LowCardinality(Nullable(String)) | [NULL, '', 'a'][n % 3 + 1]
          LowCardinality(Nullable(FixedString(2))) | [NULL, 'ab'][n % 2 + 1]
          Array(Array(Nullable(Int8))) | arrayMap(x -> [x, NULL], range(n % 3))
          Array(LowCardinality(String)) | arrayMap(x -> toString(x), range(n % 3))
          Array(LowCardinality(String)) | []
          Map(LowCardinality(String), Array(Int64)) | map(toString(n), range(n % 3))
          Tuple(a LowCardinality(String), `b c` LowCardinality(Nullable(String))) | ('x', NULL)
          Tuple(Date, Tuple(), String) | (n, tuple(), 'x')
          SimpleAggregateFunction(sum, UInt64) | h
          """)
  void survives(String type, String expression) {
    String source =
        "(SELECT n, CAST(%s AS %s) AS v FROM (SELECT number AS n, cityHash64(n) AS h FROM numbers(700)))"
            .formatted(expression, type);
    Block block;
    List<Field> fields;
    try (BlockStream stream = engine.stream(CALL, "SELECT * FROM " + source)) {
      block = stream.next();
      fields = stream.fields();
    }
    String text = "SELECT n, formatRow('Values', v) FROM %s ORDER BY n";
    List<List<Value>> expected = engine.rows(CALL, text.formatted(source));
    Block flat = new Block(block.columns().stream().map(Column::flat).toList(), block.rows());
    for (Block form : List.of(block, flat)) {
      try (LocalEngine.Feed feed = engine.feed("Native", fields)) {
        Thread.ofPlatform()
            .start(
                () -> {
                  feed.write(NativeWriter.encode(fields, form));
                  feed.finish();
                });
        assertThat(engine.rows(CALL, text.formatted(feed.table()))).isEqualTo(expected);
      }
    }

    // Copying bytes back and forth would hide a wrong reading of them.
    Type parsed = fields.get(1).type();
    String literal = SqlText.literal(parsed, Columns.valueAt(parsed, block.column(1), 8));
    assertThat(engine.rows(CALL, "SELECT formatRow('Values', " + literal + ")").getFirst())
        .containsExactly(expected.get(8).get(1));
  }
}
