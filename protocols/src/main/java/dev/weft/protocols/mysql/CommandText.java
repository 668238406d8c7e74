package dev.weft.protocols.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import java.util.List;

/**
 * Makes SQL of a client's bytes. Some drivers write a binary value between quotes as it is, so a
 * string, and nothing else, may hold bytes that are not UTF-8.
 */
final class CommandText {
  /** A byte NN is the lone surrogate U+DCNN, as in a {@link Token}. */
  private static final int RAW_BYTE = 0xDC00;

  private static final int REPLACEMENT = 0xFFFD;

  private CommandText() {}

  /** A string that is not UTF-8 comes back in hexadecimal. */
  static String sql(ByteBuffer bytes, Dialect dialect) {
    String text = withRawBytes(bytes);
    if (!hasRawBytes(text)) {
      return text;
    }
    StringBuilder sql = new StringBuilder();
    Lexer lexer = new Lexer(text, dialect);
    int copied = 0;
    Token before = lexer.next();
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
      // What follows the name of a format is data, in which a quote opens no string.
      if (before.is("FORMAT") && token.isName()) {
        break;
      }
      if (token.kind() == Token.Kind.STRING && hasRawBytes(token.text())) {
        sql.append(text, copied, before.is("_binary") ? before.start() : token.start())
            .append(' ')
            .append(hexadecimal(token.bytes()));
        copied = token.end();
      }
      before = token;
    }
    if (hasRawBytes(sql.append(text, copied, text.length()))) {
      throw new WeftException(
          ErrorCode.SYNTAX_ERROR, "The SQL is not valid UTF-8 outside its strings");
    }
    return sql.toString();
  }

  /** A literal of exactly these bytes, which both dialects read alike. */
  static String literal(byte[] bytes) {
    String text = withRawBytes(ByteBuffer.wrap(bytes));
    return hasRawBytes(text)
        ? hexadecimal(bytes)
        : new Phrase("", List.of(new Token(Token.Kind.STRING, text, 0, 0))).sql(Dialect.MYSQL);
  }

  private static String hexadecimal(byte[] bytes) {
    return "x'" + HexFormat.of().formatHex(bytes) + "'";
  }

  private static String withRawBytes(ByteBuffer bytes) {
    String plain =
        new String(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining(), UTF_8);
    if (plain.indexOf(REPLACEMENT) < 0) {
      return plain;
    }
    CharBuffer text = CharBuffer.allocate(bytes.remaining());
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(bytes, text, true).isError()) {
      text.put((char) (RAW_BYTE | Byte.toUnsignedInt(bytes.get())));
    }
    return text.flip().toString();
  }

  private static boolean hasRawBytes(CharSequence text) {
    return text.codePoints().anyMatch(character -> (character & ~0xFF) == RAW_BYTE);
  }
}
