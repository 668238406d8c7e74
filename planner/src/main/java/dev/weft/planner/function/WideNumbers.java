package dev.weft.planner.function;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.Formulas;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Converts and compares integers of over 64 bits and decimals of over 38 digits. Workers have no
 * arithmetic for them, so ClickHouse does it, under the rules of all other numbers.
 */
final class WideNumbers {
  static final int MOST_DIGITS = 76;

  private WideNumbers() {}

  /** The narrowest type that holds the values of both; or, if none does, the widest. */
  static Type commonType(Type left, Type right) {
    if (left instanceof Type.Floating || right instanceof Type.Floating) {
      return Types.FLOAT64;
    }
    if (left instanceof Type.Decimal || right instanceof Type.Decimal) {
      int scale = Math.max(Numbers.scale(left), Numbers.scale(right));
      int whole = Math.max(Numbers.wholeDigits(left), Numbers.wholeDigits(right));
      return new Type.Decimal(Math.min(MOST_DIGITS, whole + scale), scale);
    }
    return Stream.<Type>of(
            new Type.Int(128, false), new Type.Int(128, true), new Type.Int(256, false))
        .filter(
            type ->
                Numbers.range(type).contains(Numbers.range(left))
                    && Numbers.range(type).contains(Numbers.range(right)))
        .findFirst()
        .orElse(new Type.Int(256, true));
  }

  /** Rounds half away from zero, and fails on a value that the type does not hold. */
  static Scalar cast(EngineCalls engine, Scalar value, Type to) {
    Type from = value.type();
    if (to instanceof Type.Bool) {
      return engine.formula("CAST", "toBool($1 != 0)", value);
    }
    if (to instanceof Type.Floating) {
      return engine.call("to" + to.sql(), value);
    }
    if (from instanceof Type.Floating) {
      // A float is rounded as it is printed.
      Scalar text = Scalars.call(Kernel.CAST, Types.STRING, value);
      return to instanceof Type.Decimal
          ? Scalars.call(Kernel.CAST, to, text)
          : engine.strict(
              "CAST",
              "accurateCast(trunc($1) + sign($1) * (abs($1 - trunc($1)) >= 0.5), '"
                  + to.sql()
                  + "')",
              value);
    }
    Optional<Scalar> constant =
        Numbers.anyValueOf(value).flatMap(number -> Numbers.constant(number, to));
    if (constant.isPresent()) {
      return constant.get();
    }
    String rounded =
        Numbers.scale(from) > Numbers.scale(to) ? "round($1, " + Numbers.scale(to) + ")" : "$1";
    List<String> outside = new ArrayList<>();
    // The bounds are written in the value's own type, where no comparison can overflow.
    Numbers.Range own = Numbers.range(from);
    BigInteger least = rescaled(Numbers.range(to).minimum(), to, from);
    BigInteger most = rescaled(Numbers.range(to).maximum(), to, from);
    if (least.compareTo(own.minimum()) > 0) {
      outside.add(rounded + " < " + SqlText.literal(from, new Value.Whole(least)));
    }
    if (most.compareTo(own.maximum()) < 0) {
      outside.add(rounded + " > " + SqlText.literal(from, new Value.Whole(most)));
    }
    String checked =
        outside.isEmpty()
            ? rounded
            : rounded + " + " + Formulas.overflowing(String.join(" OR ", outside), to);

    return engine.strict(
        "CAST",
        SqlText.cast(
            to instanceof Type.Decimal(_, int scale)
                ? "toDecimal256(" + checked + ", " + scale + ")"
                : checked,
            to),
        value);
  }

  private static BigInteger rescaled(BigInteger stored, Type from, Type to) {
    return new BigDecimal(stored, Numbers.scale(from))
        .setScale(Numbers.scale(to), RoundingMode.DOWN)
        .unscaledValue();
  }
}
