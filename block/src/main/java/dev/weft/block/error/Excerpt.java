package dev.weft.block.error;

/** The start of a text that may be too long to show. */
public final class Excerpt {
  private static final String ELLIPSIS = "...";

  private Excerpt() {}

  /**
   * Truncates a text to at most {@code most} chars. It never splits a surrogate pair, since half of
   * one cannot be encoded as UTF-8.
   */
  public static String of(String text, int most) {
    if (text.length() <= most) {
      return text;
    }
    int end = most - ELLIPSIS.length();
    return text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end) + ELLIPSIS;
  }
}
