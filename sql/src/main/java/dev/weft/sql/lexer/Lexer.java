package dev.weft.sql.lexer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts SQL into tokens, on demand, so that a caller can stop where an INSERT's data begins. */
public final class Lexer {
  private static final List<String> LONG_SYMBOLS =
      List.of("<=>", "->>", "<=", ">=", "<>", "!=", "==", "||", "&&", "::", "->", ":=", "<<", ">>");
  private static final Pattern NUMBER =
      Pattern.compile("0[xX]\\p{XDigit}+|(\\d+(\\.\\d*)?|\\.\\d+)([eE][-+]?\\d+)?");

  /** The announced version, as a comment writes it. */
  private static final int MYSQL_VERSION = 80_036;

  private final String sql;
  private final Dialect dialect;
  private final Matcher number;
  private int offset;
  private boolean inVersionedComment;

  /**
   * Where the last token ended if a dot may follow it as an accessor, as in {@code t.1}; otherwise
   * -1.
   */
  private int operandEnd = -1;

  /** Where the last token ended if it was such an accessor; otherwise -1. */
  private int accessorEnd = -1;

  public Lexer(String sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
    this.number = NUMBER.matcher(sql);
  }

  /** Every token, the last being END. */
  public static List<Token> tokens(String sql, Dialect dialect) {
    Lexer lexer = new Lexer(sql, dialect);
    List<Token> tokens = new ArrayList<>();
    do {
      tokens.add(lexer.next());
    } while (tokens.getLast().kind() != Token.Kind.END);
    return tokens;
  }

  public Token next() {
    skipBlanks();
    Token token = read();
    boolean index = token.kind() == Token.Kind.NUMBER && token.start() == accessorEnd;
    char symbol = token.kind() == Token.Kind.SYMBOL ? sql.charAt(token.start()) : ' ';
    accessorEnd = symbol == '.' ? offset : -1;
    operandEnd = token.isName() || symbol == ')' || symbol == ']' || index ? offset : -1;
    return token;
  }

  private Token read() {
    int start = offset;
    if (start == sql.length()) {
      return new Token(Token.Kind.END, "", start, start);
    }
    char first = sql.charAt(start);
    if (first == '\'' || (first == '"' && dialect == Dialect.MYSQL)) {
      return quoted(Token.Kind.STRING, first);
    }
    if (first == '`' || first == '"') {
      return quoted(Token.Kind.QUOTED_NAME, first);
    }
    if (isDigit(first) || (first == '.' && isDigit(peek(1)) && start != operandEnd)) {
      return numberOrWord();
    }
    if (first == '@') {
      offset += peek(1) == '@' ? 2 : 1;
      while (isWordPart(peek(0)) || peek(0) == '.') {
        offset++;
      }
      return written(Token.Kind.VARIABLE, start);
    }
    if (isWordPart(first)) {
      return word(start);
    }
    offset++;
    for (String symbol : LONG_SYMBOLS) {
      if (symbol.charAt(0) == first && sql.startsWith(symbol, start)) {
        offset = start + symbol.length();
        break;
      }
    }
    return written(Token.Kind.SYMBOL, start);
  }

  private Token numberOrWord() {
    int start = offset;
    if (start == accessorEnd) {
      while (isDigit(peek(0))) {
        offset++;
      }
    } else if (number.region(start, sql.length()).lookingAt()) {
      offset = number.end();
    }
    // Both dialects let a name begin with digits.
    boolean name =
        isWordPart(peek(0)) && sql.substring(start, offset).chars().allMatch(Lexer::isWordPart);
    return name ? word(start) : written(Token.Kind.NUMBER, start);
  }

  private Token word(int start) {
    while (isWordPart(peek(0))) {
      offset++;
    }
    return written(Token.Kind.WORD, start);
  }

  private Token written(Token.Kind kind, int start) {
    return new Token(kind, sql.substring(start, offset), start, offset);
  }

