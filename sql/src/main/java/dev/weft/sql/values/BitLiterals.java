package dev.weft.sql.values;

import dev.weft.sql.Dialect;
import dev.weft.sql.tree.Expression;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** MySQL's literals of bytes. */
public final class BitLiterals {
  private BitLiterals() {}

  /**
   * The bytes of {@code 0x41}, {@code 0b1} or {@code b'1'}, which stand for a number where one is
   * wanted; null for anything else.
   */
  public static byte @Nullable [] ofHybrid(Expression written) {
    if (written.span().dialect() != Dialect.MYSQL) {
      return null;
    }
    if (written instanceof Expression.PrefixedString string && string.prefix().equals("B")) {
      return ofBits(string.value().text());
    }
    if (written instanceof Expression.Literal(_, Expression.Literal.Kind kind, String text)
        && kind == Expression.Literal.Kind.NUMBER
        && text.length() > 2
        && text.charAt(0) == '0') {
      return switch (text.charAt(1)) {
        case 'x', 'X' -> HexFormat.of().parseHex("0".repeat(text.length() % 2) + text.substring(2));
        case 'b' -> ofBits(text.substring(2));
        default -> null;
      };
    }
    return null;
  }

  /** The same, or those of {@code x'41'}. */
  public static byte @Nullable [] of(Expression written) {
    return written instanceof Expression.PrefixedString string && string.prefix().equals("X")
        ? HexFormat.of().parseHex(string.value().text())
        : ofHybrid(written);
  }

  private static byte[] ofBits(String digits) {
    byte[] bytes = new byte[Math.ceilDiv(digits.length(), Byte.SIZE)];
    for (int bit = 0; bit < digits.length(); bit++) {
      bytes[bytes.length - 1 - bit / Byte.SIZE] |=
          (byte) ((digits.charAt(digits.length() - 1 - bit) - '0') << (bit % Byte.SIZE));
    }
    return bytes;
  }
}
