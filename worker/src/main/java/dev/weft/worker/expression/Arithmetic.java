package dev.weft.worker.expression;

import dev.weft.block.column.Column;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.Kernel;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.Floats;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * Arithmetic that never wraps. Exact numbers are computed as longs while a block's values allow it,
 * then in 128 bits, and as BigIntegers only for a row that has a factor or a divisor beyond a long.
 */
final class Arithmetic {
  private Arithmetic() {}

  static Function of(Kernel kernel, Type left, Type right, Type result) {
    if (result instanceof Type.Floating) {
      return (arguments, rows) -> floats(kernel, arguments[0], arguments[1], rows);
    }
    return (arguments, rows) ->
        exact(kernel, left, arguments[0], right, arguments[1], result, rows);
  }

  /** NEGATE, or ABS. */
  static Function sign(boolean absolute, Type type, Type result) {
    if (type instanceof Type.Floating) {
      return (arguments, rows) -> {
        double[] values = Floats.doubles(arguments[0]);
        double[] results = new double[rows];
        for (int row = 0; row < rows; row++) {
          results[row] = absolute ? Math.abs(values[row]) : -values[row];
        }
        return new DoubleColumn(results, null);
      };
    }
    return (arguments, rows) -> {
      long[] pairs = Exact.pairs(type, arguments[0]).clone();
      for (int row = 0; row < rows; row++) {
        if (!absolute || pairs[2 * row + 1] < 0) {
          pairs[2 * row + 1] = ~pairs[2 * row + 1] + (pairs[2 * row] == 0 ? 1 : 0);
          pairs[2 * row] = -pairs[2 * row];
        }
      }
      return Exact.fromPairs(result, pairs);
    };
  }

  static Column exact(
      Kernel kernel, Type left, Column a, Type right, Column b, Type result, int rows) {
    if (kernel == Kernel.INTEGER_DIVIDE || kernel == Kernel.MODULO) {
      return divide(
          kernel == Kernel.MODULO, Exact.pairs(left, a), Exact.pairs(right, b), result, rows);
    }
    long[] x = Exact.longs(left, a);
    long[] y = x == null ? null : Exact.longs(right, b);
    if (x != null && y != null) {
      long[] values = new long[rows];
      boolean fits =
          kernel == Kernel.MULTIPLY
              ? multiplyLongs(x, y, values)
              : addLongs(x, y, kernel == Kernel.SUBTRACT, values);
      if (fits) {
        return Exact.fromLongs(result, values);
      }
    }
    long[] pairs = new long[2 * rows];
    if (kernel == Kernel.MULTIPLY) {
      multiplyPairs(Exact.pairs(left, a), Exact.pairs(right, b), result, pairs);
    } else {
      addPairs(Exact.pairs(left, a), Exact.pairs(right, b), kernel == Kernel.SUBTRACT, pairs);
    }
    return Exact.fromPairs(result, pairs);
  }

  /**
   * Adds or subtracts longs, and returns false on overflow. Subtracting is adding the complement,
   * plus one.
   */
  private static boolean addLongs(long[] x, long[] y, boolean subtract, long[] sums) {
    int xMask = x.length == 1 ? 0 : -1;
    int yMask = y.length == 1 ? 0 : -1;
    long flip = subtract ? -1 : 0;
    long overflow = 0;
    for (int row = 0; row < sums.length; row++) {
      long a = x[row & xMask];
      long b = y[row & yMask] ^ flip;
      long sum = a + b - flip;
      overflow |= (a ^ sum) & (b ^ sum);
      sums[row] = sum;
    }
    return overflow >= 0;
  }

  private static boolean multiplyLongs(long[] x, long[] y, long[] products) {
    int xMask = x.length == 1 ? 0 : -1;
    int yMask = y.length == 1 ? 0 : -1;
    long lost = 0;
    for (int row = 0; row < products.length; row++) {
      long a = x[row & xMask];
      long b = y[row & yMask];
      products[row] = a * b;
      lost |= Math.multiplyHigh(a, b) ^ (products[row] >> 63);
    }
    return lost == 0;
  }

