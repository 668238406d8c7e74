package dev.weft.plan.distribution;

import dev.weft.block.Field;
import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.column.IntColumn;
import dev.weft.block.column.LongColumn;
import dev.weft.block.column.ShortColumn;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Maps a key to a bucket, for inserts and for hash exchanges. It is part of the stored format: a
 * change strands every stored row in the wrong bucket.
 *
 * <p>Each value becomes a 64-bit code, and a key's codes are folded from the left, from 0, by
 * {@code intHash64(hash * STEP + code)}.
 *
 * <pre>
 * NULL                      a constant
 * stored as an integer      the integer, extended to 64 bits; wider ones add their upper words
 * Float32, Float64          the bits of the Float64, with one NaN and one zero
 * String, FixedString       murmurHash2_64
 * Array, Map, Tuple         the fold of the elements
 * </pre>
 */
public final class BucketFunction {
  private static final long STEP = 0x9E3779B97F4A7C15L;
  private static final long NULL_CODE = 0x5851F42D4C957F2DL;
  private static final long MURMUR = 0xC6A4A7935BD1E995L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private BucketFunction() {}

  /** The hash of each row's key. */
  public static long[] hash(List<Type> types, List<Column> columns, int rows) {
    long[] hashes = new long[rows];
    for (int key = 0; key < types.size(); key++) {
      long[] codes = codes(types.get(key), columns.get(key));
      for (int row = 0; row < rows; row++) {
        hashes[row] = fold(hashes[row], codes[row]);
      }
    }
    return hashes;
  }

  /** Uses the upper half of the hash, so the lower half still varies within a bucket. */
  public static int bucket(long hash, int buckets) {
    return (int) (((hash >>> 32) * buckets) >>> 32);
  }

  /** Whether a table may be distributed by a column of this type. */
  public static boolean allowedAsKey(Type type) {
    return switch (type.bare()) {
      case Type.Array _, Type.Map _, Type.Tuple _, Type.Opaque _, Type.Nothing _ -> false;
      default -> true;
    };
  }

  /** Whether equal values of the two types have equal hashes. */
  public static boolean hashesAlike(Type left, Type right) {
    Type one = family(left);
    Type other = family(right);
    return one.equals(other) || one instanceof Type.Nothing || other instanceof Type.Nothing;
  }

  /** A row's bucket as a ClickHouse expression. Every key must be {@link #allowedAsKey}. */
  public static String sql(List<Field> keys, int buckets) {
    String hash = unsigned(0);
    for (Field key : keys) {
      String name = SqlText.identifier(key.name());
      String code =
          codeSql(
              key.type().bare(), SqlText.cast("assumeNotNull(" + name + ")", key.type().bare()));
      if (key.type().allowsNull()) {
        code = "if(isNull(%s), %s, %s)".formatted(name, unsigned(NULL_CODE), code);
      }
      hash = "intHash64(%s * %s + %s)".formatted(hash, unsigned(STEP), code);
    }
    return "toUInt32(bitShiftRight(bitShiftRight(" + hash + ", 32) * " + buckets + ", 32))";
  }

  /** A representative of all types whose equal values hash alike. */
  private static Type family(Type type) {
    return switch (type.bare()) {
      case Type.Int _, Type.Bool _ -> Types.INT64;
      case Type.Decimal(_, int scale) -> scale == 0 ? Types.INT64 : new Type.Decimal(76, scale);
      case Type.Floating _ -> Types.FLOAT64;
      case Type.Date _ -> Types.DATE32;
      case Type.DateTime _ -> new Type.DateTime64(0, "");
      case Type.DateTime64(int precision, _) -> new Type.DateTime64(precision, "");
      case Type.Array(Type element) -> new Type.Array(family(element));
      case Type.Map(Type key, Type value) -> new Type.Map(family(key), family(value));
      case Type.Tuple(List<Type> elements, _) ->
          new Type.Tuple(elements.stream().map(BucketFunction::family).toList(), List.of());
      default -> type.bare();
    };
  }

  /** The 64-bit code of each value. The result may be the column's own array. */
  private static long[] codes(Type type, Column column) {
    long[] codes =
        switch (column) {
          case ByteColumn _, ShortColumn _, IntColumn _, LongColumn _ ->
              Columns.widen(type, column);
          case WideColumn wide -> wideCodes(wide);
          case FloatColumn(float[] values, _) -> floatCodes(values);
          case DoubleColumn(double[] values, _) -> doubleCodes(values);
          case BytesColumn strings -> stringCodes(strings);
          case DictionaryColumn encoded -> dictionaryCodes(type, encoded);
          case ArrayColumn arrays -> arrayCodes(type.bare(), arrays);
          case TupleColumn tuples ->
              hash(((Type.Tuple) type.bare()).elements(), tuples.elements(), tuples.size());
        };
    byte[] nulls = column.nulls();
    if (nulls == null) {
      return codes;
    }
    long[] masked = new long[codes.length];
    for (int row = 0; row < masked.length; row++) {
      masked[row] = nulls[row] == 0 ? codes[row] : NULL_CODE;
    }
    return masked;
  }

