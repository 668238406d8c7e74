package dev.weft.sql.printer;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.weft.block.type.SqlText;
import dev.weft.sql.Dialect;
import dev.weft.sql.RawBytes;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.tree.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Prints nodes token for token, as they were written, in the quoting of any dialect and without
 * comments. ClickHouse therefore gets the user's own expressions, and can see no token that the
 * grammar did not. Parts of a node may be replaced on the way.
 */
public final class SqlPrinter {
  /** What ClickHouse's lexer reads as one word, as ours does; a dollar could open a string. */
  private static final Pattern PLAIN_WORD = Pattern.compile("\\w+");

  private record Replacement(int end, String text) {}

  private final Dialect dialect;
  private final Map<Integer, Replacement> replacements = new HashMap<>();

  public SqlPrinter(Dialect dialect) {
    this.dialect = dialect;
  }

  /** A node in ClickHouse's dialect. */
  public static String sql(Node node) {
    return new SqlPrinter(Dialect.CLICKHOUSE).print(node.span());
  }

  /** Text of ClickHouse's, in another dialect's quotes. */
  public static String requoted(String sql, Dialect dialect) {
    return new SqlPrinter(dialect).print(Span.of(sql, Dialect.CLICKHOUSE));
  }

  /**
   * A span in the standard's quotes, for another engine.
   *
   * @param reserved the words, in capitals, that need quotes there
   */
  public static String standard(Span span, Set<String> reserved) {
    SqlPrinter printer = new SqlPrinter(span.dialect());
    Lexer lexer = new Lexer(span);
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
      String quote =
          token.isString()
              ? "'"
              : token.kind() == Token.Kind.QUOTED_NAME || token.isAmong(reserved) ? "\"" : "";
      if (!quote.isEmpty()) {
        printer.replace(
            new Span(span.sql(), span.dialect(), token.start(), token.end(), false),
            quote + token.text().replace(quote, quote + quote) + quote);
      }
    }
    return printer.print(span);
  }

  public static String name(String name, Dialect dialect) {
    return dialect == Dialect.MYSQL
        ? "`" + name.replace("`", "``") + "`"
        : SqlText.identifier(name);
  }

  /** A literal of a text in the form of {@link RawBytes}. */
  public static String string(String text, Dialect dialect) {
    return dialect == Dialect.MYSQL
        ? RawBytes.inMySql(text)
        : SqlText.string(RawBytes.encode(text));
  }

  /**
   * Has a span printed as other text, which is in the printer's dialect. Of two that overlap, the
   * outer one counts.
   */
  @CanIgnoreReturnValue
  public SqlPrinter replace(Span span, String text) {
    replacements.merge(
        span.start(),
        new Replacement(span.end(), text),
        (first, second) -> second.end() >= first.end() ? second : first);
    return this;
  }

  public String print(Span span) {
    StringBuilder text = new StringBuilder();
    Lexer lexer = new Lexer(span);
    Token before = null;
    int replacedUpTo = -1;
    for (Token token = lexer.next();
        token.kind() != Token.Kind.END;
        before = token, token = lexer.next()) {
      if (token.start() < replacedUpTo) {
        continue;
      }
      Replacement replacement = replacements.get(token.start());
      String piece = replacement == null ? spelled(token) : replacement.text();
      if (before != null
          && !piece.isEmpty()
          && (before.end() != token.start() || wouldMerge(text, piece))) {
        text.append(' ');
      }
      text.append(piece);
      replacedUpTo = replacement == null ? replacedUpTo : replacement.end();
    }
    return text.toString();
  }

  /**
   * Two symbols that touch could open a comment, and two names or strings that touch could be one
   * token.
   */
  private static boolean wouldMerge(StringBuilder text, String piece) {
    char last = text.isEmpty() ? ' ' : text.charAt(text.length() - 1);
    char first = piece.charAt(0);
    return ((last == '-' || last == '/') && "-/*".indexOf(first) >= 0)
        || (isOfName(last) && isOfName(first))
        || (last == '\'' && first == '\'');
  }

  private static boolean isOfName(char character) {
    return character == '`' || character == '_' || Character.isLetterOrDigit(character);
  }

  private String spelled(Token token) {
    return switch (token.kind()) {
      case WORD ->
          PLAIN_WORD.matcher(token.text()).matches() ? token.text() : name(token.text(), dialect);
      case QUOTED_NAME -> name(token.text(), dialect);
      case STRING -> string(token.text(), dialect);
      case NUMBER, SYMBOL, VARIABLE, END -> token.text();
    };
  }
}
