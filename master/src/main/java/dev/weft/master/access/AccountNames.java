package dev.weft.master.access;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;

/** Reads the names of users and roles, as MySQL or ClickHouse spells them. */
final class AccountNames {
  private static final int LONGEST = 64;

  private AccountNames() {}

  static List<String> list(TokenCursor cursor, String current) {
    List<String> names = new ArrayList<>();
    do {
      names.add(one(cursor, current));
    } while (cursor.accept(","));
    return names;
  }

  static String one(TokenCursor cursor, String current) {
    if (cursor.accept("CURRENT_USER") || cursor.accept("USER", "(", ")")) {
      cursor.accept("(", ")");
      return current;
    }
    String name = text(cursor);
    // HTTP's Basic authentication ends a name at its first colon.
    if (!name.matches("[^:\\p{Cc}\\p{Cs}]{1," + LONGEST + "}")) {
      throw cursor.error(
          cursor.previous(),
          ErrorCode.BAD_ARGUMENTS,
          "The name of a user or a role takes 1 to " + LONGEST + " characters, and no colon");
    }
    if (cursor.peek().kind() == Token.Kind.VARIABLE) {
      Token at = cursor.next();
      if (!at.text().equals("@") || !text(cursor).equals("%")) {
        throw cursor.error(
            at,
            ErrorCode.NOT_IMPLEMENTED,
            "A user is not tied to a host; write '%' or leave the host out");
      }
    }
    return name;
  }

  private static String text(TokenCursor cursor) {
    return cursor.peek().kind() == Token.Kind.STRING ? cursor.next().text() : cursor.name();
  }
}
