package dev.weft.block.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.Concatenation;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Round trips within Weft, and bad input. ClickHouse checks the format itself, in ck-bridge. */
class NativeCodecTest {
  private static final List<Field> FIELDS =
      Stream.of(
              "Bool",
              "Nullable(Int16)",
              "Decimal(38, 2)",
              "Float32",
              "String",
              "Nullable(FixedString(3))",
              "LowCardinality(Nullable(String))",
              "Array(LowCardinality(Int32))",
              "Nullable(Array(Nullable(Float64)))",
              "Nullable(Map(LowCardinality(String), Int64))",
              "Nullable(Tuple(String, Nullable(Int8), Tuple()))")
          .map(name -> new Field(name, TypeParser.parse(name)))
          .toList();

  private final Random random = new Random(1);

  private Value value(Type type) {
    if (type.allowsNull() && random.nextInt(4) == 0) {
      return Value.NULL;
    }
    return switch (type.bare()) {
      case Type.Bool _ -> Value.of(random.nextInt(2));
      case Type.Floating _ -> new Value.Real(random.nextFloat());
      case Type.Text _ -> bytes(random.nextInt(random.nextInt(10) == 0 ? 300 : 20));
      case Type.FixedString(int length) -> bytes(length);
      case Type.Array(Type element) -> new Value.Items(values(element, random.nextInt(3)));
      case Type.Map map -> new Value.Items(values(map.entry(), random.nextInt(3)));
      case Type.Tuple tuple -> new Value.Items(tuple.elements().stream().map(this::value).toList());
      default -> Value.of(random.nextInt(-128, 128));
    };
  }

