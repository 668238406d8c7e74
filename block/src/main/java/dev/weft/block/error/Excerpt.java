package dev.weft.block.error;

/** The start of a text that may be too long to show. */
public final class Excerpt {
  private static final String ELLIPSIS = "...";

  private Excerpt() {}

  /** At most so many chars. It never ends in half a character, which no message could carry. */
  public static String of(String text, int most) {
    if (text.length() <= most) {
      return text;
    }
    int end = most - ELLIPSIS.length();
    return text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end) + ELLIPSIS;
  }
}
