package dev.weft.block.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.column.IntColumn;
import dev.weft.block.column.LongColumn;
import dev.weft.block.column.ShortColumn;
import dev.weft.block.column.ShortCopies;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Encodes Native blocks. A column may be flat or a dictionary, with a mask or without, whatever its
 * declared type. An opaque type is written as String.
 */
public final class NativeWriter {
  private static final int HEADER_BYTES_PER_COLUMN = 96;

  private ByteBuffer output;

  private NativeWriter(long expectedBytes) {
    output = allocate(expectedBytes);
  }

  /**
   * A heap buffer that holds the block, from position 0 to its limit. ClickHouse reads it unless a
   * type is one of Weft's own: see {@link ClickHouseForm}.
   */
  public static ByteBuffer encode(List<Field> fields, Block block) {
    return encode(fields, block, false);
  }

  /**
   * If {@code flagged}, each column also gets the TCP protocol's custom-serialization flag, set to
   * false.
   */
  public static ByteBuffer encode(List<Field> fields, Block block, boolean flagged) {
    if (fields.size() != block.columns().size()) {
      throw new IllegalArgumentException(
          fields.size() + " fields for " + block.columns().size() + " columns");
    }
    List<Column> columns = block.columns().stream().map(NativeWriter::compact).toList();
    NativeWriter writer =
        new NativeWriter(
            columns.stream().mapToLong(Column::bytes).sum()
                + (fields.size() + 1L) * HEADER_BYTES_PER_COLUMN);
    writer.varint(fields.size());
    writer.varint(block.rows());
    for (int index = 0; index < fields.size(); index++) {
      writer.field(fields.get(index), columns.get(index), flagged);
    }
    return writer.output.flip();
  }

  /**
   * Like {@link #encode}, but strings that come in a small dictionary are declared and written as
   * LowCardinality. So the types may differ from block to block.
   */
  public static ByteBuffer encodeKeepingDictionaries(List<Field> fields, Block block) {
    List<Field> declared = new ArrayList<>(fields);
    for (int index = 0; index < Math.min(fields.size(), block.columns().size()); index++) {
      Type type = fields.get(index).type();
      if (type.bare() instanceof Type.Text
          && block.column(index) instanceof DictionaryColumn encoded
          && encoded.dictionary().size() <= block.rows() / 2) {
        declared.set(
            index,
            new Field(
                fields.get(index).name(),
                new Type.LowCardinality(type.nullableIf(type.allowsNull()))));
      }
    }
    return encode(declared, block);
  }

  /** Like {@link #encode}, at the cost of one more copy. */
  public static byte[] toBytes(List<Field> fields, Block block) {
    ByteBuffer buffer = encode(fields, block);
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }

  /** Flattens a column whose dictionary is larger than its rows, as after slicing a large block. */
  private static Column compact(Column column) {
    return column instanceof DictionaryColumn encoded && encoded.dictionary().size() > column.size()
        ? column.flat()
        : column;
  }

  private void field(Field field, Column column, boolean flagged) {
    Type type = field.type();
    if (type.bare() instanceof Type.Opaque) {
      type = Types.STRING.nullableIf(type.allowsNull());
    }
    name(field.name());
    name(type.sql());
    advance(flagged ? 1 : 0);
    if (column.size() > 0) {
      for (int left = NativeFormat.dictionaries(type); left > 0; left--) {
        word(NativeFormat.DICTIONARY_VERSION);
      }
      column(field, type, column);
    }
  }

  private void column(Field field, Type type, Column column) {
    byte[] nulls = column.nulls();
    if (nulls != null && !type.allowsNull()) {
      for (byte flag : nulls) {
        if (flag != 0) {
          throw new WeftException(
              ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
              "Column %s of type %s cannot hold NULL"
                  .formatted(SqlText.identifier(field.name()), field.type().sql()));
        }
      }
    }
    values(field, type, column);
  }

  private void values(Field field, Type type, Column column) {
    int rows = column.size();
    switch (type) {
      case Type.OrNull(Type inner) -> {
        byte[] nulls = column.nulls();
        if (nulls == null) {
          advance(rows);
        } else {
          reserve(rows).put(nulls);
        }
        values(field, inner, column);
      }
      case Type.LowCardinality _ -> dictionary(field, type, compact(column));
      case Type.Text _ -> strings((BytesColumn) column.flat());
      case Type.FixedString(int length) -> fixedStrings(length, (BytesColumn) column.flat());
      case Type.Array(Type element) -> arrays(field, element, (ArrayColumn) column.flat());
      case Type.Map map -> arrays(field, map.entry(), (ArrayColumn) column.flat());
      case Type.Tuple(List<Type> types, _) -> {
        List<Column> elements = ((TupleColumn) column.flat()).elements();
        advance(types.isEmpty() ? rows : 0);
        for (int index = 0; index < types.size(); index++) {
          column(field, types.get(index), elements.get(index));
        }
      }
      default -> numbers(type, column.flat());
    }
  }

