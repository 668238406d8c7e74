package dev.weft.sql.lexer;

import java.util.Set;

/**
 * A piece of SQL, from offset {@code start} up to {@code end}.
 *
 * @param text as written; for a string or a quoted name, what the quotes and escapes stand for, in
 *     the form of {@link RawBytes}
 * @param keyword a word in capitals, or a symbol; empty for any other token
 */
public record Token(
    Kind kind, String text, String keyword, int start, int end, boolean inVersionedComment) {
  public enum Kind {
    /** A keyword or an unquoted name. */
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    /** {@code @name} or {@code @@scope.name}. */
    VARIABLE,
    SYMBOL,
    END
  }

  /** Whether this is that symbol, or that keyword, which is given in capitals. */
  public boolean is(String keywordOrSymbol) {
    return keyword.equals(keywordOrSymbol);
  }

  public boolean isAmong(Set<String> keywords) {
    return keywords.contains(keyword);
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  public boolean isString() {
    return kind == Kind.STRING;
  }

  public boolean endsStatement() {
    return kind == Kind.END || is(";");
  }

  /** 1 for an opening bracket of any kind, -1 for a closing one, and otherwise 0. */
  public int nesting() {
    return switch (keyword) {
      case "(", "[", "{" -> 1;
      case ")", "]", "}" -> -1;
      default -> 0;
    };
  }
}
