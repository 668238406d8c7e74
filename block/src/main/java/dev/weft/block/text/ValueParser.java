package dev.weft.block.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.block.type.Years;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Reads a scalar value from text, and refuses what its type cannot hold. ClickHouse's own readers
 * would wrap, clamp or truncate it. Blanks around anything but a string are ignored.
 */
public final class ValueParser {
  /**
   * Enough for every digit of the smallest Float64. Reading longer numbers takes quadratic time.
   */
  private static final int LONGEST_NUMBER = 1100;

  private static final int LONGEST_QUOTATION = 60;
  private static final int MOST_DIGITS = 78;
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d++(\\.\\d*+)?|\\.\\d++)([eE][-+]?\\d{1,9})?");
  private static final Pattern UUID_DIGITS =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|\\p{XDigit}{32}");
  private static final Pattern ADDRESS =
      Pattern.compile("(\\d{1,3}\\.){3}\\d{1,3}|[\\p{XDigit}.]*+:[\\p{XDigit}:.]*+");

  private ValueParser() {}

  public static Value parse(Type type, byte[] text) {
    Type bare = type.bare();
    return switch (bare) {
      case Type.Text _, Type.Opaque _ -> new Value.Bytes(text);
      case Type.FixedString(int length) -> {
        if (text.length > length) {
          throw new WeftException(
              ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
              quoted(new String(text, UTF_8)) + " is too long for " + bare.sql());
        }
        yield new Value.Bytes(Arrays.copyOf(text, length));
      }
      case Type.Bool _ -> bool(trimmed(text));
      case Type.Int _ -> integer(bare, trimmed(text));
      case Type.Decimal decimal -> decimal(decimal, text, RoundingMode.HALF_UP);
      case Type.Floating floating -> floating(floating, trimmed(text));
      case Type.Date _, Type.Date32 _, Type.DateTime _, Type.DateTime64 _ ->
          time(bare, text, Years.ALL);
      case Type.Enumeration enumeration -> enumerated(enumeration, new String(text, UTF_8));
      case Type.Uuid _ -> uuid(bare, trimmed(text));
      case Type.Ipv4 _, Type.Ipv6 _ -> address(bare, trimmed(text));
      case Type.Nothing _,
          Type.OrNull _,
          Type.LowCardinality _,
          Type.Array _,
          Type.Map _,
          Type.Tuple _ ->
          throw invalid(bare, new String(text, UTF_8), "");
    };
  }

  /** A date or a time, which must lie in these years. */
  public static Value time(Type type, byte[] text, Years years) {
    return TimeParser.parse(type, trimmed(text), years);
  }

  public static Value decimal(Type.Decimal type, byte[] text, RoundingMode rounding) {
    return round(type, number(type, trimmed(text)), rounding);
  }

  /** A number as a value of an integer or decimal type, rounded half away from zero. */
  public static Value round(Type type, BigDecimal number) {
    return round(type, number, RoundingMode.HALF_UP);
  }

  /** Like the two-argument form, with a rounding mode of HALF_UP or DOWN. */
  public static Value round(Type type, BigDecimal number, RoundingMode rounding) {
    int scale = type.bare() instanceof Type.Decimal decimal ? decimal.scale() : 0;
    // Rescaling a number with a huge exponent would take minutes.
    long wholeDigits = (long) number.precision() - number.scale();
    if (number.signum() == 0 || wholeDigits < -scale) {
      return Value.of(0);
    }
    if (wholeDigits <= MOST_DIGITS) {
      BigDecimal rounded = number.setScale(scale, rounding);
      BigInteger stored = rounded.unscaledValue();
      boolean fits =
          type.bare() instanceof Type.Int(int bits, boolean signed)
              ? (signed
                  ? stored.bitLength() < bits
                  : stored.signum() >= 0 && stored.bitLength() <= bits)
              : rounded.precision() <= ((Type.Decimal) type.bare()).precision();
      if (fits) {
        return new Value.Whole(stored);
      }
    }
    throw outOfRange(type.bare(), number.toString());
  }

  static WeftException invalid(Type type, String text, String advice) {
    return new WeftException(
        ErrorCode.CANNOT_PARSE_TEXT, quoted(text) + " is not a valid " + type.sql() + advice);
  }

  static WeftException outOfRange(Type type, String text) {
    return new WeftException(
        ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
        quoted(text) + " is out of range for " + type.sql());
  }

  private static String quoted(String text) {
    return SqlText.string(Excerpt.of(text, LONGEST_QUOTATION));
  }

  private static String trimmed(byte[] text) {
    return new String(text, UTF_8).strip();
  }

  private static Value bool(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "1", "true", "t", "yes", "y", "on" -> Value.of(1);
      case "0", "false", "f", "no", "n", "off" -> Value.of(0);
      default -> throw invalid(Types.BOOL, text, "");
    };
  }

  private static BigDecimal number(Type type, String text) {
    if (text.length() > LONGEST_NUMBER || !NUMBER.matcher(text).matches()) {
      throw invalid(type, text, "");
    }
    return new BigDecimal(text);
  }

  /** A fraction is refused rather than rounded: some write 1.234 for 1234. */
  private static Value integer(Type type, String text) {
    BigDecimal number = number(type, text);
    if (number.scale() > 0 && number.stripTrailingZeros().scale() > 0) {
      throw invalid(type, text, ": it has a fraction");
    }
    return round(type, number);
  }

  private static Value floating(Type.Floating type, String text) {
    if (!NUMBER.matcher(text).matches()) {
      return new Value.Real(
          switch (text.toLowerCase(Locale.ROOT)) {
            case "nan", "+nan", "-nan" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> throw invalid(type, text, "");
          });
    }
    double number = type.bits() == Float.SIZE ? Float.parseFloat(text) : Double.parseDouble(text);
    if (Double.isInfinite(number)) {
      throw outOfRange(type, text);
    }
    return new Value.Real(number);
  }

  /** Parses an enum's member by its name, or else by its number. */
  private static Value enumerated(Type.Enumeration type, String text) {
    int index = type.names().indexOf(text);
    if (index < 0) {
      index = type.numbers().stream().map(String::valueOf).toList().indexOf(text);
    }
    if (index < 0) {
      throw invalid(type, text, "");
    }
    return Value.of(type.numbers().get(index));
  }

  /** ClickHouse stores the first half of a UUID in the lower word. */
  private static Value uuid(Type type, String text) {
    if (!UUID_DIGITS.matcher(text).matches()) {
      throw invalid(type, text, "");
    }
    String digits = text.replace("-", "");
    return new Value.Whole(new BigInteger(digits.substring(16) + digits.substring(0, 16), 16));
  }

  private static Value address(Type type, String text) {
    if (!ADDRESS.matcher(text).matches()) {
      throw invalid(type, text, "");
    }
    byte[] bytes;
    try {
      bytes = InetAddress.ofLiteral(text).getAddress();
    } catch (IllegalArgumentException _) {
      throw invalid(type, text, "");
    }
    if (bytes.length > type.width()) {
      throw invalid(type, text, "");
    }
    if (type instanceof Type.Ipv4) {
      return new Value.Whole(new BigInteger(1, bytes));
    }
    // An IPv6 is stored in network order, and an IPv4 in it as ::ffff:a.b.c.d.
    byte[] reversed = new byte[type.width()];
    reversed[4] = -1;
    reversed[5] = -1;
    for (int index = 0; index < bytes.length; index++) {
      reversed[index] = bytes[bytes.length - 1 - index];
    }
    return new Value.Whole(new BigInteger(1, reversed));
  }
}
