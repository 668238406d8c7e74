package dev.weft.sql.lexer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.Position;
import dev.weft.sql.RawBytes;
import dev.weft.sql.Span;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts SQL into tokens, on demand, so that a caller can stop where an INSERT's data begins. */
public final class Lexer {
  private static final List<String> LONG_SYMBOLS =
      List.of("<=>", "->>", "<=", ">=", "<>", "!=", "==", "||", "&&", "::", "->", ":=", "<<", ">>");
  private static final Pattern MYSQL_NUMBER =
      Pattern.compile("0[xX]\\p{XDigit}+|0b[01]+|(\\d+(\\.\\d*)?|\\.\\d+)([eE][-+]?\\d+)?");

  /** It may also be binary or a hexadecimal float, and have underscores between its digits. */
  private static final Pattern CLICKHOUSE_NUMBER =
      Pattern.compile(
          "0[xX]H(\\.(H)?)?([pP][-+]?D)?|0[bB][01][01_]*(?<!_)|(D(\\.(D)?)?|\\.D)([eE][-+]?D)?"
              .replace("D", "\\d[\\d_]*(?<!_)")
              .replace("H", "\\p{XDigit}[\\p{XDigit}_]*(?<!_)"));

  private static final Pattern HEREDOC_TAG = Pattern.compile("\\$\\w*+\\$");

  /** Blanks to ClickHouse, though not to Java: spaces that do not break or have no width. */
  private static final String INVISIBLE_BLANKS =
      "\u0085\u00A0\u180E\u2007\u200B\u200C\u200D\u202F\u2060\uFEFF";

  /** The announced version, as a comment writes it. */
  private static final int MYSQL_VERSION = 80_036;

  /** The version of a comment that only Weft runs. MySQL and MariaDB both pass over it. */
  public static final int OWN_VERSION = 99_990;

  private final String sql;
  private final Dialect dialect;
  private final int end;
  private final Matcher number;
  private int offset;
  private boolean inVersionedComment;

  /**
   * For each heredoc tag, where it occurs last. Without it, each unclosed tag would search all the
   * text.
   */
  private @Nullable Map<String, Integer> lastTags;

  /**
   * Where the last token ended if a dot may follow it as an accessor, as in {@code t.1}; otherwise
   * -1.
   */
  private int operandEnd = -1;

  /** Where the last token ended if it was such an accessor; otherwise -1. */
  private int accessorEnd = -1;

  public Lexer(String sql, Dialect dialect) {
    this(Span.of(sql, dialect));
  }

  /** Gives again the tokens of a span that starts and ends with whole ones. */
  public Lexer(Span span) {
    this.sql = span.sql();
    this.dialect = span.dialect();
    this.offset = span.start();
    this.end = span.end();
    this.inVersionedComment = span.inVersionedComment();
    this.number = (dialect == Dialect.MYSQL ? MYSQL_NUMBER : CLICKHOUSE_NUMBER).matcher(sql);
  }

  public Token next() {
    if (offset < end) {
      skipBlanks();
    }
    Token token = read();
    boolean index = token.kind() == Token.Kind.NUMBER && token.start() == accessorEnd;
    char symbol = token.kind() == Token.Kind.SYMBOL ? sql.charAt(token.start()) : ' ';
    accessorEnd = symbol == '.' ? offset : -1;
    operandEnd = token.isName() || symbol == ')' || symbol == ']' || index ? offset : -1;
    return token;
  }

