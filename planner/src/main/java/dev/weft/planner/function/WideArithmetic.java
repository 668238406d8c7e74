package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.Formulas;
import java.util.function.UnaryOperator;

/**
 * Arithmetic on the numbers of {@link WideNumbers}. ClickHouse computes it in 256 bits, where it
 * wraps, so each result is checked.
 */
record WideArithmetic(Coercions coercions, EngineCalls engine) {
  private static final Type.Int SIGNED = new Type.Int(256, true);
  private static final Type.Int UNSIGNED = new Type.Int(256, false);

  static boolean isWide(Type type) {
    return Numbers.isAnyNumber(type) && !Numbers.isNumber(type);
  }

  /** Any operator but DIVIDE, on exact numbers. */
  Scalar binary(Kernel kernel, String name, Scalar left, Scalar right) {
    if (left.type() instanceof Type.Decimal || right.type() instanceof Type.Decimal) {
      return onDecimals(kernel, name, left, right);
    }
    Numbers.Range first = FailureAnalysis.range(left);
    Numbers.Range second = FailureAnalysis.range(right);
    Type type =
        kernel != Kernel.SUBTRACT
                && first.minimum().signum() >= 0
                && second.minimum().signum() >= 0
                && (left.type().unsigned() || right.type().unsigned())
            ? UNSIGNED
            : SIGNED;
    // An Int256 may hold the difference of two values that it does not hold.
    if (kernel == Kernel.SUBTRACT
        && left.type().equals(UNSIGNED)
        && second.minimum().signum() >= 0) {
      return unsignedDifference(left, coercions.cast(right, UNSIGNED));
    }
    String result = "to%s(%s($1, $2))".formatted(type.sql(), name);
    int bits =
        Math.max(first.maximum().bitLength(), first.minimum().bitLength())
            + Math.max(second.maximum().bitLength(), second.minimum().bitLength());
    String wrapped =
        switch (kernel) {
          case ADD -> "($2 < 0) != (%s < $1)".formatted(result);
          case SUBTRACT -> "($2 < 0) != (%s > $1)".formatted(result);
          case MULTIPLY ->
              "$1 != 0 AND intDiv(%s, %s) != $2".formatted(result, nonZero("$1", type));
          default -> null;
        };
    String sql =
        wrapped == null
            ? dividing("to%s(%s($1, %s))".formatted(type.sql(), name, nonZero("$2", type)))
            : bits < SIGNED.bits() - 1 ? result : checked(result, wrapped, type);
    return engine.strict(name, sql, coercions.cast(left, type), coercions.cast(right, type));
  }

  private Scalar unsignedDifference(Scalar left, Scalar right) {
    String result = "toInt256($1 - $2)";
    return engine.strict(
        "minus", checked(result, "($1 < $2) != (%s < 0)".formatted(result), SIGNED), left, right);
  }

  private Scalar onDecimals(Kernel kernel, String name, Scalar left, Scalar right) {
    int leftScale = Numbers.scale(left.type());
    int rightScale = Numbers.scale(right.type());
    if (kernel == Kernel.MULTIPLY) {
      if (leftScale + rightScale > WideNumbers.MOST_DIGITS) {
        throw new WeftException(
            ErrorCode.DECIMAL_OVERFLOW,
            "The product would have more than "
                + WideNumbers.MOST_DIGITS
                + " digits after the point; round a factor first");
      }
      // A product whose float is below twice the bound has not wrapped.
      Type type = decimal(leftScale + rightScale);
      String large = "abs(toFloat64($1) * toFloat64($2)) > 2e" + Numbers.wholeDigits(type);
      return engine.strict(
          name,
          checked("($1 * $2)", large + " OR " + outside("($1 * $2)", type), type),
          coercions.cast(left, decimal(leftScale)),
          coercions.cast(right, decimal(rightScale)));
    }
    Type type = decimal(Math.max(leftScale, rightScale));
    String sql =
        switch (kernel) {
          case INTEGER_DIVIDE ->
              dividing(
                  "intDiv(reinterpretAsInt256($1), reinterpretAsInt256(%s))"
                      .formatted(nonZero("$2", type)));
          case MODULO -> dividing("modulo($1, %s)".formatted(nonZero("$2", type)));
          default -> checked(name + "($1, $2)", outside(name + "($1, $2)", type), type);
        };
    return engine.strict(name, sql, coercions.cast(left, type), coercions.cast(right, type));
  }

  /** NEGATE, ABS, FLOOR or CEILING. */
  Scalar unary(Kernel kernel, String name, Scalar value) {
    if (value.type() instanceof Type.Decimal) {
      return engine.call(name, value);
    }
    if (kernel == Kernel.NEGATE) {
      return binary(Kernel.SUBTRACT, "minus", Scalars.integer(0), value);
    }
    // ClickHouse's absolute value of an integer is unsigned, and so cannot wrap.
    return kernel == Kernel.ABS ? engine.call(name, value) : value;
  }

  /**
   * A sum that cannot wrap. One that wrapped is 2^256 units away from the true one, which the sum
   * of the values as floats shows.
   *
   * @param summed ClickHouse's sum of a value
   */
  Scalar sum(Scalar value, UnaryOperator<Scalar> summed) {
    int scale = Numbers.scale(value.type());
    Type type =
        value.type() instanceof Type.Decimal
            ? decimal(scale)
            : value.type().unsigned() ? UNSIGNED : SIGNED;
    Scalar sum = summed.apply(coercions.cast(value, type));
    if (value.type().width() < type.width()) {
      return sum;
    }
    String wrapped =
        "abs(toFloat64($1) - $2) > 1e"
            + (WideNumbers.MOST_DIGITS - scale)
            + (type instanceof Type.Decimal ? " OR " + outside("$1", type) : "");
    return engine.strict(
        "sum",
        checked("$1", wrapped, type),
        sum,
        summed.apply(coercions.cast(value, Types.FLOAT64)));
  }

  private static Type decimal(int scale) {
    return new Type.Decimal(WideNumbers.MOST_DIGITS, scale);
  }

  private static String checked(String result, String overflows, Type type) {
    return result + " + " + Formulas.overflowing(overflows, type);
  }

  private static String outside(String result, Type type) {
    return "abs("
        + result
        + ") > "
        + SqlText.literal(type, new Value.Whole(Numbers.range(type).maximum()));
  }

  private static String nonZero(String divisor, Type type) {
    return "if(%1$s = 0, %2$s, %1$s)".formatted(divisor, SqlText.literal(type, Value.of(1)));
  }

  private static String dividing(String result) {
    return "if($2 = 0, NULL, " + result + ")";
  }
}
