package dev.weft.worker.expression;

import com.google.common.math.LongMath;
import dev.weft.block.column.Column;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.type.Type;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.Floats;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Quotients, as the nearest Float64 or as a decimal. */
final class Division {
  /** Below this every integer is a double, and one division of doubles rounds correctly. */
  private static final double EXACT_DOUBLES = 0x1p53;

  private Division() {}

  static Function of(Type left, Type right, Type result) {
    if (result instanceof Type.Decimal(_, int scale)) {
      return (arguments, rows) ->
          cut(
              Exact.pairs(left, arguments[0]),
              Exact.pairs(right, arguments[1]),
              scale + Exact.scale(right) - Exact.scale(left),
              result,
              rows);
    }
    if (left instanceof Type.Floating) {
      return Division::floats;
    }
    return (arguments, rows) ->
        exact(
            Exact.pairs(left, arguments[0]),
            Exact.pairs(right, arguments[1]),
            Exact.scale(right) - Exact.scale(left),
            rows);
  }

  /** Converts integers or decimals to their nearest doubles. */
  static double[] nearest(Type type, Column column) {
    return exact(Exact.pairs(type, column), new long[] {1, 0}, -Exact.scale(type), column.size())
        .values();
  }

  /** A null mask of the rows whose divisor is zero. */
  static byte @Nullable [] zeros(double[] divisors, int rows) {
    int mask = divisors.length == 1 ? 0 : -1;
    byte[] nulls = null;
    for (int row = 0; row < rows; row++) {
      if (divisors[row & mask] == 0) {
        nulls = nulls == null ? new byte[rows] : nulls;
        nulls[row] = 1;
      }
    }
    return nulls;
  }

  private static Column floats(Column[] arguments, int rows) {
    double[] x = Floats.doubles(arguments[0]);
    double[] y = Floats.doubles(arguments[1]);
    int xMask = Function.mask(arguments[0]);
    int yMask = Function.mask(arguments[1]);
    double[] quotients = new double[rows];
    for (int row = 0; row < rows; row++) {
      quotients[row] = x[row & xMask] / y[row & yMask];
    }
    return new DoubleColumn(quotients, zeros(y, rows));
  }

  /** x / y times a power of ten, which is not negative, cut toward zero. */
  private static Column cut(long[] x, long[] y, int exponent, Type type, int rows) {
    int xMask = x.length == 2 ? 0 : -1;
    int yMask = y.length == 2 ? 0 : -1;
    long[] quotients = new long[2 * rows];
    byte[] nulls = null;
    for (int row = 0; row < rows; row++) {
      int i = row & xMask;
      int j = row & yMask;
      if ((y[2 * j] | y[2 * j + 1]) == 0) {
        nulls = nulls == null ? new byte[rows] : nulls;
        nulls[row] = 1;
      } else if (!Exact.fitsLong(x, i)
          || !Exact.fitsLong(y, j)
          || !cutLongs(x[2 * i], y[2 * j], exponent, quotients, row)) {
        Exact.set(
            type,
            quotients,
            row,
            Exact.get(x, i).multiply(Exact.powerOfTen(exponent)).divide(Exact.get(y, j)));
      }
    }
    return Exact.fromPairs(type, quotients).withNulls(nulls);
  }

  /**
   * Long division, as many digits at a time as keep the remainder in a long. False if the numbers
   * are too large for that.
   */
  private static boolean cutLongs(long x, long y, int exponent, long[] quotients, int row) {
    long divisor = Math.abs(y);
    // A digit takes less than 10/3 bits.
    int step = (Long.numberOfLeadingZeros(divisor) - 1) * 3 / 10;
    if (step <= 0 || x == Long.MIN_VALUE) {
      return false;
    }
    long low = Math.abs(x) / divisor;
    long high = 0;
    long rest = Math.abs(x) - low * divisor;
    for (int left = exponent; left > 0; left -= step) {
      long factor = LongMath.pow(10, Math.min(step, left));
      if (Long.numberOfLeadingZeros(high) + Long.numberOfLeadingZeros(factor) < Long.SIZE + 2) {
        return false;
      }
      long digits = rest * factor / divisor;
      rest = rest * factor - digits * divisor;
      long shifted = low * factor;
      high =
          high * factor
              + Math.unsignedMultiplyHigh(low, factor)
              + Exact.carry(shifted, digits, shifted + digits);
      low = shifted + digits;
    }
    boolean negative = (x ^ y) < 0;
    quotients[2 * row] = negative ? -low : low;
    quotients[2 * row + 1] = negative ? ~high + (low == 0 ? 1 : 0) : high;
    return true;
  }

  /** x / y times a power of ten. */
  private static DoubleColumn exact(long[] x, long[] y, int exponent, int rows) {
    BigInteger xFactor = Exact.powerOfTen(Math.max(exponent, 0));
    BigInteger yFactor = Exact.powerOfTen(Math.max(-exponent, 0));
    double xScale = xFactor.doubleValue();
    double yScale = yFactor.doubleValue();
    int xMask = x.length == 2 ? 0 : -1;
    int yMask = y.length == 2 ? 0 : -1;
    double[] quotients = new double[rows];
    byte[] nulls = null;
    for (int row = 0; row < rows; row++) {
      int i = row & xMask;
      int j = row & yMask;
      double dividend = (double) x[2 * i] * xScale;
      double divisor = (double) y[2 * j] * yScale;
      boolean longs = Exact.fitsLong(x, i) && Exact.fitsLong(y, j);
      if ((y[2 * j] | y[2 * j + 1]) == 0) {
        nulls = nulls == null ? new byte[rows] : nulls;
        nulls[row] = 1;
      } else if (longs
          && ((Math.abs(dividend) < EXACT_DOUBLES && Math.abs(divisor) < EXACT_DOUBLES)
              || (divisor == 1 && exponent == 0))) {
        quotients[row] = dividend / divisor + 0.0;
      } else {
        quotients[row] =
            nearest(Exact.get(x, i).multiply(xFactor), Exact.get(y, j).multiply(yFactor));
      }
    }
    return new DoubleColumn(quotients, nulls);
  }

  /**
   * Computes 64 bits of the quotient with a sticky bit for any remainder, so that it is rounded
   * only once.
   */
  private static double nearest(BigInteger dividend, BigInteger divisor) {
    int shift = Math.max(0, Long.SIZE + divisor.bitLength() - dividend.bitLength());
    BigInteger[] both = dividend.abs().shiftLeft(shift).divideAndRemainder(divisor.abs());
    BigInteger quotient = both[1].signum() == 0 ? both[0] : both[0].setBit(0);
    return dividend.signum() * divisor.signum() * Math.scalb(quotient.doubleValue(), -shift);
  }
}
