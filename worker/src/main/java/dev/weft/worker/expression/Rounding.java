package dev.weft.worker.expression;

import dev.weft.block.column.Column;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.Floats;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Rounds numbers, and moves exact ones from one scale to another. */
final class Rounding {
  static final Type WHOLE_NUMBERS = new Type.Decimal(38, 0);

  private static final int MOST_DIGITS = 38;

  /** No double has a digit this far from the point. */
  private static final int FARTHEST_DIGIT = 400;

  private Rounding() {}

  /**
   * Returns the function that rounds to {@code digits} digits after the point.
   *
   * @param mode FLOOR, CEILING or HALF_UP
   */
  static Function of(Type type, Type result, long digits, RoundingMode mode) {
    int kept = Math.clamp(digits, -FARTHEST_DIGIT, FARTHEST_DIGIT);
    return type instanceof Type.Floating
        ? (arguments, _) -> floats(Floats.doubles(arguments[0]), kept, mode)
        : (arguments, _) -> rescale(type, arguments[0], result, kept, mode);
  }

  /**
   * Converts integers or decimals to another exact type, keeping at most {@code digits} digits
   * after the point.
   */
  static Column rescale(Type from, Column column, Type to, int digits, RoundingMode mode) {
    int scale = Exact.scale(from);
    int kept = Math.min(digits, Math.min(scale, Exact.scale(to)));
    int dropped = scale - kept;
    int added = Exact.scale(to) - kept;
    long[] values = Exact.longs(from, column);
    if (dropped == 0 && added == 0) {
      return values == null
          ? Exact.fromPairs(to, Exact.pairs(from, column))
          : Exact.fromLongs(to, values);
    }
    if (values != null && dropped <= Exact.LONG_DIGITS && added <= Exact.LONG_DIGITS) {
      long[] rounded =
          dropped == 0 ? values : divide(values, Exact.powerOfTen(dropped).longValue(), mode);
      Column factor = new LongColumn(new long[] {Exact.powerOfTen(added).longValue()}, null);
      return Arithmetic.exact(
          Kernel.MULTIPLY,
          Types.INT64,
          new LongColumn(rounded, null),
          Types.INT64,
          factor,
          to,
          rounded.length);
    }
    long[] pairs = Exact.pairs(from, column);
    long[] results = new long[pairs.length];
    for (int row = 0; row < column.size(); row++) {
      BigDecimal rounded =
          new BigDecimal(Exact.get(pairs, row), scale)
              .setScale(Math.max(kept, -MOST_DIGITS - 2), mode);
      Exact.set(to, results, row, rounded.setScale(Exact.scale(to), mode).unscaledValue());
    }
    return Exact.fromPairs(to, results);
  }

  static double halfAway(double value) {
    double nearest = Math.rint(value);
    return Math.abs(value - nearest) == 0.5 ? value + Math.copySign(0.5, value) : nearest;
  }

  private static long[] divide(long[] values, long divisor, RoundingMode mode) {
    long upFrom =
        mode == RoundingMode.FLOOR ? divisor : mode == RoundingMode.CEILING ? 1 : divisor / 2;
    long downFrom =
        mode == RoundingMode.CEILING ? divisor : mode == RoundingMode.FLOOR ? 1 : divisor / 2;
    long[] quotients = new long[values.length];
    for (int row = 0; row < values.length; row++) {
      long quotient = values[row] / divisor;
      long rest = values[row] - quotient * divisor;
      quotients[row] = quotient + (rest >= upFrom ? 1 : 0) - (rest <= -downFrom ? 1 : 0);
    }
    return quotients;
  }

  private static Column floats(double[] values, int digits, RoundingMode mode) {
    double factor = Math.pow(10, Math.abs(digits));
    double[] results = new double[values.length];
    for (int row = 0; row < values.length; row++) {
      double value = values[row];
      if (mode != RoundingMode.HALF_UP) {
        results[row] = mode == RoundingMode.FLOOR ? Math.floor(value) : Math.ceil(value);
      } else if (digits >= 0) {
        // From 2^52 on a double has no fraction to round.
        results[row] =
            Math.abs(value * factor) < 0x1p52 ? halfAway(value * factor) / factor : value;
      } else if (Double.isFinite(value)) {
        double units = halfAway(value / factor);
        results[row] = units == 0 ? units : units * factor;
      } else {
        results[row] = value;
      }
    }
    return new DoubleColumn(results, null);
  }
}
