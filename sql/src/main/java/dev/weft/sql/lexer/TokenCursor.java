package dev.weft.sql.lexer;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.Secrets;
import dev.weft.sql.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A place among a statement's tokens, for recursive descent. Keywords are given in capitals. */
public final class TokenCursor {
  /** Of those held at once. One byte of SQL can become a token and a node of about 160. */
  public static final long MOST_TOKENS = Runtime.getRuntime().maxMemory() / 480;

  private static final int LONGEST_QUOTATION = 40;

  private final String sql;
  private final Dialect dialect;
  private final Lexer lexer;
  private final List<Token> tokens = new ArrayList<>();
  private int index;

  /** What stopped the lexer. A parser that backs up and tries another way must meet it again. */
  private @Nullable WeftException failure;

  public TokenCursor(String sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
    this.lexer = new Lexer(sql, dialect);
  }

  public static WeftException tooManyTokens() {
    return new WeftException(
        ErrorCode.LIMIT_EXCEEDED,
        "The SQL has more than "
            + MOST_TOKENS
            + " words, values and symbols, which is the limit for a heap of this size");
  }

  public String sql() {
    return sql;
  }

  public boolean inMySql() {
    return dialect == Dialect.MYSQL;
  }

  public Token peek() {
    return peek(0);
  }

  /** Text past the token asked for is not read. */
  public Token peek(int ahead) {
    while (tokens.size() <= index + ahead) {
      if (failure != null) {
        throw failure;
      }
      if (tokens.size() == MOST_TOKENS) {
        throw tooManyTokens();
      }
      try {
        tokens.add(lexer.next());
      } catch (WeftException unreadable) {
        failure = unreadable;
      }
    }
    return tokens.get(index + ahead);
  }

  public Token next() {
    Token token = peek();
    index++;
    return token;
  }

  /** The token that was taken last. */
  public Token previous() {
    return tokens.get(index - 1);
  }

  /** The number of tokens taken so far, to {@link #reset} to. */
  public int mark() {
    return index;
  }

  public void reset(int mark) {
    index = mark;
  }

  /** Frees the tokens that were taken, which makes earlier marks invalid. */
  public void forgetTaken() {
    tokens.subList(0, index).clear();
    index = 0;
  }

  public boolean at(String word) {
    return peek().is(word);
  }

  /** Whether these keywords or symbols come next. */
  public boolean at(String... words) {
    for (int ahead = 0; ahead < words.length; ahead++) {
      if (!peek(ahead).is(words[ahead])) {
        return false;
      }
    }
    return true;
  }

  public boolean accept(String word) {
    boolean present = at(word);
    index += present ? 1 : 0;
    return present;
  }

  /** Takes these keywords or symbols if they all come next. */
  public boolean accept(String... words) {
    boolean present = at(words);
    index += present ? words.length : 0;
    return present;
  }

  /** Takes one of these keywords or symbols if it comes next. */
  public boolean acceptAny(String... words) {
    for (String word : words) {
      if (accept(word)) {
        return true;
      }
    }
    return false;
  }

  public void expect(String... words) {
    for (String word : words) {
      if (!accept(word)) {
        throw unexpected(word);
      }
    }
  }

  /** Takes a name, quoted or not. */
  public String name() {
    if (!peek().isName()) {
      throw unexpected("a name");
    }
    return next().text();
  }

  public String string(String expected) {
    if (!peek().isString()) {
      throw unexpected(expected);
    }
    return next().text();
  }

  public <T> List<T> commaSeparated(Supplier<T> parser) {
    List<T> items = new ArrayList<>(2);
    do {
      items.add(parser.get());
    } while (accept(","));
    return items;
  }

  /** Takes a token, or a bracket with all that it holds. */
  public void skip() {
    int depth = 0;
    do {
      if (peek().endsStatement()) {
        throw unexpected(")");
      }
      depth += next().nesting();
    } while (depth > 0);
  }

  /** Takes all up to the statement's end. */
  public void skipRest() {
    while (!peek().endsStatement()) {
      next();
    }
  }

  /** Takes any closing semicolon, and insists that nothing follows. */
  public void expectEnd() {
    accept(";");
    if (peek().kind() != Token.Kind.END) {
      throw unexpected("the end of the statement");
    }
  }

  public Span span(Token token) {
    return new Span(sql, dialect, token.start(), token.end(), token.inVersionedComment());
  }

  /** From a token to the one that was taken last. */
  public Span from(Token first) {
    return new Span(
        sql,
        dialect,
        first.start(),
        Math.max(first.start(), previous().end()),
        first.inVersionedComment());
  }

  public Span from(Span first) {
    return new Span(sql, dialect, first.start(), previous().end(), first.inVersionedComment());
  }

  /** A syntax error at the next token, which it does not quote where that could be a password. */
  public WeftException unexpected(String expected) {
    Token token = peek();
    String found =
        token.kind() == Token.Kind.END
            ? "the statement ends"
            : Secrets.mayBeIn(sql.substring(0, token.start()))
                ? "found something else"
                : "found "
                    + sql.substring(
                        token.start(), Math.min(token.end(), token.start() + LONGEST_QUOTATION));
    return error(
        token, ErrorCode.SYNTAX_ERROR, "Syntax error: expected " + expected + ", but " + found);
  }

  public WeftException error(Token token, ErrorCode code, String message) {
    return span(token).error(code, message);
  }
}
