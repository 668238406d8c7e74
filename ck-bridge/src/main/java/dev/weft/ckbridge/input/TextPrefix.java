package dev.weft.ckbridge.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The first bytes of delimited text, peeked without consuming them.
 *
 * @param text one character for each byte
 * @param whole whether the data ends with them
 * @param syntaxes those that the data may have, the format's own first
 */
record TextPrefix(String text, boolean whole, List<FieldSyntax> syntaxes) {
  private static final int SHORTEST = 1 << 16;
  private static final int LONGEST = 1 << 20;
  private static final CharMatcher LINE_END = CharMatcher.anyOf("\r\n");

  /** Excel's way to state the separator. */
  private static final Pattern HINT = Pattern.compile("(?i)\"?sep=(\\p{Punct}|\t)\"?[\r\n]");

  /**
   * Peeks at the data, after consuming the lines that the user wants skipped and any that states
   * the separator.
   */
  static TextPrefix of(ReadOptions reading, InputFormat format, BufferedInputStream data)
      throws IOException {
    skipLines(data, Long.parseLong(reading.setting(format.setting("skip_first_lines"), "0")));
    List<FieldSyntax> syntaxes = FieldSyntax.candidates(reading, format);
    Matcher hint = HINT.matcher(peek(data, "'sep=;'\n".length()));
    if (hint.lookingAt()) {
      char separator = hint.group(1).charAt(0);
      syntaxes = List.of(new FieldSyntax(true, separator, syntaxes.getLast().quotes(), false));
      data.skipNBytes(hint.end());
    }
    int limit = LINE_END.countIn(peek(data, SHORTEST)) < 4 ? LONGEST : SHORTEST;
    String text = peek(data, limit);
    return new TextPrefix(text, text.length() < limit, syntaxes);
  }

  List<Line> lines(FieldSyntax syntax) {
    return Line.first(text, whole, syntax);
  }

  /** Whether most lines end in a carriage return alone. */
  boolean hasLoneReturns() {
    String lone = text.replace("\r\n", "\n");
    return CharMatcher.is('\r').countIn(lone) >= Math.max(1, CharMatcher.is('\n').countIn(lone));
  }

  private static String peek(BufferedInputStream data, int count) throws IOException {
    data.mark(count + 1);
    String text = new String(data.readNBytes(count), ISO_8859_1);
    data.reset();
    return text;
  }

  private static void skipLines(BufferedInputStream data, long count) throws IOException {
    int next = 0;
    for (long left = count; left > 0 && next >= 0; left--) {
      do {
        next = data.read();
      } while (next >= 0 && !LINE_END.matches((char) next));
      if (next == '\r' && peek(data, 1).equals("\n")) {
        data.skipNBytes(1);
      }
    }
  }
}
