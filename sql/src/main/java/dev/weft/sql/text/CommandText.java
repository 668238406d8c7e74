package dev.weft.sql.text;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.RawBytes;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.printer.SqlPrinter;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * Makes SQL of a client's bytes. Some drivers write a binary value between quotes as it is, so a
 * string, and nothing else, may hold bytes that are not UTF-8.
 */
public final class CommandText {

  private CommandText() {}

  /** A string that is not UTF-8 comes back in hexadecimal. */
  public static String sql(ByteBuffer bytes, Dialect dialect) {
    String text = RawBytes.decode(bytes);
    if (!RawBytes.areIn(text)) {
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
      if (token.kind() == Token.Kind.STRING && RawBytes.areIn(token.text())) {
        sql.append(text, copied, before.is("_BINARY") ? before.start() : token.start())
            .append(' ')
            .append(hexadecimal(RawBytes.encode(token.text())));
        copied = token.end();
      }
      before = token;
    }
    if (RawBytes.areIn(sql.append(text, copied, text.length()))) {
      throw new WeftException(
          ErrorCode.SYNTAX_ERROR, "The SQL is not valid UTF-8 outside its strings");
    }
    return sql.toString();
  }

  /** A literal of exactly these bytes, which both dialects read alike. */
  public static String literal(byte[] bytes) {
    String text = RawBytes.decode(ByteBuffer.wrap(bytes));
    return SqlPrinter.string(text, Dialect.MYSQL);
  }

  private static String hexadecimal(byte[] bytes) {
    return "x'" + HexFormat.of().formatHex(bytes) + "'";
  }
}
