package dev.weft.planner.parse;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.planner.outside.TableFunctions;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cursor that the parsers of one statement share, with what they need to know of its words. */
final class Tokens {
  /**
   * The words that can follow an expression or a table, and so are no alias without AS or quotes.
   */
  private static final Set<String> RESERVED =
      Set.of(
          "ALL",
          "AND",
          "ANTI",
          "ANY",
          "ARRAY",
          "AS",
          "ASC",
          "ASOF",
          "BETWEEN",
          "BY",
          "CASE",
          "CROSS",
          "DESC",
          "DISTINCT",
          "ELSE",
          "END",
          "EXCEPT",
          "FETCH",
          "FINAL",
          "FOR",
          "FROM",
          "FULL",
          "GLOBAL",
          "GROUP",
          "HAVING",
          "ILIKE",
          "IN",
          "INNER",
          "INTERSECT",
          "INTO",
          "IS",
          "JOIN",
          "LEFT",
          "LIKE",
          "LIMIT",
          "NATURAL",
          "NOT",
          "NULL",
          "OFFSET",
          "ON",
          "OR",
          "ORDER",
          "PREWHERE",
          "QUALIFY",
          "RIGHT",
          "SAMPLE",
          "SELECT",
          "SEMI",
          "SETTINGS",
          "STRAIGHT_JOIN",
          "THEN",
          "UNION",
          "USING",
          "WHEN",
          "WHERE",
          "WINDOW",
          "WITH");

  /** Those of them that are no column's name either. */
  private static final Set<String> NEVER_NAMES =
      Set.of(
          "AND",
          "AS",
          "BY",
          "ELSE",
          "EXCEPT",
          "FROM",
          "GROUP",
          "HAVING",
          "INTERSECT",
          "JOIN",
          "LIMIT",
          "ON",
          "OR",
          "ORDER",
          "SELECT",
          "THEN",
          "UNION",
          "WHEN",
          "WHERE");

  private static final Set<String> JOIN_MODIFIERS = Set.of("LOCAL", "ONLY", "PASTE", "POSITIONAL");

  final TokenCursor cursor;
  final Dialect dialect;
  final TableFunctions functions = new TableFunctions();
  private int depth;
  private @Nullable Boolean readsCatalog;

  Tokens(String sql, Dialect dialect) {
    this.cursor = new TokenCursor(sql, dialect);
    this.dialect = dialect;
  }

  /** The place of the next token. */
  SourceLocation place() {
    return new SourceLocation(cursor.sql(), cursor.peek().start());
  }

  /** Parses something that may hold more of its kind, within the limit of nesting. */
  <T> T nested(Supplier<T> parser) {
    Term.checkNesting(++depth, place());
    T result = parser.get();
    depth--;
    return result;
  }

  <T> List<T> commaSeparated(Supplier<T> parser) {
    List<T> items = new ArrayList<>();
    do {
      items.add(parser.get());
    } while (cursor.accept(","));
    return items;
  }

  <T> T parenthesized(Supplier<T> parser) {
    cursor.expect("(");
    T result = nested(parser);
    cursor.expect(")");
    return result;
  }

  /** A list, perhaps empty, and its closing bracket. */
  <T> List<T> listUpTo(String bracket, Supplier<T> parser) {
    List<T> items = cursor.at(bracket) ? List.of() : commaSeparated(parser);
    cursor.expect(bracket);
    return items;
  }

  boolean atName() {
    return cursor.peek().isName() && !isAmong(NEVER_NAMES);
  }

  Optional<String> alias() {
    boolean announced = cursor.accept("AS");
    if (cursor.peek().kind() == Token.Kind.STRING && (announced || dialect == Dialect.MYSQL)) {
      return Optional.of(cursor.next().text());
    }
    return announced || (cursor.peek().isName() && !isAmong(RESERVED) && !atJoinModifier())
        ? Optional.of(cursor.name())
        : Optional.empty();
  }

  /** Whether a word that may be an alias elsewhere stands here as the start of a join. */
  boolean atJoinModifier() {
    return (cursor.at("OUTER") || (dialect == Dialect.CLICKHOUSE && isAmong(JOIN_MODIFIERS)))
        && Stream.of(
                "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "ALL", "ANY", "SEMI", "ANTI",
                "ASOF")
            .anyMatch(cursor.peek(1)::is);
  }

  /**
   * Whether a query starts here. A parenthesis that opens with a query may also be a join or an
   * expression.
   */
  boolean atQuery() {
    int opened = 0;
    while (cursor.peek(opened).is("(") && opened <= Term.MOST_NESTING) {
      opened++;
    }
    Token first = cursor.peek(opened);
    if (!first.is("SELECT")
        && !first.is("WITH")
        && !(first.is("VALUES") && opensRow(cursor.peek(opened + 1)))) {
      return false;
    }
    // Each of the opening parentheses must be followed, once it closes, by something that goes on
    // with a query.
    int level = opened;
    for (int ahead = opened; opened > 0; ahead++) {
      Token token = cursor.peek(ahead);
      level += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (token.kind() == Token.Kind.END) {
        return true;
      }
      if (level < opened) {
        opened--;
        Token after = cursor.peek(ahead + 1);
        if (Stream.of(")", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT", "OFFSET", "FETCH")
            .noneMatch(after::is)) {
          return false;
        }
      }
    }
    return true;
  }

  long count() {
    // As ClickHouse writes it in a query that it sends on.
    if (cursor.accept("_CAST", "(")) {
      long count = digits();
      cursor.expect(",");
      if (!cursor.next().text().equals("UInt64")) {
        throw unsupported("A count of another type than UInt64");
      }
      cursor.expect(")");
      return count;
    }
    return digits();
  }

  private long digits() {
    if (cursor.peek().kind() != Token.Kind.NUMBER || !cursor.peek().text().matches("\\d{1,38}")) {
      throw cursor.unexpected("a count");
    }
    return new BigInteger(cursor.next().text()).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
  }

  WeftException unsupported(String construct) {
    return place()
        .error(ErrorCode.NOT_IMPLEMENTED, construct + " is not supported under use_mpp_engine = 1");
  }

  private static boolean opensRow(Token token) {
    return token.is("(") || token.is("ROW");
  }

  private boolean isAmong(Set<String> words) {
    Token token = cursor.peek();
    return token.kind() == Token.Kind.WORD && words.contains(token.text().toUpperCase(Locale.ROOT));
  }

  /** Whether the statement names information_schema. */
  boolean readsCatalog() {
    if (readsCatalog == null) {
      readsCatalog =
          Lexer.tokens(cursor.sql(), dialect).stream()
              .anyMatch(
                  token -> token.isName() && token.text().equalsIgnoreCase("information_schema"));
    }
    return readsCatalog;
  }
}
