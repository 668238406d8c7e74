package dev.weft.sql.lexer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/**
 * A piece of SQL, from offset {@code start} up to {@code end}.
 *
 * @param text as written; for a string or a quoted name, what the quotes and escapes stand for. In
 *     a string, a byte written as {@code \xNN} above 0x7F is the lone surrogate U+DCNN, which
 *     {@link #bytes()} turns back
 */
public record Token(Kind kind, String text, int start, int end) {
  static final int RAW_BYTE = 0xDC00;

  public enum Kind {
    /** A keyword or an unquoted name. */
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    /** {@code @name} or {@code @@scope.name}. */
    VARIABLE,
    SYMBOL,
    END
  }

  /** Whether this is that keyword, in any case, or that symbol. */
  public boolean is(String keywordOrSymbol) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keywordOrSymbol);
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** A string's value. */
  public byte[] bytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
    text.codePoints()
        .forEach(
            character -> {
              if (character < 0x80 || (character & ~0xFF) == RAW_BYTE) {
                bytes.write(character);
              } else {
                bytes.writeBytes(Character.toString(character).getBytes(UTF_8));
              }
            });
    return bytes.toByteArray();
  }
}
