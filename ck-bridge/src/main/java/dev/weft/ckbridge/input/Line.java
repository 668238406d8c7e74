package dev.weft.ckbridge.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of the first lines of delimited text, from which its layout is found.
 *
 * @param fields without their quotes and outer blanks
 * @param start the offset of its first byte
 * @param end the offset of the next line
 */
record Line(List<String> fields, int start, int end) {
  /** A header is looked for among this many. */
  private static final int MOST = 20;

  private static final Pattern END = Pattern.compile("\r\n|[\r\n]");
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\'])");

  /**
   * The first lines that are not blank.
   *
   * @param head one character for each byte
   * @param whole whether the data ends with it
   */
  static List<Line> first(String head, boolean whole, FieldSyntax syntax) {
    Matcher field = fieldPattern(syntax).matcher(head);
    Matcher end = END.matcher(head);
    List<Line> lines = new ArrayList<>();
    List<String> fields = new ArrayList<>();
    int start = 0;
    int offset = 0;
    while (start < head.length()
        && lines.size() < MOST
        && field.region(offset, head.length()).lookingAt()) {
      fields.add(text(field.group(), syntax));
      offset = field.end();
      if (offset < head.length() && head.charAt(offset) == syntax.separator()) {
        offset++;
        continue;
      }
      if (end.region(offset, head.length()).lookingAt()) {
        offset = end.end();
      } else if (!whole || offset < head.length()) {
        break;
      }
      Line line = new Line(List.copyOf(fields), start, offset);
      if (line.filled() > 0) {
        lines.add(line);
      }
      fields.clear();
      start = offset;
    }
    return lines;
  }

  private static Pattern fieldPattern(FieldSyntax syntax) {
    String stops = "\\x{%x}\\r\\n".formatted((int) syntax.separator());
    if (syntax.escapes()) {
      return Pattern.compile("(?s)(?:[^" + stops + "\\\\]++|\\\\.)*+");
    }
    StringBuilder quoted = new StringBuilder();
    for (int index = 0; index < syntax.quotes().length(); index++) {
      quoted.append("(?:%1$s[^%1$s]*+%1$s)++|".formatted(syntax.quotes().charAt(index)));
    }
    return Pattern.compile("[ \\t&&[^%1$s]]*+(?:%2$s)[^%1$s]*+".formatted(stops, quoted));
  }

  private static String text(String written, FieldSyntax syntax) {
    String text = new String(written.getBytes(ISO_8859_1), UTF_8).strip();
    if (syntax.escapes()) {
      return ESCAPE.matcher(text).replaceAll("$1");
    }
    String quote = text.length() < 2 ? "" : text.substring(0, 1);
    return !quote.isEmpty() && syntax.quotes().contains(quote) && text.endsWith(quote)
        ? text.substring(1, text.length() - 1).replace(quote + quote, quote).strip()
        : text;
  }

  int filled() {
    return (int) fields.stream().filter(field -> !field.isEmpty()).count();
  }

  /** The fields without the empty ones that trailing separators make. */
  List<String> trimmed() {
    int count = fields.size();
    while (fields.get(count - 1).isEmpty()) {
      count--;
    }
    return fields.subList(0, count);
  }
}
