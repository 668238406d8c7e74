package dev.weft.plan.statement;

import dev.weft.plan.settings.Settings;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;

/** Takes the settings that only Weft knows out of a text that goes to ClickHouse. */
public final class OwnSettings {
  /** A name, an equals sign and a value. */
  private static final int TOKENS = 3;

  private OwnSettings() {}

  /**
   * The text with blanks in their place in its outermost SETTINGS clauses, so that positions hold.
   */
  public static String blanked(String sql, Dialect dialect) {
    StringBuilder text = new StringBuilder(sql);
    TokenCursor cursor = new TokenCursor(sql, dialect);
    int depth = 0;
    while (cursor.peek().kind() != Token.Kind.END) {
      if (depth == 0 && Clauses.atSettings(cursor, 0)) {
        blankClause(cursor, text);
      } else {
        Token token = cursor.next();
        depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      }
    }
    return text.toString();
  }

  private static void blankClause(TokenCursor cursor, StringBuilder text) {
    Token keyword = cursor.peek();
    boolean anyKept = false;
    do {
      Token before = cursor.next();
      boolean own = Settings.unknownToClickHouse(cursor.peek().text());
      if (before.is(",") && (own || !anyKept)) {
        blank(text, before);
      }
      for (int left = TOKENS + (cursor.peek(2).is("-") ? 1 : 0); left > 0; left--) {
        Token token = cursor.next();
        if (own) {
          blank(text, token);
        }
      }
      anyKept |= !own;
    } while (cursor.at(","));
    if (!anyKept) {
      blank(text, keyword);
    }
  }

  private static void blank(StringBuilder text, Token token) {
    text.replace(token.start(), token.end(), " ".repeat(token.end() - token.start()));
  }
}
