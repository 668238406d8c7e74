package dev.weft.worker.vector;

import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.WideColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Integers of up to 64 bits and decimals of up to 38 digits, in the two forms that loops compute
 * on: longs, and pairs of longs that hold 128 bits with the low word first. Turning either into a
 * column checks the type's range.
 */
public final class Exact {
  /** The most digits that a long always holds. */
  public static final int LONG_DIGITS = 18;

  private static final BigInteger[] POWERS =
      IntStream.rangeClosed(0, 76).mapToObj(BigInteger.TEN::pow).toArray(BigInteger[]::new);

  private Exact() {}

  public static BigInteger powerOfTen(int exponent) {
    return POWERS[exponent];
  }

  public static int scale(Type type) {
    return type.bare() instanceof Type.Decimal decimal ? decimal.scale() : 0;
  }

  /** The values as longs, perhaps the column's own array; or null if one is too large. */
  public static long @Nullable [] longs(Type type, Column column) {
    if (type.width() > Long.BYTES) {
      return lowWords(pairs(type, column));
    }
    long[] values = Columns.widen(type, column);
    if (type.bare().equals(Types.UINT64)) {
      long signs = 0;
      for (long value : values) {
        signs |= value;
      }
      return signs < 0 ? null : values;
    }
    return values;
  }

  /** The values as pairs, perhaps the column's own array. */
  public static long[] pairs(Type type, Column column) {
    if (type.width() <= Long.BYTES) {
      return extend(Columns.widen(type, column), type.unsigned());
    }
    if (type.width() > 2 * Long.BYTES || type.unsigned()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Weft computes with at most 38 digits, and so not with " + type.bare().sql());
    }
    return ((WideColumn) column.flat()).words();
  }

  public static Column fromLongs(Type type, long[] values) {
    BigInteger maximum = maximum(type);
    if (!type.bare().equals(Types.INT64) && maximum.bitLength() <= Long.SIZE) {
      long least =
          minimum(type).bitLength() < Long.SIZE ? minimum(type).longValue() : Long.MIN_VALUE;
      long most = maximum.bitLength() < Long.SIZE ? maximum.longValue() : Long.MAX_VALUE;
      for (long value : values) {
        if (value < least || value > most) {
          throw outOfRange(type);
        }
      }
    }
    return type.width() <= Long.BYTES
        ? Columns.narrow(values, type.width())
        : wide(type, extend(values, false));
  }

  public static Column fromPairs(Type type, long[] pairs) {
    BigInteger minimum = minimum(type);
    BigInteger maximum = maximum(type);
    if (maximum.bitLength() < 2 * Long.SIZE) {
      long leastLow = minimum.longValue();
      long leastHigh = minimum.shiftRight(Long.SIZE).longValue();
      long mostLow = maximum.longValue();
      long mostHigh = maximum.shiftRight(Long.SIZE).longValue();
      for (int index = 0; index < pairs.length; index += 2) {
        long high = pairs[index + 1];
        if (high < leastHigh
            || high > mostHigh
            || (high == leastHigh && Long.compareUnsigned(pairs[index], leastLow) < 0)
            || (high == mostHigh && Long.compareUnsigned(pairs[index], mostLow) > 0)) {
          throw outOfRange(type);
        }
      }
    }
    if (type.width() > Long.BYTES) {
      return wide(type, pairs);
    }
    long[] values = new long[pairs.length / 2];
    for (int row = 0; row < values.length; row++) {
      values[row] = pairs[2 * row];
    }
    return Columns.narrow(values, type.width());
  }

  /** The same unscaled values in a type that is at least as wide. */
  public static Column widen(Type from, Type to, Column column) {
    if (from.width() == to.width()) {
      return column;
    }
    return to.width() <= Long.BYTES
        ? Columns.narrow(Columns.widen(from, column), to.width())
        : wide(to, pairs(from, column));
  }

  public static boolean fitsLong(long[] pairs, int row) {
    return pairs[2 * row + 1] == pairs[2 * row] >> 63;
  }

  /** The carry out of adding two unsigned words. */
  public static long carry(long left, long right, long sum) {
    return ((left & right) | ((left | right) & ~sum)) >>> 63;
  }

  public static BigInteger get(long[] pairs, int row) {
    return fitsLong(pairs, row)
        ? BigInteger.valueOf(pairs[2 * row])
        : new BigInteger(
            ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(pairs[2 * row + 1])
                .putLong(pairs[2 * row])
                .array());
  }

  /** Stores a value that is meant for this type. */
  public static void set(Type type, long[] pairs, int row, BigInteger value) {
    if (value.bitLength() >= 2 * Long.SIZE) {
      throw outOfRange(type);
    }
    pairs[2 * row] = value.longValue();
    pairs[2 * row + 1] = value.shiftRight(Long.SIZE).longValue();
  }

  public static WeftException outOfRange(Type type) {
    return new WeftException(
        type.bare() instanceof Type.Decimal
            ? ErrorCode.DECIMAL_OVERFLOW
            : ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
        "Overflow: a value is out of the range of " + type.bare().sql());
  }

  private static BigInteger maximum(Type type) {
    return type.bare() instanceof Type.Decimal decimal
        ? POWERS[decimal.precision()].subtract(BigInteger.ONE)
        : ((Type.Int) type.bare()).maximum();
  }

  private static BigInteger minimum(Type type) {
    return type.bare() instanceof Type.Int integer ? integer.minimum() : maximum(type).negate();
  }

  private static long @Nullable [] lowWords(long[] pairs) {
    long[] values = new long[pairs.length / 2];
    long lost = 0;
    for (int row = 0; row < values.length; row++) {
      values[row] = pairs[2 * row];
      lost |= pairs[2 * row + 1] ^ (values[row] >> 63);
    }
    return lost == 0 ? values : null;
  }

  private static long[] extend(long[] values, boolean unsigned) {
    long signMask = unsigned ? 0 : -1;
    long[] pairs = new long[2 * values.length];
    for (int row = 0; row < values.length; row++) {
      pairs[2 * row] = values[row];
      pairs[2 * row + 1] = (values[row] >> 63) & signMask;
    }
    return pairs;
  }

  private static Column wide(Type type, long[] pairs) {
    if (type.width() == 2 * Long.BYTES) {
      return new WideColumn(pairs, 2, null);
    }
    long[] words = new long[2 * pairs.length];
    for (int index = 0; index < pairs.length; index += 2) {
      words[2 * index] = pairs[index];
      words[2 * index + 1] = pairs[index + 1];
      words[2 * index + 2] = pairs[index + 1] >> 63;
      words[2 * index + 3] = pairs[index + 1] >> 63;
    }
    return new WideColumn(words, 4, null);
  }
}
