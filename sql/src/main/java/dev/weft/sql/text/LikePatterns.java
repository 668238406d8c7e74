package dev.weft.sql.text;

import java.util.function.Predicate;
import java.util.regex.Pattern;

/** LIKE, for the names that SHOW lists. */
public final class LikePatterns {
  private LikePatterns() {}

  /**
   * Each piece between percent signs is matched once, at its first place, so nothing backtracks.
   */
  public static Predicate<String> compile(String pattern, boolean anyCase) {
    StringBuilder regex = new StringBuilder("(?>");
    for (int index = 0; index < pattern.length(); index++) {
      char character = pattern.charAt(index);
      if (character == '%') {
        regex.append(")(?>.*?");
      } else if (character == '_') {
        regex.append('.');
      } else {
        index += character == '\\' && index + 1 < pattern.length() ? 1 : 0;
        int literal = pattern.codePointAt(index);
        index += Character.charCount(literal) - 1;
        regex.append("\\x{").append(Integer.toHexString(literal)).append('}');
      }
    }
    int flags = Pattern.DOTALL | (anyCase ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0);
    return Pattern.compile(regex + "\\z)", flags).asMatchPredicate();
  }
}
