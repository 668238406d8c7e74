package dev.weft.sql.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Turns what a client sends into the texts of statements. */
public final class Scripts {
  /** The most bytes of SQL that a client may send at once. */
  public static final int LONGEST_SQL = 16 << 20;

  private Scripts() {}

  public static WeftException tooLong() {
    return new WeftException(
        ErrorCode.LIMIT_EXCEEDED,
        "The SQL is longer than the limit of 16 MiB; send long INSERT data over HTTP");
  }

  /** A client's bytes as text. Replacing a malformed byte would change the user's data. */
  public static String decode(ByteBuffer sql) {
    if (sql.remaining() > LONGEST_SQL) {
      throw tooLong();
    }
    try {
      return UTF_8.newDecoder().decode(sql).toString();
    } catch (CharacterCodingException malformed) {
      throw new WeftException(
          ErrorCode.SYNTAX_ERROR,
          "The SQL is not valid UTF-8; write binary strings in hexadecimal",
          malformed);
    }
  }

  /**
   * The texts between semicolons, without empty ones; but at least one. The data of an INSERT with
   * a FORMAT runs to the end.
   */
  public static List<String> split(String sql, Dialect dialect) {
    if (sql.indexOf(';') < 0) {
      return List.of(sql);
    }
    List<String> texts = new ArrayList<>();
    Lexer lexer = new Lexer(sql, dialect);
    int start = 0;
    for (Token first = lexer.next(); first.kind() != Token.Kind.END; first = lexer.next()) {
      int end = end(lexer, first, sql.length());
      if (!first.is(";")) {
        if (texts.size() == TokenCursor.MOST_TOKENS) {
          throw TokenCursor.tooManyTokens();
        }
        texts.add(sql.substring(start, end));
      }
      if (end == sql.length()) {
        break;
      }
      start = end + 1;
    }
    return texts.isEmpty() ? List.of("") : texts;
  }

  private static int end(Lexer lexer, Token first, int length) {
    boolean insert = first.is("INSERT") || first.is("REPLACE");
    boolean takesData = insert;
    boolean atName = false;
    int depth = 0;
    Token previous = first;
    Token token = first;
    while (!token.is(";") && token.kind() != Token.Kind.END) {
      // The table and its columns may be called like any keyword.
      atName =
          previous.is("INTO") || previous.is(".") || (atName && isTableKeyword(previous, token));
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (insert && depth == 0 && !atName) {
        if (takesData && token.is("FORMAT")) {
          return length;
        }
        takesData &= Stream.of("SELECT", "WITH", "FROM", "VALUES", "VALUE").noneMatch(token::is);
        takesData |= previous.is("FROM") && token.is("INPUT");
      }
      previous = token;
      token = lexer.next();
    }
    return token.start();
  }

  /** Whether the word after INTO is the optional TABLE, and not a table of that name. */
  private static boolean isTableKeyword(Token word, Token next) {
    return word.is("TABLE") && !next.is("FORMAT") && !next.is("VALUES");
  }

  /**
   * Whether a text that is being typed has no token, or ends in a semicolon. It is an error if a
   * quote or a comment is open.
   */
  public static boolean isTerminated(String sql, Dialect dialect) {
    Lexer lexer = new Lexer(sql, dialect);
    boolean terminated = true;
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
      terminated = token.is(";");
    }
    return terminated;
  }

  /**
   * A statement's numbers and strings, in order and without signs. A plan cache needs no more of
   * it.
   */
  public static List<Expression.Literal> literals(String sql, Dialect dialect) {
    List<Expression.Literal> literals = new ArrayList<>();
    Lexer lexer = new Lexer(sql, dialect);
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
      if (token.kind() == Token.Kind.NUMBER || token.isString()) {
        literals.add(
            new Expression.Literal(
                new Span(sql, dialect, token.start(), token.end(), token.inVersionedComment()),
                token.isString() ? Expression.Literal.Kind.STRING : Expression.Literal.Kind.NUMBER,
                token.text()));
      }
    }
    return literals;
  }

  /**
   * Whether a text in ClickHouse's dialect has any of these words, given in capitals, outside its
   * quotes.
   */
  public static boolean hasAnyWord(String sql, Set<String> words) {
    Lexer lexer = new Lexer(sql, Dialect.CLICKHOUSE);
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
      if (token.isAmong(words)) {
        return true;
      }
    }
    return false;
  }
}