  private void numbers(Type type, Column column) {
    int width = type.width();
    boolean real = type instanceof Type.Floating;
    ByteBuffer target = advance((long) width * column.size());
    switch (column) {
      case ByteColumn(byte[] values, _) when width == 1 -> target.put(values);
      case ShortColumn(short[] values, _) when width == 2 -> target.asShortBuffer().put(values);
      case IntColumn(int[] values, _) when width == 4 && !real -> target.asIntBuffer().put(values);
      case LongColumn(long[] values, _) when width == 8 && !real ->
          target.asLongBuffer().put(values);
      case FloatColumn(float[] values, _) when width == 4 && real ->
          target.asFloatBuffer().put(values);
      case DoubleColumn(double[] values, _) when width == 8 && real ->
          target.asDoubleBuffer().put(values);
      case WideColumn(long[] words, int count, _) when width == count * Long.BYTES ->
          target.asLongBuffer().put(words);
      default ->
          throw new IllegalArgumentException(
              type.sql() + " is not laid out as " + column.getClass().getSimpleName());
    }
  }

  private void strings(BytesColumn column) {
    byte[] data = column.data();
    int[] offsets = column.offsets();
    int rows = column.size();
    // A length takes one byte, and at most one more for each 128 bytes of its string.
    byte[] target = reserve((long) rows + offsets[rows] + offsets[rows] / 128).array();
    int position = output.position();
    for (int row = 0; row < rows; row++) {
      int length = offsets[row + 1] - offsets[row];
      position = putVarint(target, position, length);
      ShortCopies.append(data, offsets[row], target, position, length);
      position += length;
    }
    // What follows relies on unwritten bytes being zeros.
    Arrays.fill(target, position, Math.min(target.length, position + ShortCopies.STRIDE), (byte) 0);
    output.position(position);
  }

  private void fixedStrings(int length, BytesColumn column) {
    ByteBuffer target = advance((long) length * column.size());
    for (int row = 0; row < column.size(); row++) {
      if (column.length(row) <= length) {
        target.put(row * length, column.data(), column.offsets()[row], column.length(row));
      } else if (!column.nullAt(row)) {
        throw new WeftException(
            ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
            "A string of "
                + column.length(row)
                + " bytes does not fit FixedString("
                + length
                + ")");
      }
    }
  }

  private void arrays(Field field, Type element, ArrayColumn column) {
    ByteBuffer ends = advance((long) Long.BYTES * column.size());
    for (int row = 1; row <= column.size(); row++) {
      ends.putLong(column.offsets()[row]);
    }
    column(field, element, column.elements());
  }

  /**
   * Writes a LowCardinality column. A flat column serves as its own dictionary, since readers
   * accept duplicates in one.
   */
  private void dictionary(Field field, Type type, Column column) {
    int rows = column.size();
    if (rows == 0) {
      return;
    }
    int[] ids = column instanceof DictionaryColumn encoded ? encoded.ids() : null;
    Column dictionary = column instanceof DictionaryColumn encoded ? encoded.dictionary() : column;
    int firstId = type.allowsNull() ? 1 : 0;
    int size = dictionary.size() + firstId;
    int widthLog = size <= 1 << Byte.SIZE ? 0 : size <= 1 << Short.SIZE ? 1 : 2;
    word(NativeFormat.OWN_DICTIONARY | widthLog);
    word(size);
    advance((long) firstId * Math.max(1, type.width()));
    values(field, type.bare(), dictionary);
    word(rows);
    byte[] nulls = column.nulls();
    ByteBuffer target = advance((long) rows << widthLog);
    for (int row = 0; row < rows; row++) {
      int id = nulls != null && nulls[row] != 0 ? 0 : firstId + (ids == null ? row : ids[row]);
      if (widthLog == 0) {
        target.put((byte) id);
      } else if (widthLog == 1) {
        target.putShort((short) id);
      } else {
        target.putInt(id);
      }
    }
  }

  private void name(String name) {
    byte[] bytes = name.getBytes(UTF_8);
    varint(bytes.length);
    reserve(bytes.length).put(bytes);
  }

  private void word(long value) {
    reserve(Long.BYTES).putLong(value);
  }

  private void varint(int value) {
    byte[] target = reserve(Integer.BYTES + 1).array();
    output.position(putVarint(target, output.position(), value));
  }

  private static int putVarint(byte[] target, int start, int value) {
    int position = start;
    int rest = value;
    while (rest >= 0x80) {
      target[position++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    target[position++] = (byte) rest;
    return position;
  }

  /** Appends zeros, and gives a view of them that is valid until the next call. */
  private ByteBuffer advance(long bytes) {
    int start = reserve(bytes).position();
    output.position(start + (int) bytes);
    return output.slice(start, (int) bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private ByteBuffer reserve(long bytes) {
    if (output.remaining() < bytes) {
      long needed = output.position() + bytes;
      if (needed > NativeFormat.LARGEST_BLOCK_BYTES) {
        throw NativeFormat.tooLarge();
      }
      output = allocate(Math.max(needed, output.capacity() * 3L / 2)).put(output.flip());
    }
    return output;
  }

  private static ByteBuffer allocate(long bytes) {
    return ByteBuffer.allocate((int) Math.min(bytes, NativeFormat.LARGEST_BLOCK_BYTES))
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