  /** {@code word * (word + 1)} is 0 for the words that only extend a sign, 0 and -1. */
  private static long[] wideCodes(WideColumn column) {
    long[] words = column.words();
    int count = column.wordsPerValue();
    long[] codes = new long[column.size()];
    for (int row = 0; row < codes.length; row++) {
      long upper = 0;
      for (int index = count - 1; index > 0; index--) {
        long word = words[row * count + index];
        upper = (upper + word * (word + 1)) * STEP;
      }
      codes[row] = upper + words[row * count];
    }
    return codes;
  }

  private static long[] floatCodes(float[] values) {
    long[] codes = new long[values.length];
    for (int row = 0; row < codes.length; row++) {
      codes[row] = bits(values[row]);
    }
    return codes;
  }

  private static long[] doubleCodes(double[] values) {
    long[] codes = new long[values.length];
    for (int row = 0; row < codes.length; row++) {
      codes[row] = bits(values[row]);
    }
    return codes;
  }

  /** Adding zero turns -0 into 0. */
  private static long bits(double number) {
    return Double.doubleToLongBits(number + 0.0);
  }

  private static long[] stringCodes(BytesColumn column) {
    int[] offsets = column.offsets();
    long[] codes = new long[column.size()];
    for (int row = 0; row < codes.length; row++) {
      codes[row] = murmur(column.data(), offsets[row], offsets[row + 1]);
    }
    return codes;
  }

  private static long[] dictionaryCodes(Type type, DictionaryColumn column) {
    int[] ids = column.ids();
    if (column.dictionary().size() > ids.length) {
      return codes(type, column.dictionary().take(ids, ids.length));
    }
    long[] entries = codes(type, column.dictionary());
    long[] codes = new long[ids.length];
    for (int row = 0; row < codes.length; row++) {
      codes[row] = entries[ids[row]];
    }
    return codes;
  }

  private static long[] arrayCodes(Type type, ArrayColumn column) {
    Type element = type instanceof Type.Map map ? map.entry() : ((Type.Array) type).element();
    long[] elements = codes(element, column.elements());
    int[] offsets = column.offsets();
    long[] codes = new long[column.size()];
    for (int row = 0; row < codes.length; row++) {
      for (int index = offsets[row]; index < offsets[row + 1]; index++) {
        codes[row] = fold(codes[row], elements[index]);
      }
    }
    return codes;
  }

  /** The constants are those of ClickHouse's intHash64. */
  private static long fold(long hash, long code) {
    long mixed = (hash * STEP + code) ^ 0x4CF2D2BAAE6DA887L;
    mixed = (mixed ^ (mixed >>> 33)) * 0xFF51AFD7ED558CCDL;
    mixed = (mixed ^ (mixed >>> 33)) * 0xC4CEB9FE1A85EC53L;
    return mixed ^ (mixed >>> 33);
  }

  /** MurmurHash64A with seed 0. */
  private static long murmur(byte[] data, int from, int to) {
    long hash = (to - from) * MURMUR;
    int index = from;
    for (; to - index >= Long.BYTES; index += Long.BYTES) {
      long word = (long) WORDS.get(data, index) * MURMUR;
      hash = (hash ^ ((word ^ (word >>> 47)) * MURMUR)) * MURMUR;
    }
    if (index < to) {
      for (int shift = 0; index < to; index++, shift += Byte.SIZE) {
        hash ^= (data[index] & 0xFFL) << shift;
      }
      hash *= MURMUR;
    }
    hash = (hash ^ (hash >>> 47)) * MURMUR;
    return hash ^ (hash >>> 47);
  }

  private static String codeSql(Type type, String value) {
    if (!allowedAsKey(type)) {
      throw new IllegalArgumentException(type.sql() + " is not allowed as a key");
    }
    return switch (type) {
      case Type.Text _, Type.FixedString _ -> "murmurHash2_64(" + value + ")";
      case Type.Floating _ ->
          "multiIf(isNaN(%1$s), %2$s, %1$s = 0, %3$s, reinterpretAsUInt64(toFloat64(%1$s)))"
              .formatted(value, unsigned(bits(Double.NaN)), unsigned(0));
      default -> integerCodeSql(type, "reinterpretAsFixedString(" + value + ")");
    };
  }

  private static String integerCodeSql(Type type, String bytes) {
    String upper = unsigned(0);
    for (int index = type.width() / Long.BYTES - 1; index > 0; index--) {
      String word =
          "reinterpretAsUInt64(substring(%s, %s, 8))".formatted(bytes, index * Long.BYTES + 1);
      upper = "(%1$s + %2$s * (%2$s + 1)) * %3$s".formatted(upper, word, unsigned(STEP));
    }
    Type lowest = new Type.Int(Math.min(type.width(), Long.BYTES) * Byte.SIZE, !type.unsigned());
    return "(%s + toUInt64(reinterpretAs%s(%s)))".formatted(upper, lowest.sql(), bytes);
  }

  private static String unsigned(long number) {
    return "toUInt64(" + Long.toUnsignedString(number) + ")";
  }
}
