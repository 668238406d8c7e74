package dev.weft.planner.function;

import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;

/**
 * Where MySQL's arithmetic differs from the standard's: a quotient of exact numbers is a decimal,
 * and a date is a number.
 */
record MySqlArithmetic(
    Arithmetic standard, MySqlCoercions coercions, HiddenValues hidden, int increment) {
  /** MySQL divides in words of so many digits. */
  private static final int WORD = 9;

  private static final int MOST_SHOWN = 30;

  /** MySQL has 65 digits and Weft 38, so hidden ones must leave room for those before the point. */
  private static final int MOST_HIDDEN = 2 * WORD;

  private static final int MOST_HIDDEN_OF_PRODUCT = 22;

  Scalar binary(Kernel kernel, String name, Scalar first, Scalar second) {
    Scalar left = operand(first);
    Scalar right = operand(second);
    if (!Numbers.isExact(left.type()) || !Numbers.isExact(right.type())) {
      return standard.plain(kernel, name, hidden.behind(left), hidden.behind(right));
    }
    int leftScale = Numbers.scale(left.type());
    int rightScale = Numbers.scale(right.type());
    return switch (kernel) {
      case DIVIDE ->
          quotient(
              hidden.behind(left),
              hidden.behind(right),
              Math.max(leftScale, Math.min(leftScale + increment, MOST_SHOWN)));
      case MULTIPLY ->
          hidden.showing(
              standard.plain(kernel, name, factor(left, right), factor(right, left)),
              leftScale + rightScale);
      default ->
          hidden.showing(
              standard.plain(kernel, name, hidden.behind(left), hidden.behind(right)),
              Math.max(leftScale, rightScale));
    };
  }

  private Scalar operand(Scalar value) {
    return hidden.hasMoreDigits(value) ? value : standard.operand(coercions.number(value));
  }

  private Scalar quotient(Scalar dividend, Scalar divisor, int shown) {
    int dividendScale = Numbers.scale(dividend.type());
    int divisorScale = Numbers.scale(divisor.type());
    // A half or a hundredth hides no digit, and a product is far quicker.
    Optional<Scalar> reciprocal =
        Numbers.valueOf(divisor).flatMap(number -> reciprocal(number, shown - dividendScale));
    if (reciprocal.isPresent()) {
      return standard.plain(Kernel.MULTIPLY, "multiply", dividend, reciprocal.get());
    }
    int computed =
        Math.max(
            words(dividendScale) + words(divisorScale),
            words(dividendScale + divisorScale + increment));
    int scale =
        Math.min(
            Numbers.MOST_DIGITS,
            Math.max(
                Math.max(shown, dividendScale),
                Math.min(computed, Math.max(MOST_HIDDEN, shown + 1))));
    return hidden.showing(
        Scalars.call(
            Kernel.DIVIDE,
            Numbers.decimal(Arithmetic.wholeDigits(dividend) + divisorScale, scale),
            standard.decimal(dividend, dividendScale),
            standard.decimal(divisor, divisorScale)),
        shown);
  }

  /** Empty unless so many digits after the point hold it exactly. */
  private static Optional<Scalar> reciprocal(BigDecimal number, int scale) {
    if (number.signum() == 0 || scale <= 0) {
      return Optional.empty();
    }
    BigDecimal inverse = BigDecimal.ONE.divide(number, scale, RoundingMode.DOWN);
    return inverse.multiply(number).compareTo(BigDecimal.ONE) == 0
        ? Numbers.constant(
            inverse, Numbers.decimal(Math.max(0, inverse.precision() - scale), scale))
        : Optional.empty();
  }

  private static int words(int digits) {
    return Math.ceilDiv(digits, WORD) * WORD;
  }

  /** With as many of its hidden digits as the product has room for. */
  private Scalar factor(Scalar value, Scalar other) {
    Scalar exact = hidden.behind(value);
    int taken = Numbers.scale(hidden.behind(other).type());
    int room =
        MOST_HIDDEN_OF_PRODUCT
            - (hidden.hasMoreDigits(other) ? Math.min(taken, MOST_HIDDEN_OF_PRODUCT / 2) : taken);
    return Numbers.scale(exact.type()) <= room
        ? exact
        : room <= Numbers.scale(value.type()) ? value : HiddenValues.rounded(exact, room);
  }
}