  private static void addPairs(long[] x, long[] y, boolean subtract, long[] sums) {
    int xMask = x.length == 2 ? 0 : -1;
    int yMask = y.length == 2 ? 0 : -1;
    long flip = subtract ? -1 : 0;
    long overflow = 0;
    for (int index = 0; index < sums.length; index += 2) {
      long aLow = x[index & xMask];
      long aHigh = x[(index & xMask) + 1];
      long bLow = y[index & yMask] ^ flip;
      long bHigh = y[(index & yMask) + 1] ^ flip;
      long low = aLow + bLow - flip;
      long high = aHigh + bHigh + Exact.carry(aLow, bLow, low);
      overflow |= (aHigh ^ high) & (bHigh ^ high);
      sums[index] = low;
      sums[index + 1] = high;
    }
    if (overflow < 0) {
      throw new ArithmeticException();
    }
  }

  private static void multiplyPairs(long[] x, long[] y, Type result, long[] products) {
    int xMask = x.length == 2 ? 0 : -1;
    int yMask = y.length == 2 ? 0 : -1;
    for (int row = 0; row < products.length / 2; row++) {
      int i = row & xMask;
      int j = row & yMask;
      if (Exact.fitsLong(x, i) && Exact.fitsLong(y, j)) {
        products[2 * row] = x[2 * i] * y[2 * j];
        products[2 * row + 1] = Math.multiplyHigh(x[2 * i], y[2 * j]);
      } else {
        Exact.set(result, products, row, Exact.get(x, i).multiply(Exact.get(y, j)));
      }
    }
  }

  private static Column divide(boolean remainder, long[] x, long[] y, Type result, int rows) {
    int xMask = x.length == 2 ? 0 : -1;
    int yMask = y.length == 2 ? 0 : -1;
    long[] pairs = new long[2 * rows];
    byte[] nulls = null;
    for (int row = 0; row < rows; row++) {
      int i = row & xMask;
      int j = row & yMask;
      if ((y[2 * j] | y[2 * j + 1]) == 0) {
        nulls = nulls == null ? new byte[rows] : nulls;
        nulls[row] = 1;
      } else if (Exact.fitsLong(x, i) && Exact.fitsLong(y, j) && x[2 * i] != Long.MIN_VALUE) {
        pairs[2 * row] = remainder ? x[2 * i] % y[2 * j] : x[2 * i] / y[2 * j];
        pairs[2 * row + 1] = pairs[2 * row] >> 63;
      } else {
        BigInteger[] both = Exact.get(x, i).divideAndRemainder(Exact.get(y, j));
        Exact.set(result, pairs, row, both[remainder ? 1 : 0]);
      }
    }
    Column column =
        Exact.fromPairs(
            remainder || Exact.scale(result) == 0 ? result : Rounding.WHOLE_NUMBERS, pairs);
    if (!remainder && Exact.scale(result) > 0) {
      column = Rounding.rescale(Rounding.WHOLE_NUMBERS, column, result, 0, RoundingMode.HALF_UP);
    }
    return column.withNulls(nulls);
  }

  private static Column floats(Kernel kernel, Column left, Column right, int rows) {
    double[] x = Floats.doubles(left);
    double[] y = Floats.doubles(right);
    int xMask = Function.mask(left);
    int yMask = Function.mask(right);
    double[] results = new double[rows];
    if (kernel == Kernel.MULTIPLY) {
      for (int row = 0; row < rows; row++) {
        results[row] = x[row & xMask] * y[row & yMask];
      }
    } else if (kernel == Kernel.MODULO) {
      for (int row = 0; row < rows; row++) {
        results[row] = x[row & xMask] % y[row & yMask];
      }
      return new DoubleColumn(results, Division.zeros(y, rows));
    } else {
      double sign = kernel == Kernel.SUBTRACT ? -1 : 1;
      for (int row = 0; row < rows; row++) {
        results[row] = x[row & xMask] + sign * y[row & yMask];
      }
    }
    return new DoubleColumn(results, null);
  }
}