  private Token read() {
    int start = offset;
    if (start >= end) {
      return token(Token.Kind.END, "", start);
    }
    char first = sql.charAt(start);
    if (first == '\'' || (first == '"' && dialect == Dialect.MYSQL)) {
      return quoted(Token.Kind.STRING, first);
    }
    if (first == '`' || first == '"') {
      return quoted(Token.Kind.QUOTED_NAME, first);
    }
    Token own = dialect == Dialect.MYSQL ? null : onlyOfClickHouse(first);
    if (own != null) {
      return own;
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

  /** A heredoc, or the quotes and the minus sign that word processors put in. */
  private @Nullable Token onlyOfClickHouse(char first) {
    return switch (first) {
      case '$' -> heredoc();
      case '\u2018' -> verbatim(Token.Kind.STRING, "\u2019");
      case '\u201C' -> verbatim(Token.Kind.QUOTED_NAME, "\u201D");
      case '\u2212' -> token(Token.Kind.SYMBOL, "-", offset++);
      default -> null;
    };
  }

  /** Null if the dollar only starts a name. */
  private @Nullable Token heredoc() {
    Matcher tag = HEREDOC_TAG.matcher(sql);
    if (lastTags == null) {
      lastTags = new HashMap<>();
      for (int from = offset; tag.find(from); from = tag.end() - 1) {
        lastTags.put(tag.group(), tag.start());
      }
    }
    return tag.region(offset, sql.length()).lookingAt()
            && lastTags.getOrDefault(tag.group(), -1) >= tag.end()
        ? verbatim(Token.Kind.STRING, tag.group())
        : null;
  }

  /** Text without escapes, between two marks of one length. */
  private Token verbatim(Token.Kind kind, String closing) {
    int start = offset;
    int closed = sql.indexOf(closing, start + closing.length());
    if (closed < 0) {
      throw neverClosed(start);
    }
    offset = closed + closing.length();
    return token(kind, sql.substring(start + closing.length(), closed), start);
  }

  private WeftException neverClosed(int quote) {
    return Position.of(sql, quote)
        .error(ErrorCode.SYNTAX_ERROR, "The quote " + sql.charAt(quote) + " is never closed");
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
    return name
        ? word(start)
        : token(Token.Kind.NUMBER, sql.substring(start, offset).replace("_", ""), start);
  }

  private Token word(int start) {
    while (isWordPart(peek(0))) {
      offset++;
    }
    return written(Token.Kind.WORD, start);
  }

  private Token written(Token.Kind kind, int start) {
    return token(kind, sql.substring(start, offset), start);
  }

  private Token token(Token.Kind kind, String text, int start) {
    String keyword =
        kind == Token.Kind.WORD ? Ascii.toUpperCase(text) : kind == Token.Kind.SYMBOL ? text : "";
    return new Token(kind, text, keyword, start, offset, inVersionedComment);
  }

  private Token quoted(Token.Kind kind, char quote) {
    int start = offset++;
    boolean escapes = kind == Token.Kind.STRING || dialect != Dialect.MYSQL;
    StringBuilder text = new StringBuilder();
    while (offset < sql.length()) {
      char character = sql.charAt(offset++);
      if (character == quote && peek(0) != quote) {

        // A name is text, so its escaped bytes are read as UTF-8.
        return token(
            kind,
            kind == Token.Kind.STRING
                ? text.toString()
                : new String(RawBytes.encode(text.toString()), UTF_8),
            start);
      } else if (character == '\\' && escapes && offset < sql.length()) {
        unescape(text);
      } else {
        text.append(character);
        offset += character == quote ? 1 : 0;
      }
    }
    throw neverClosed(start);
  }

  private void unescape(StringBuilder text) {
    char escaped = sql.charAt(offset++);
    boolean mysql = dialect == Dialect.MYSQL;
    if (!mysql
        && escaped == 'x'
        && HexFormat.isHexDigit(peek(0))
        && HexFormat.isHexDigit(peek(1))) {
      text.append(RawBytes.of(HexFormat.fromHexDigits(sql, offset, offset + 2)));
      offset += 2;
      return;
    }
    if (!mysql && escaped == 'N') {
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
          || (character > 0x7F && INVISIBLE_BLANKS.indexOf(character) >= 0)) {
        offset++;
      } else if (startsLineComment(character)) {
        int lineEnd = sql.indexOf('\n', offset);
        offset = lineEnd < 0 ? sql.length() : lineEnd;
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
              : dialect != Dialect.MYSQL && sql.startsWith("/*", offset) ? 1 : 0;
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
      return character == '#' || (character == '/' && peek(1) == '/' && dialect != Dialect.MYSQL);
    }
    return dialect != Dialect.MYSQL
        || peek(2) <= ' '
        || offset == 0
        || sql.charAt(offset - 1) == '\n';
  }

  private boolean isForLaterVersion() {
    int version = 0;
    for (int ahead = 3; ahead < 9 && isDigit(peek(ahead)); ahead++) {
      version = version * 10 + peek(ahead) - '0';
    }
    return version > MYSQL_VERSION && version != OWN_VERSION;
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
