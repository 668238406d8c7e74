package dev.weft.worker.vector;

import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;

/** Normalizes values of up to 64 bits to longs whose signed order is the values' SQL order. */
public final class OrderedLongs {
  private OrderedLongs() {}

  public static boolean supports(Type type) {
    return type.width() > 0
        && type.width() <= Long.BYTES
        && !(type.bare() instanceof Type.FixedString);
  }

  /** The result may be the column's own array. */
  public static long[] encode(Type type, Column column) {
    if (type.bare() instanceof Type.Floating) {
      double[] values = Floats.doubles(column);
      long[] longs = new long[values.length];
      for (int row = 0; row < longs.length; row++) {
        longs[row] = mirrorNegative(Double.doubleToLongBits(values[row] + 0.0));
      }
      return longs;
    }
    return flipUnsigned(type, Columns.widen(type, column));
  }

  public static Column decode(Type type, long[] longs) {
    if (type.bare() instanceof Type.Floating) {
      double[] values = new double[longs.length];
      for (int row = 0; row < longs.length; row++) {
        values[row] = Double.longBitsToDouble(mirrorNegative(longs[row]));
      }
      return Floats.column(type, values);
    }
    return Columns.narrow(flipUnsigned(type, longs), type.width());
  }

  private static long mirrorNegative(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }

  private static long[] flipUnsigned(Type type, long[] values) {
    if (!type.bare().equals(Types.UINT64)) {
      return values;
    }
    long[] flipped = new long[values.length];
    for (int row = 0; row < values.length; row++) {
      flipped[row] = values[row] ^ Long.MIN_VALUE;
    }
    return flipped;
  }
}