  private Value bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return new Value.Bytes(bytes);
  }

  private List<Value> values(Type type, int rows) {
    return Stream.generate(() -> value(type)).limit(rows).toList();
  }

  private Block block(int rows) {
    return new Block(
        FIELDS.stream().map(field -> Columns.of(field.type(), values(field.type(), rows))).toList(),
        rows);
  }

  private static List<Value> boxed(Type type, Column column) {
    return IntStream.range(0, column.size())
        .mapToObj(row -> Columns.valueAt(type, column, row))
        .toList();
  }

  private static List<List<Value>> boxed(List<Field> fields, Block block) {
    return IntStream.range(0, fields.size())
        .mapToObj(index -> boxed(fields.get(index).type(), block.column(index)))
        .toList();
  }

  private static InputStream trickle(byte[] bytes) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] target, int offset, int length) {
        return super.read(target, offset, Math.min(length, 777));
      }
    };
  }

  @Test
  void aBlockIsDecodedInPieces() {
    Block block = block(1000);
    ByteBuffer bytes = NativeWriter.encode(FIELDS, block);
    assertThat(NativeReader.rows(bytes)).isEqualTo(1000);
    List<Block> pieces =
        NativeReader.readInPieces(bytes, 400).stream().map(NativeBlock::block).toList();
    assertThat(pieces).extracting(Block::rows).containsExactly(334, 333, 333);
    assertThat(boxed(FIELDS, Block.concatenate(pieces))).isEqualTo(boxed(FIELDS, block));
    assertThat(bytes.hasRemaining()).isFalse();
  }

  @Test
  void smallDictionariesOutlastConcatenationAndEncoding() {
    Type type = Types.STRING.nullable();
    List<Column> parts = new ArrayList<>(List.of(Columns.of(type, values(type, 9))));
    for (int part = 0; part < 2; part++) {
      byte[] nulls = new byte[50];
      nulls[part] = 1;
      parts.add(
          new DictionaryColumn(
              Columns.of(type, values(Types.STRING, 5)), random.ints(50, 0, 5).toArray(), nulls));
    }
    Block joined = new Block(List.of(Concatenation.of(parts)), 109);
    Column decoded =
        NativeReader.read(
                NativeWriter.encodeKeepingDictionaries(Field.numbered(List.of(type)), joined))
            .block()
            .column(0);
    assertThat(decoded).isInstanceOf(DictionaryColumn.class);
    assertThat(boxed(type, decoded))
        .isEqualTo(parts.stream().flatMap(part -> boxed(type, part).stream()).toList());
  }

  @Test
  void blocksComeBackFromBuffersAndStreams() {
    List<Block> blocks = IntStream.of(0, 1, 255, 256, 257, 9000, 3).mapToObj(this::block).toList();
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    blocks.forEach(block -> all.writeBytes(NativeWriter.toBytes(FIELDS, block)));
    ByteBuffer direct = ByteBuffer.allocateDirect(all.size()).put(all.toByteArray()).flip();
    NativeReader stream = new NativeReader(trickle(all.toByteArray()));
    for (Block block : blocks) {
      for (NativeBlock read : List.of(NativeReader.read(direct), stream.next())) {
        assertThat(read.fields()).isEqualTo(FIELDS);
        assertThat(boxed(FIELDS, read.block())).isEqualTo(boxed(FIELDS, block));
      }
    }
    assertThat(direct.hasRemaining()).isFalse();
    assertThat(stream.next()).isNull();
  }

  @Test
  void aBlockMayHaveRowsAndNoColumns() {
    Block block = new Block(List.of(), 70_000);
    assertThat(NativeReader.read(NativeWriter.encode(List.of(), block)).block()).isEqualTo(block);
  }

  @Test
  void aDictionaryIsWrittenUnderAnyTypeButANullIsNot() {
    Column words = Columns.of(Types.STRING, List.of(Value.of("a"), Value.of("b")));
    Column column = new DictionaryColumn(words, new int[] {1, 0, 1}, new byte[] {0, 0, 1});
    for (String name : List.of("String", "FixedString(1)", "LowCardinality(String)")) {
      Type type = TypeParser.parse(name);
      List<Field> fields = List.of(new Field("c", type));
      Block unmasked = new Block(List.of(column.withNulls(new byte[3])), 3);
      Column read = NativeReader.read(NativeWriter.encode(fields, unmasked)).block().column(0);
      assertThat(boxed(type, read)).containsExactly(Value.of("b"), Value.of("a"), Value.of("b"));
      assertThat(read instanceof DictionaryColumn).isEqualTo(type instanceof Type.LowCardinality);
      assertThatThrownBy(() -> NativeWriter.encode(fields, new Block(List.of(column), 3)))
          .hasMessage("Column `c` of type " + name + " cannot hold NULL");
    }
  }

  @Test
  void clickHouseGetsAPaddedArrayEmpty() {
    Type arrays = TypeParser.parse("Nullable(Array(Int8))");
    Type tuples = TypeParser.parse("Nullable(Tuple(Int8, Nullable(Int8)))");
    Value pair = new Value.Items(List.of(Value.of(1), Value.of(2)));
    List<Column> padded =
        Stream.of(arrays, tuples)
            .map(type -> Columns.repeat(type, pair, 2).withNulls(new byte[] {0, 1}))
            .toList();
    NativeBlock read =
        NativeReader.read(
            ClickHouseForm.encode(
                List.of(new Field("a", arrays), new Field("t", tuples)), new Block(padded, 2)));
    assertThat(Field.types(read.fields())).containsExactly(arrays.bare(), tuples.bare());
    assertThat(boxed(read.fields(), read.block()))
        .containsExactly(
            List.of(pair, new Value.Items(List.of())),
            List.of(pair, new Value.Items(List.of(Value.of(0), Value.NULL))));
  }

  @Test
  void everyTruncationIsAnError() {
    byte[] whole = NativeWriter.toBytes(FIELDS, block(5));
    for (int length = 1; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> NativeReader.read(ByteBuffer.wrap(cut)))
          .hasMessageContaining("ends inside");
      assertThatThrownBy(() -> new NativeReader(trickle(cut)).next())
          .hasMessageContaining("ends inside");
    }
  }

  @Test
  void damageGivesASoundBlockOrAnErrorAndNeverAHugeAllocation() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int errors = 0;
    for (int round = 0; round < 10_000; round++) {
      int index = random.nextInt(FIELDS.size());
      List<Field> fields = List.of(new Field("c", FIELDS.get(index).type()));
      byte[] bytes = NativeWriter.toBytes(fields, block(4).select(List.of(index)));
      int start = random.nextInt(bytes.length);
      int end = Math.min(bytes.length, start + 1 + random.nextInt(5));
      Arrays.fill(bytes, start, end, (byte) (random.nextBoolean() ? 0xFF : random.nextInt()));
      long before = threads.getCurrentThreadAllocatedBytes();
      try {
        NativeBlock read =
            round % 2 == 0
                ? NativeReader.read(ByteBuffer.wrap(bytes))
                : new NativeReader(trickle(bytes)).next();
        assertThat(boxed(read.fields(), read.block())).hasSameSizeAs(read.fields());
      } catch (WeftException _) {
        errors++;
      }
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(16 << 20);
    }
    assertThat(errors).isGreaterThan(1000);
  }
}
