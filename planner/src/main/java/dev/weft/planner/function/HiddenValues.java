package dev.weft.planner.function;

import dev.weft.block.type.Type;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import java.util.IdentityHashMap;

/**
 * The numbers that MySQL computes with in place of what it shows. A quotient has more digits than
 * it shows, so {@code 1 / 3 * 3} is 1.0000; and {@code 0x41} is a text that counts as 65. Neither
 * passes a subquery.
 */
final class HiddenValues {
  /** By identity, since an equal value that a user wrote hides nothing. */
  private final IdentityHashMap<Scalar, Scalar> hidden = new IdentityHashMap<>();

  /** The value itself, if it hides nothing. */
  Scalar behind(Scalar shown) {
    return hidden.getOrDefault(shown, shown);
  }

  boolean hasMoreDigits(Scalar shown) {
    return shown.type() instanceof Type.Decimal && hidden.containsKey(shown);
  }

  /**
   * @param shown used nowhere else yet
   */
  Scalar hide(Scalar number, Scalar shown) {
    hidden.put(shown, number);
    return shown;
  }

  /** A number that shows only so many of its digits after the point. */
  Scalar showing(Scalar exact, int scale) {
    return Numbers.isExact(exact.type()) && Numbers.scale(exact.type()) > scale
        ? hide(exact, rounded(exact, scale))
        : exact;
  }

  static Scalar rounded(Scalar decimal, int scale) {
    return Scalars.call(
        Kernel.ROUND,
        Numbers.decimal(Numbers.wholeDigits(decimal.type()) + 1, scale),
        decimal,
        Scalars.integer(scale));
  }
}
