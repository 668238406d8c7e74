package dev.weft.sql.lexer;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.ArrayList;
import java.util.List;

/** A place among a statement's tokens, for parsers that descend recursively. */
public final class TokenCursor {
  /** Of those held at once. One byte of SQL can become a token of about 80. */
  public static final long MOST_TOKENS = Runtime.getRuntime().maxMemory() / 320;

  private static final int LONGEST_QUOTATION = 40;

  private final String sql;
  private final Lexer lexer;
  private final List<Token> tokens = new ArrayList<>();
  private int index;

  public TokenCursor(String sql, Dialect dialect) {
    this.sql = sql;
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

  public Token peek() {
    return peek(0);
  }

  /** Text past the token asked for is not read. */
  public Token peek(int ahead) {
    while (tokens.size() <= index + ahead) {
      if (tokens.size() == MOST_TOKENS) {
        throw tooManyTokens();
      }
      tokens.add(lexer.next());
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

  /** Whether these keywords or symbols come next. */
  public boolean at(String... words) {
    for (int ahead = 0; ahead < words.length; ahead++) {
      if (!peek(ahead).is(words[ahead])) {
        return false;
      }
    }
    return true;
  }

  /** Takes these keywords or symbols if they all come next. */
  public boolean accept(String... words) {
    boolean present = at(words);
    index += present ? words.length : 0;
    return present;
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

  /** Takes any closing semicolon, and insists that nothing follows. */
  public void expectEnd() {
    accept(";");
    if (peek().kind() != Token.Kind.END) {
      throw unexpected("the end of the statement");
    }
  }

  public WeftException unexpected(String expected) {
    Token token = peek();
    String found =
        token.kind() == Token.Kind.END
            ? "the statement ends"
            : "found "
                + sql.substring(
                    token.start(), Math.min(token.end(), token.start() + LONGEST_QUOTATION));
    return error(
        token, ErrorCode.SYNTAX_ERROR, "Syntax error: expected " + expected + ", but " + found);
  }

  public WeftException error(Token token, ErrorCode code, String message) {
    return Position.of(sql, token.start()).error(code, message);
  }
}