  private Token quoted(Token.Kind kind, char quote) {
    int start = offset++;
    boolean escapes = kind == Token.Kind.STRING || dialect == Dialect.CLICKHOUSE;
    StringBuilder text = new StringBuilder();
    while (offset < sql.length()) {
      char character = sql.charAt(offset++);
      if (character == quote && peek(0) != quote) {
        Token token = new Token(kind, text.toString(), start, offset);
        // A name is text, so its escaped bytes are read as UTF-8.
        return kind == Token.Kind.STRING
            ? token
            : new Token(kind, new String(token.bytes(), UTF_8), start, offset);
      } else if (character == '\\' && escapes && offset < sql.length()) {
        unescape(text);
      } else {
        text.append(character);
        offset += character == quote ? 1 : 0;
      }
    }
    throw Position.of(sql, start)
        .error(ErrorCode.SYNTAX_ERROR, "The quote " + quote + " is never closed");
  }

  private void unescape(StringBuilder text) {
    char escaped = sql.charAt(offset++);
    boolean mysql = dialect == Dialect.MYSQL;
    if (!mysql
        && escaped == 'x'
        && HexFormat.isHexDigit(peek(0))
        && HexFormat.isHexDigit(peek(1))) {
      int value = HexFormat.fromHexDigits(sql, offset, offset + 2);
      text.append((char) (value < 0x80 ? value : Token.RAW_BYTE | value));
      offset += 2;
      return;
    }
    int known = (mysql ? "0bnrtZ" : "0bnrtafve").indexOf(escaped);
    if (known >= 0) {
      text.append((mysql ? "\0\b\n\r\t\032" : "\0\b\n\r\t\007\f\013\033").charAt(known));
      return;
    }
    // MySQL keeps the backslash only for LIKE's sake; ClickHouse keeps it before all but quotes and
    // the like.
    boolean kept = mysql ? escaped == '%' || escaped == '_' : "\\'\"`/=".indexOf(escaped) < 0;
    text.append(kept ? "\\" : "").append(escaped);
  }

  private void skipBlanks() {
    while (offset < sql.length()) {
      char character = sql.charAt(offset);
      if (character >= 'A' && character <= 'z') {
        return;
      }
      if (character == ' '
          || Character.isWhitespace(character)
          || character == '\u00A0'
          || character == '\uFEFF') {
        offset++;
      } else if (startsLineComment(character)) {
        int end = sql.indexOf('\n', offset);
        offset = end < 0 ? sql.length() : end;
      } else if (inVersionedComment && sql.startsWith("*/", offset)) {
        inVersionedComment = false;
        offset += 2;
      } else if (dialect == Dialect.MYSQL
          && sql.startsWith("/*!", offset)
          && !isForLaterVersion()) {
        // MySQL runs what such a comment holds, after an optional version number.
        inVersionedComment = true;
        offset += 3;
        while (isDigit(peek(0))) {
          offset++;
        }
      } else if (sql.startsWith("/*", offset)) {
        skipComment();
      } else {
        return;
      }
    }
  }

  /** ClickHouse's comments nest, and MySQL's do not. */
  private void skipComment() {
    int start = offset;
    int depth = 1;
    offset += 2;
    while (depth > 0) {
      if (offset >= sql.length()) {
        throw Position.of(sql, start).error(ErrorCode.SYNTAX_ERROR, "The comment is never closed");
      }
      int step =
          sql.startsWith("*/", offset)
              ? -1
              : dialect == Dialect.CLICKHOUSE && sql.startsWith("/*", offset) ? 1 : 0;
      depth += step;
      offset += step == 0 ? 1 : 2;
    }
  }

  /**
   * In MySQL {@code 1--1} is arithmetic: its dashes start a comment only before a blank, or first
   * on a line.
   */
  private boolean startsLineComment(char character) {
    if (character != '-' || peek(1) != '-') {
      return character == '#'
          || (character == '/' && peek(1) == '/' && dialect == Dialect.CLICKHOUSE);
    }
    return dialect == Dialect.CLICKHOUSE
        || peek(2) <= ' '
        || offset == 0
        || sql.charAt(offset - 1) == '\n';
  }

  private boolean isForLaterVersion() {
    int version = 0;
    for (int ahead = 3; ahead < 9 && isDigit(peek(ahead)); ahead++) {
      version = version * 10 + peek(ahead) - '0';
    }
    return version > MYSQL_VERSION;
  }

  private char peek(int ahead) {
    return offset + ahead < sql.length() ? sql.charAt(offset + ahead) : '\0';
  }

  private static boolean isDigit(int character) {
    return character >= '0' && character <= '9';
  }

  private static boolean isWordPart(int character) {
    return (character >= 'a' && character <= 'z')
        || character == '_'
        || character == '$'
        || Character.isLetterOrDigit(character);
  }
}
