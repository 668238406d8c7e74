package dev.weft.plan.statement;

import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The SETTINGS and FORMAT clauses that end a query. */
public record Clauses(Map<String, String> settings, @Nullable String format) {
  /** The words that an operand or a table follows, so that FORMAT after them is a name. */
  private static final Set<String> BEFORE_OPERAND =
      Set.of(
          "SELECT",
          "DISTINCT",
          "FROM",
          "JOIN",
          "ON",
          "WHERE",
          "PREWHERE",
          "BY",
          "HAVING",
          "QUALIFY",
          "AS",
          "AND",
          "OR",
          "XOR",
          "NOT",
          "IN",
          "LIKE",
          "ILIKE",
          "REGEXP",
          "RLIKE",
          "BETWEEN",
          "CASE",
          "WHEN",
          "THEN",
          "ELSE",
          "DIV",
          "MOD",
          "INTERVAL",
          "TABLE",
          "DESCRIBE");

  /**
   * Whether the clauses begin at the cursor, which is outside any brackets and past the statement's
   * first token.
   */
  static boolean at(TokenCursor cursor) {
    if (atSettings(cursor, 0)) {
      return true;
    }
    if (!cursor.at("FORMAT") || !cursor.peek(1).isName()) {
      return false;
    }
    Token name = cursor.peek(1);
    Token after = cursor.peek(2);
    return (after.kind() == Token.Kind.END || after.is(";") || atSettings(cursor, 2))
        && !(name.is("ASC") || name.is("DESC") || name.is("FINAL") || name.is("END"))
        && endsOperand(cursor.previous());
  }

  /** Takes the clauses, in any order, and the statement's end. */
  static Clauses parse(TokenCursor cursor) {
    Map<String, String> settings = new HashMap<>();
    String format = null;
    while (true) {
      if (cursor.accept("SETTINGS")) {
        settings.putAll(settings(cursor));
      } else if (format == null && cursor.accept("FORMAT")) {
        format = cursor.name();
      } else {
        cursor.expectEnd();
        return new Clauses(Map.copyOf(settings), format);
      }
    }
  }

  /** With a setting, unless these have it already. */
  Clauses with(String name, String text) {
    Map<String, String> all = new HashMap<>(settings);
    all.putIfAbsent(name, text);
    return new Clauses(Map.copyOf(all), format);
  }

  /** Takes the list after the word SETTINGS. */
  public static Map<String, String> settings(TokenCursor cursor) {
    Map<String, String> settings = new HashMap<>();
    do {
      String name = cursor.name();
      cursor.expect("=");
      settings.put(name, constant(cursor));
    } while (cursor.accept(","));
    return settings;
  }

  /** Takes a number, a string or a bare word, as the text of a setting. */
  static String constant(TokenCursor cursor) {
    String sign = cursor.accept("-") ? "-" : "";
    Token token = cursor.peek();
    boolean text = token.kind() == Token.Kind.STRING || token.isName();
    if (token.kind() != Token.Kind.NUMBER && !(text && sign.isEmpty())) {
      throw cursor.unexpected("a number, a string or a word");
    }
    return sign + cursor.next().text();
  }

  static boolean atSettings(TokenCursor cursor, int ahead) {
    return cursor.peek(ahead).is("SETTINGS")
        && cursor.peek(ahead + 1).isName()
        && cursor.peek(ahead + 2).is("=");
  }

  private static boolean endsOperand(Token token) {
    return switch (token.kind()) {
      case WORD -> !BEFORE_OPERAND.contains(token.text().toUpperCase(Locale.ROOT));
      case SYMBOL -> token.is(")") || token.is("]") || token.is("}");
      case QUOTED_NAME, STRING, NUMBER, VARIABLE, END -> true;
    };
  }
}
