package dev.weft.planner.logical;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;

/** The exact numeric types, as the planner reasons about them. */
public final class Numbers {
  /** The digits that a decimal holds. */
  public static final int MOST_DIGITS = 38;

  private Numbers() {}

  /** Bool, or an integer of up to 64 bits. */
  public static boolean isInteger(Type type) {
    return type instanceof Type.Bool
        || (type instanceof Type.Int(int bits, _) && bits <= Long.SIZE);
  }

  public static boolean fitsInt64(Type type) {
    return type instanceof Type.Int(int bits, boolean signed)
        && (bits < Long.SIZE || (bits == Long.SIZE && signed));
  }

  public static boolean isExact(Type type) {
    return isInteger(type)
        || (type instanceof Type.Decimal(int precision, _) && precision <= MOST_DIGITS);
  }

  public static boolean isNumber(Type type) {
    return isExact(type) || type instanceof Type.Floating;
  }

  /** As {@link #isNumber}, or a number too wide for workers to compute with. */
  public static boolean isAnyNumber(Type type) {
    return isNumber(type) || type instanceof Type.Int || type instanceof Type.Decimal;
  }

  public static int scale(Type type) {
    return type instanceof Type.Decimal decimal ? decimal.scale() : 0;
  }

  /** The digits before the point that an exact type can need. */
  public static int wholeDigits(Type type) {
    return type instanceof Type.Decimal(int precision, int scale)
        ? precision - scale
        : range(type).maximum().toString().length();
  }

  public static Type.Decimal decimal(int wholeDigits, int scale) {
    return new Type.Decimal(Math.clamp(wholeDigits + scale, 1, MOST_DIGITS), scale);
  }

  /** The stored integers that a type has. */
  public record Range(BigInteger minimum, BigInteger maximum) {
    public boolean contains(BigInteger value) {
      return value.compareTo(minimum) >= 0 && value.compareTo(maximum) <= 0;
    }

    public boolean contains(Range other) {
      return contains(other.minimum) && contains(other.maximum);
    }
  }

  public static Range range(Type exact) {
    return switch (exact) {
      case Type.Int integer -> new Range(integer.minimum(), integer.maximum());
      case Type.Decimal(int precision, _) -> {
        BigInteger largest = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        yield new Range(largest.negate(), largest);
      }
      default -> new Range(BigInteger.ZERO, BigInteger.ONE);
    };
  }

  /** The value of a constant that is an exact number. */
  public static Optional<BigDecimal> valueOf(Scalar scalar) {
    return scalar instanceof Scalar.Constant(Value.Whole(BigInteger stored), Type type)
            && isExact(type)
        ? Optional.of(new BigDecimal(stored, scale(type)))
        : Optional.empty();
  }

  /** As {@link #valueOf}, of any width. */
  public static Optional<BigDecimal> anyValueOf(Scalar scalar) {
    return scalar instanceof Scalar.Constant(Value.Whole(BigInteger stored), Type type)
            && isAnyNumber(type)
        ? Optional.of(new BigDecimal(stored, scale(type)))
        : Optional.empty();
  }

  /** The number, rounded to an exact type, if it is in range. */
  public static Optional<Scalar> constant(BigDecimal number, Type type) {
    BigInteger stored = number.setScale(scale(type), RoundingMode.HALF_UP).unscaledValue();
    return range(type).contains(stored)
        ? Optional.of(new Scalar.Constant(new Value.Whole(stored), type))
        : Optional.empty();
  }
}
