package dev.weft.planner.parse;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.lexer.Token;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;

/** Gives literals their types. */
public final class Literals {
  private static final int MOST_DIGITS = 38;
  private static final int LONGEST_NUMBER = 400;

  private Literals() {}

  /** A number or a string, without any sign before it. */
  public static Term of(Token token, SourceLocation place) {
    return token.kind() == Token.Kind.NUMBER
        ? number(token.text(), false, place)
        : Term.leaf(new Form.Literal(new Value.Bytes(token.bytes()), Types.STRING), place);
  }

  static Term bool(boolean value, SourceLocation place) {
    return Term.leaf(new Form.Literal(Value.of(value ? 1 : 0), Types.BOOL), place);
  }

  static Term string(String text, SourceLocation place) {
    return Term.leaf(new Form.Literal(Value.of(text), Types.STRING), place);
  }

  static Term none(SourceLocation place) {
    return Term.leaf(new Form.Literal(Value.NULL, Types.NOTHING), place);
  }

  /**
   * An integer has the narrowest type that holds it, as in ClickHouse, but Int64 before UInt64; a
   * fraction is exact unless it has an exponent.
   */
  static Term number(String text, boolean negative, SourceLocation place) {
    if (text.length() > LONGEST_NUMBER) {
      throw place.error(
          ErrorCode.LIMIT_EXCEEDED, "A number may have at most " + LONGEST_NUMBER + " digits");
    }
    String lower = text.toLowerCase(Locale.ROOT);
    boolean hexadecimal = lower.startsWith("0x");
    if (!hexadecimal && lower.contains("e")) {
      double number = Double.parseDouble(text);
      if (Double.isInfinite(number)) {
        throw place.error(
            ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, text + " is out of range for Float64");
      }
      return real(negative ? -number : number, place);
    }
    BigDecimal magnitude =
        hexadecimal ? new BigDecimal(new BigInteger(text.substring(2), 16)) : new BigDecimal(text);
    BigDecimal number = negative ? magnitude.negate() : magnitude;
    int digits = Math.max(number.precision(), number.scale());
    if (digits > MOST_DIGITS) {
      throw place.error(
          ErrorCode.DECIMAL_OVERFLOW,
          "The number has more than "
              + MOST_DIGITS
              + " digits; with an exponent it would be a Float64");
    }
    BigInteger stored = number.unscaledValue();
    int bits = stored.bitLength() + (stored.signum() < 0 ? 1 : 0);
    Type type =
        text.contains(".") || bits > Long.SIZE
            ? new Type.Decimal(digits, number.scale())
            : new Type.Int(
                bits <= 8 ? 8 : bits <= 16 ? 16 : bits <= 32 ? 32 : 64,
                stored.signum() < 0 || (bits > 32 && bits < 64));
    return Term.leaf(new Form.Literal(new Value.Whole(stored), type), place);
  }

  static Term real(double number, SourceLocation place) {
    return Term.leaf(new Form.Literal(new Value.Real(number), Types.FLOAT64), place);
  }

  /** The type of a TIMESTAMP literal: as many digits as its fraction has. */
  public static Type timestampType(String text) {
    int dot = text.lastIndexOf('.');
    return new Type.DateTime64(dot < 0 ? 0 : Math.min(9, text.strip().length() - dot - 1), "");
  }
}
