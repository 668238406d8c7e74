package dev.weft.ckbridge.input;

import static dev.weft.ckbridge.input.FastConversion.UNSURE;

import com.google.common.math.LongMath;
import dev.weft.block.type.Type;
import dev.weft.block.type.Years;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * A fixed-point view of a type: its unit, its decimal digits, and a range of stored values that are
 * certainly valid.
 */
record Scale(Unit unit, int digits, long least, long most) {
  enum Unit {
    NUMBER,
    DAY,
    SECOND
  }

  static @Nullable Scale of(Type type) {
    return switch (type) {
      case Type.Int(int bits, boolean signed) -> {
        long most = Long.MAX_VALUE >> Math.max(0, Long.SIZE - bits - (signed ? 0 : 1));
        yield new Scale(Unit.NUMBER, 0, signed ? -most : 0, most);
      }
      case Type.Decimal(int precision, int scale) -> {
        long most = LongMath.saturatedPow(10, precision) - 1;
        yield new Scale(Unit.NUMBER, scale, -most, most);
      }
      case Type.Date _ -> new Scale(Unit.DAY, 0, 0, 0xFFFF);
      case Type.Date32 _ -> new Scale(Unit.DAY, 0, Years.USUAL.firstDay(), Years.USUAL.lastDay());
      case Type.DateTime _ -> new Scale(Unit.SECOND, 0, 0, 0xFFFF_FFFFL);
      case Type.DateTime64(int precision, _) -> {
        // A day is left out at each end, where the zone decides.
        long ticksADay = PlainText.SECONDS_A_DAY * LongMath.pow(10, precision);
        yield new Scale(
            Unit.SECOND,
            precision,
            LongMath.saturatedMultiply(Years.USUAL.firstDay() + 1, ticksADay),
            LongMath.saturatedMultiply(Years.USUAL.lastDay(), ticksADay));
      }
      default -> null;
    };
  }

  /**
   * Rescales a value with {@code given} decimal digits to what this type stores, or returns UNSURE.
   */
  long fit(long value, int given, RoundingMode rounding) {
    if (value == UNSURE || Math.abs(given - digits) > PlainText.LONG_DIGITS) {
      return UNSURE;
    }
    long stored = value;
    if (given < digits) {
      stored = LongMath.saturatedMultiply(value, LongMath.pow(10, digits - given));
    } else if (given > digits) {
      stored =
          LongMath.divide(
              value,
              LongMath.pow(10, given - digits),
              unit == Unit.NUMBER ? rounding : RoundingMode.FLOOR);
    }
    return stored >= least && stored <= most && stored != Long.MAX_VALUE ? stored : UNSURE;
  }
}
