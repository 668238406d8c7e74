package dev.weft.sql.parser;

import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.Set;

/**
 * Tells keywords from names. Like ClickHouse, the grammar reserves no word, so that depends on the
 * tokens around one.
 */
final class Keywords {
  /**
   * The words that can follow an expression or a table, and so are no alias without AS or quotes.
   */
  private static final Set<String> NO_BARE_ALIAS =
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

  /** Those that show a missing operand, unless what follows shows that they are one. */
  private static final Set<String> STRUCTURAL =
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

  /** The words that go on after an operand, and hardly ever start one. */
  private static final Set<String> AFTER_OPERAND =
      Set.of(
          "AND",
          "AS",
          "ASC",
          "BETWEEN",
          "CODEC",
          "COMMENT",
          "DESC",
          "ELSE",
          "EXCEPT",
          "FOLLOWING",
          "FROM",
          "GROUP",
          "HAVING",
          "IN",
          "INTERSECT",
          "IS",
          "LIMIT",
          "NULLS",
          "OR",
          "ORDER",
          "PRECEDING",
          "PREWHERE",
          "THEN",
          "UNION",
          "WHERE");

  private static final Set<String> BEFORE_OPERAND = Set.of("(", "[", "{", "-", "+", "!", "~");
  private static final Set<String> JOIN_MODIFIERS = Set.of("LOCAL", "ONLY", "PASTE", "POSITIONAL");
  private static final Set<String> IN_JOIN =
      Set.of(
          "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "ALL", "ANY", "SEMI", "ANTI", "ASOF");
  private static final Set<String> NO_FORMAT = Set.of("ASC", "DESC", "FINAL", "END");

  private Keywords() {}

  /** Whether a name comes next, at a place where an operand or a table must. */
  static boolean atName(TokenCursor cursor) {
    Token token = cursor.peek();
    if (!token.isAmong(STRUCTURAL)) {
      return token.isName();
    }
    Token after = cursor.peek(1);
    if (token.is("ORDER") || token.is("GROUP")) {
      return !after.is("BY");
    }
    if (token.is("SELECT") || token.is("FROM")) {
      return after.kind() == Token.Kind.SYMBOL && !after.is("*") && !after.isAmong(BEFORE_OPERAND);
    }
    return after.kind() == Token.Kind.SYMBOL
        || after.kind() == Token.Kind.END
        || !atOperand(cursor, 1)
        || (after.isAmong(NO_BARE_ALIAS) && !after.is("BY") && !after.is("SELECT"));
  }

  /**
   * Whether an operand starts so many tokens ahead, so that a word such as INTERVAL or NOT before
   * it is a keyword.
   */
  static boolean atOperand(TokenCursor cursor, int ahead) {
    Token token = cursor.peek(ahead);
    return switch (token.kind()) {
      case NUMBER, STRING, QUOTED_NAME, VARIABLE -> true;
      case SYMBOL -> token.isAmong(BEFORE_OPERAND);
      case WORD ->
          (!token.isAmong(AFTER_OPERAND) || isOperandByItself(cursor.peek(ahead + 1)))
              && !atFormat(cursor, ahead)
              && !atSettings(cursor, ahead);
      case END -> false;
    };
  }

  private static boolean isOperandByItself(Token after) {
    return after.kind() == Token.Kind.SYMBOL
        && !after.isAmong(BEFORE_OPERAND)
        && !after.is(",")
        && !after.is(";");
  }

  static boolean atBareAlias(TokenCursor cursor) {
    return cursor.peek().isName()
        && !cursor.peek().isAmong(NO_BARE_ALIAS)
        && !atJoinModifier(cursor)
        && !atFormat(cursor, 0)
        && !cursor.at("PARALLEL", "WITH")
        && !(cursor.at("SET")
            && cursor.peek(1).isName()
            && (cursor.peek(2).is("=") || cursor.peek(2).is(".")));
  }

  /** Whether a word that may be an alias elsewhere stands here as the start of a join. */
  static boolean atJoinModifier(TokenCursor cursor) {
    return (cursor.at("OUTER") || (!cursor.inMySql() && cursor.peek().isAmong(JOIN_MODIFIERS)))
        && cursor.peek(1).isAmong(IN_JOIN);
  }

  static boolean atSettings(TokenCursor cursor, int ahead) {
    return cursor.peek(ahead).is("SETTINGS")
        && cursor.peek(ahead + 1).isName()
        && cursor.peek(ahead + 2).is("=");
  }

  /**
   * Whether a statement's FORMAT clause starts so many tokens ahead, provided that an operand ends
   * before it.
   */
  static boolean atFormat(TokenCursor cursor, int ahead) {
    return cursor.peek(ahead).is("FORMAT")
        && cursor.peek(ahead + 1).isName()
        && !cursor.peek(ahead + 1).isAmong(NO_FORMAT)
        && (cursor.peek(ahead + 2).endsStatement() || atSettings(cursor, ahead + 2));
  }
}
