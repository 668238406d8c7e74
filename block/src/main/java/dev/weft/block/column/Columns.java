package dev.weft.block.column;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Converts between columns and boxed values, and so defines which layout a type has.
 *
 * <pre>
 * Float32, Float64               FloatColumn, DoubleColumn
 * String, FixedString, opaque    BytesColumn
 * Array, Map                     ArrayColumn (a Map's elements are a TupleColumn)
 * Tuple                          TupleColumn
 * the rest, by width in bytes    1 ByteColumn, 2 ShortColumn, 4 IntColumn, 8 LongColumn, 16 and 32 WideColumn
 * </pre>
 */
public final class Columns {
  private Columns() {}

  public static Column of(Type type, List<Value> values) {
    int rows = values.size();
    byte[] nulls = null;
    for (int row = 0; row < rows; row++) {
      if (values.get(row) instanceof Value.Null) {
        nulls = nulls == null ? new byte[rows] : nulls;
        nulls[row] = 1;
      }
    }
    Column column =
        switch (type.bare()) {
          case Type.Floating(int bits) -> floats(bits, values);
          case Type.Text _, Type.Opaque _ -> strings(values, 0);
          case Type.FixedString(int length) -> strings(values, length);
          case Type.Array(Type element) -> arrays(element, values);
          case Type.Map map -> arrays(map.entry(), values);
          case Type.Tuple tuple -> tuples(tuple.elements(), values);
          default -> integers(type.width(), values);
        };
    return column.withNulls(nulls);
  }

  /** Returns a column that has the same value in every row. */
  public static Column repeat(Type type, Value value, int rows) {
    return of(type, List.of(value)).take(new int[rows], rows);
  }

  public static Value valueAt(Type type, Column column, int row) {
    if (column.nullAt(row)) {
      return Value.NULL;
    }
    return switch (column) {
      case DictionaryColumn encoded -> valueAt(type, encoded.dictionary(), encoded.ids()[row]);
      case ByteColumn bytes -> whole(type, bytes.values()[row]);
      case ShortColumn shorts -> whole(type, shorts.values()[row]);
      case IntColumn ints -> whole(type, ints.values()[row]);
      case LongColumn longs -> whole(type, longs.values()[row]);
      case WideColumn(long[] words, int count, _) ->
          whole(type, Arrays.copyOfRange(words, row * count, (row + 1) * count));
      case FloatColumn floats -> new Value.Real(floats.values()[row]);
      case DoubleColumn doubles -> new Value.Real(doubles.values()[row]);
      case BytesColumn(byte[] data, int[] offsets, _) ->
          new Value.Bytes(Arrays.copyOfRange(data, offsets[row], offsets[row + 1]));
      case ArrayColumn(Column elements, int[] offsets, _) -> {
        Type element =
            type.bare() instanceof Type.Map map
                ? map.entry()
                : ((Type.Array) type.bare()).element();
        yield new Value.Items(
            IntStream.range(offsets[row], offsets[row + 1])
                .mapToObj(index -> valueAt(element, elements, index))
                .toList());
      }
      case TupleColumn tuples -> {
        List<Type> elements = ((Type.Tuple) type.bare()).elements();
        yield new Value.Items(
            IntStream.range(0, elements.size())
                .mapToObj(index -> valueAt(elements.get(index), tuples.elements().get(index), row))
                .toList());
      }
    };
  }

  /** Builds an integer value from sign-extended words, the least significant first. */
  private static Value whole(Type type, long... words) {
    ByteBuffer bigEndian = ByteBuffer.allocate(words.length * Long.BYTES);
    for (int word = words.length - 1; word >= 0; word--) {
      bigEndian.putLong(words[word]);
    }
    BigInteger value = new BigInteger(bigEndian.array());
    boolean wrapped = type.unsigned() && value.signum() < 0;
    return new Value.Whole(
        wrapped ? value.add(BigInteger.ONE.shiftLeft(type.width() * Byte.SIZE)) : value);
  }

  private static Column integers(int width, List<Value> values) {
    int rows = values.size();
    int count = Math.max(1, width / Long.BYTES);
    long[] words = new long[rows * count];
    for (int row = 0; row < rows; row++) {
      if (!(values.get(row) instanceof Value.Null)) {
        BigInteger stored = ((Value.Whole) values.get(row)).stored();
        for (int word = 0; word < count; word++) {
          words[row * count + word] = stored.shiftRight(word * Long.SIZE).longValue();
        }
      }
    }
    return count > 1 ? new WideColumn(words, count, null) : narrow(words, width);
  }

  /** The low {@code width} bytes of each long, for a width of at most 8. */
  public static Column narrow(long[] values, int width) {
    if (width == Byte.BYTES) {
      byte[] bytes = new byte[values.length];
      for (int row = 0; row < values.length; row++) {
        bytes[row] = (byte) values[row];
      }
      return new ByteColumn(bytes, null);
    }
    if (width == Short.BYTES) {
      short[] shorts = new short[values.length];
      for (int row = 0; row < values.length; row++) {
        shorts[row] = (short) values[row];
      }
      return new ShortColumn(shorts, null);
    }
    if (width == Integer.BYTES) {
      int[] ints = new int[values.length];
      for (int row = 0; row < values.length; row++) {
        ints[row] = (int) values[row];
      }
      return new IntColumn(ints, null);
    }
    return new LongColumn(values, null);
  }

  /**
   * The stored integers of a column at most 8 bytes wide, as longs. The result may be the column's
   * own array.
   */
  public static long[] widen(Type type, Column column) {
    Column flat = column.flat();
    if (flat instanceof LongColumn longs) {
      return longs.values();
    }
    long mask = type.unsigned() ? (1L << (type.width() * Byte.SIZE)) - 1 : -1L;
    long[] wide = new long[flat.size()];
    switch (flat) {
      case ByteColumn(byte[] values, _) -> {
        for (int row = 0; row < wide.length; row++) {
          wide[row] = values[row] & mask;
        }
      }
      case ShortColumn(short[] values, _) -> {
        for (int row = 0; row < wide.length; row++) {
          wide[row] = values[row] & mask;
        }
      }
      case IntColumn(int[] values, _) -> {
        for (int row = 0; row < wide.length; row++) {
          wide[row] = values[row] & mask;
        }
      }
      default ->
          throw new IllegalArgumentException(type.sql() + " is not stored as a narrow integer");
    }
    return wide;
  }

  private static Column floats(int bits, List<Value> values) {
    double[] doubles =
        values.stream()
            .mapToDouble(value -> value instanceof Value.Null ? 0 : ((Value.Real) value).number())
            .toArray();
    if (bits == Double.SIZE) {
      return new DoubleColumn(doubles, null);
    }
    float[] floats = new float[doubles.length];
    for (int row = 0; row < floats.length; row++) {
      floats[row] = (float) doubles[row];
    }
    return new FloatColumn(floats, null);
  }

  private static Column strings(List<Value> values, int paddedLength) {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    int[] offsets = new int[values.size() + 1];
    for (int row = 0; row < values.size(); row++) {
      byte[] bytes =
          values.get(row) instanceof Value.Null
              ? new byte[0]
              : ((Value.Bytes) values.get(row)).bytes();
      data.writeBytes(bytes.length < paddedLength ? Arrays.copyOf(bytes, paddedLength) : bytes);
      offsets[row + 1] = data.size();
    }
    return new BytesColumn(data.toByteArray(), offsets, null);
  }

  private static Column arrays(Type element, List<Value> values) {
    List<Value> elements = new ArrayList<>();
    int[] offsets = new int[values.size() + 1];
    for (int row = 0; row < values.size(); row++) {
      if (values.get(row) instanceof Value.Items(List<Value> items)) {
        elements.addAll(items);
      }
      offsets[row + 1] = elements.size();
    }
    return new ArrayColumn(of(element, elements), offsets, null);
  }

  private static Column tuples(List<Type> types, List<Value> values) {
    List<Column> elements = new ArrayList<>();
    for (Type type : types) {
      int index = elements.size();
      Column element =
          of(
              type,
              values.stream()
                  .map(
                      value ->
                          value instanceof Value.Items(List<Value> items)
                              ? items.get(index)
                              : Value.NULL)
                  .toList());
      elements.add(type.allowsNull() ? element : element.withNulls(null));
    }
    return new TupleColumn(elements, values.size(), null);
  }
}
