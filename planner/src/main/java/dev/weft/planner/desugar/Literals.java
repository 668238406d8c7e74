package dev.weft.planner.desugar;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;

/** Gives literals their types. */
public final class Literals {
  private static final int MOST_DIGITS = 38;
  private static final int LONGEST_NUMBER = 400;

  private Literals() {}

  public static Term of(Expression.Literal literal, SourceLocation place) {
    return switch (literal.kind()) {
      case NUMBER -> number(literal.text(), place);
      case STRING ->
          Term.leaf(new Form.Literal(new Value.Bytes(literal.bytes()), Types.STRING), place);
      case BOOLEAN -> bool(literal.text().equals("TRUE"), place);
      case NULL -> none(place);
    };
  }

  /** A number of rows or digits. One beyond a long is as good as the largest. */
  public static long count(Node written) {
    // As ClickHouse writes it in a query that it sends on.
    Node number =
        written instanceof Expression.Call call
                && call.is("_CAST")
                && call.arguments().size() == 2
                && call.arguments().getLast().string().equals(Optional.of("UInt64"))
            ? call.arguments().getFirst()
            : written;
    if (!(number instanceof Expression.Literal literal)
        || literal.kind() != Expression.Literal.Kind.NUMBER
        || !literal.text().matches("\\d{1,38}")) {
      throw Desugarer.expected(written, "a count");
    }
    return new BigInteger(literal.text()).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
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
  static Term number(String signed, SourceLocation place) {
    boolean negative = signed.startsWith("-");
    String text = signed.substring(negative ? 1 : 0);
    if (text.length() > LONGEST_NUMBER) {
      throw place.error(
          ErrorCode.LIMIT_EXCEEDED, "A number may have at most " + LONGEST_NUMBER + " digits");
    }
    String lower = text.toLowerCase(Locale.ROOT);
    if (lower.equals("nan") || lower.equals("inf")) {
      return real(lower.equals("nan") ? Double.NaN : Double.POSITIVE_INFINITY, place);
    }
    int radix = lower.startsWith("0x") ? 16 : lower.startsWith("0b") ? 2 : 10;
    if (radix == 16 ? lower.contains("p") || lower.contains(".") : lower.contains("e")) {
      double number = Double.parseDouble(radix == 16 && !lower.contains("p") ? text + "p0" : text);
      if (Double.isInfinite(number)) {
        throw place.error(
            ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, text + " is out of range for Float64");
      }
      return real(negative ? -number : number, place);
    }
    BigDecimal magnitude =
        radix == 10
            ? new BigDecimal(text)
            : new BigDecimal(new BigInteger(text.substring(2), radix));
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

  private static Term real(double number, SourceLocation place) {
    return Term.leaf(new Form.Literal(new Value.Real(number), Types.FLOAT64), place);
  }

  /** The type of a TIMESTAMP literal: as many digits as its fraction has. */
  public static Type timestampType(String text) {
    int dot = text.lastIndexOf('.');
    return new Type.DateTime64(dot < 0 ? 0 : Math.min(9, text.strip().length() - dot - 1), "");
  }
}
