package dev.weft.ittests.insert;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.distribution.BucketFunction;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class BucketFunctionTest {
  private static final int BUCKETS = 1_000_003;
  private static EmbeddedEngine engine;

  @BeforeAll
  static void open(@TempDir Path folder) {
    engine = EmbeddedEngine.open(folder, 1L << 30, 1);
  }

  @AfterAll
  static void close() {
    engine.close();
  }

  @TestFactory
  Stream<DynamicTest> equalsItsSql() {
    return Stream.of(
            "Bool",
            "Int8",
            "UInt8",
            "Int16",
            "UInt16",
            "Int32",
            "UInt32",
            "Int64",
            "UInt64",
            "Int128",
            "UInt128",
            "Int256",
            "UInt256",
            "Float32",
            "Float64",
            "Decimal(9, 2)",
            "Decimal(18, 2)",
            "Decimal(38, 2)",
            "Decimal(76, 2)",
            "String",
            "FixedString(11)",
            "Date",
            "Date32",
            "DateTime",
            "DateTime64(3)",
            "UUID",
            "IPv4",
            "IPv6",
            "Enum8('a' = -1, 'b' = 2)",
            "LowCardinality(String)",
            "LowCardinality(Nullable(String))",
            "Nullable(Int128)")
        .map(
            type ->
                DynamicTest.dynamicTest(
                    type,
                    () ->
                        agree(
                            type,
                            "(SELECT * FROM generateRandom("
                                + SqlText.string("a " + type + ", b Nullable(Int8)")
                                + ", 1, 30) LIMIT 2000)")));
  }

  @Test
  void equalsItsSqlOnSpecialFloats() {
    agree(
        "Float64",
        "(SELECT arrayJoin([nan, -nan, inf, -inf, 0., -0.]) AS a, toNullable(toInt8(1)) AS b)");
  }

  @Test
  void equalValuesHashAlike() {
    for (String type :
        List.of("Int8", "Int32", "Int128", "Int256", "Nullable(Int16)", "Decimal(38, 0)")) {
      assertThat(hash(TypeParser.parse(type), Value.of(-5)))
          .isEqualTo(hash(Types.INT64, Value.of(-5)));
    }
    Value large = new Value.Whole(BigInteger.ONE.shiftLeft(63));
    assertThat(hash(Types.UINT64, large)).isEqualTo(hash(new Type.Int(128, true), large));
    assertThat(hash(Types.DATE, Value.of(60_000))).isEqualTo(hash(Types.DATE32, Value.of(60_000)));
    assertThat(hash(Types.FLOAT32, new Value.Real(-0.0)))
        .isEqualTo(hash(Types.FLOAT64, new Value.Real(0)));
    assertThat(BucketFunction.hashesAlike(new Type.Decimal(9, 2), new Type.Decimal(38, 2)))
        .isTrue();
    assertThat(BucketFunction.hashesAlike(new Type.Decimal(9, 2), new Type.Decimal(9, 3)))
        .isFalse();
  }

  /** Stored rows lie where these values say. They are ClickHouse's intHash64 of each code. */
  @Test
  void neverChanges() {
    assertThat(hash(Types.INT64, Value.of(1)))
        .isEqualTo(Long.parseUnsignedLong("10577349846663553072"));
    assertThat(hash(Types.STRING, Value.of("weft")))
        .isEqualTo(Long.parseUnsignedLong("7567035605244273380"));
    assertThat(hash(Types.INT64.nullable(), Value.NULL))
        .isEqualTo(Long.parseUnsignedLong("16828515888244915163"));
    assertThat(BucketFunction.bucket(0xC000_0000_0000_0001L, 12)).isEqualTo(9);
  }

  private static long hash(Type type, Value value) {
    return BucketFunction.hash(List.of(type), List.of(Columns.of(type, List.of(value))), 1)[0];
  }

  private static void agree(String type, String table) {
    List<Field> keys =
        List.of(new Field("a", TypeParser.parse(type)), new Field("b", Types.INT8.nullable()));
    try (BlockStream stream =
        engine.stream(
            EngineCall.internal(),
            "SELECT a, b, " + BucketFunction.sql(keys, BUCKETS) + " FROM " + table)) {
      Block block = requireNonNull(stream.next());
      long[] hashes =
          BucketFunction.hash(Field.types(keys), block.columns().subList(0, 2), block.rows());
      assertThat(Arrays.stream(hashes).map(hash -> BucketFunction.bucket(hash, BUCKETS)).toArray())
          .isEqualTo(Columns.widen(Types.UINT32, block.column(2)));
    }
  }
}
