package dev.weft.planner.print;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import java.util.Optional;

/**
 * The casts that workers refuse for some values, where ClickHouse would wrap, cut or guess. It
 * computes them only where there is no choice: in DELETE, UPDATE and lambdas, and under a guard.
 */
final class CheckedCasts {
  private static final int WIDEST_DIGITS = 76;

  private CheckedCasts() {}

  /** The formula of a cast whose argument is not NULL; or empty, if the cast is none of these. */
  static Optional<String> formula(Type from, Type to) {
    String plain = SqlText.cast("$1", to);
    if (from instanceof Type.Text) {
      return ofText(to);
    }
    return switch (to) {
      case Type.Date _ -> unless("toInt32(toDate32($1)) NOT BETWEEN 0 AND 65535", plain, to);
      case Type.DateTime(String zone) -> {
        String seconds = "toFloat64(" + SqlText.cast("$1", new Type.DateTime64(6, zone)) + ")";
        yield unless(seconds + " < 0 OR " + seconds + " >= pow(2, 32)", plain, to);
      }
      case Type.Floating(int bits) when bits == Float.SIZE && from instanceof Type.Floating ->
          unless("isFinite($1) AND isInfinite(toFloat32($1))", plain, to);
      default -> Optional.empty();
    };
  }

  private static Optional<String> ofText(Type to) {
    return switch (to) {
      case Type.Int _ ->
          Optional.of("accurateCast(trimBoth($1), " + SqlText.string(to.sql()) + ")");
      case Type.Decimal(int precision, int scale) -> {
        String rounded =
            "round(toDecimal256(trimBoth($1), %d), %d)"
                .formatted(Math.min(WIDEST_DIGITS, scale + 1), scale);
        yield precision == WIDEST_DIGITS
            ? Optional.of(SqlText.cast(rounded, to))
            : unless(
                "abs(%s) >= toDecimal256('1e%d', 0)".formatted(rounded, precision - scale),
                SqlText.cast(rounded, to),
                to);
      }
      case Type.Date _, Type.Date32 _, Type.DateTime _, Type.DateTime64 _ -> {
        // A day that does not exist or is out of range comes back as another.
        String time = TimeFormulas.read("trimBoth($1)", to);
        String changed = "NOT startsWith(trimBoth($1), substring(toString(" + time + "), 1, 10))";
        yield Optional.of(
            after(
                Formulas.failing(
                    changed, "A text is not a valid " + to.sql() + ", or is out of range"),
                time));
      }
      default -> Optional.empty();
    };
  }

  private static Optional<String> unless(String outside, String result, Type to) {
    return Optional.of(after(Formulas.overflowing(outside, to), result));
  }

  /** ClickHouse would drop the check from an IF whose two results are the same. */
  private static String after(String check, String result) {
    return "[%s][1 + %s]".formatted(result, check);
  }
}
