package dev.weft.planner.print;

import dev.weft.block.type.SqlText;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Writes LIKE as searches for bytes. ClickHouse's own uses a regular expression, which stops at
 * invalid UTF-8.
 */
final class Patterns {
  private static final int MOST_SEGMENTS = 6;

  private Patterns() {}

  /** The texts between the pattern's percent signs; or empty if it has a {@code _}, or too many. */
  static Optional<List<byte[]>> segments(byte[] pattern) {
    List<byte[]> segments = new ArrayList<>();
    ByteArrayOutputStream segment = new ByteArrayOutputStream();
    for (int index = 0; index < pattern.length; index++) {
      if (pattern[index] == '_' || (pattern[index] == '\\' && index + 1 == pattern.length)) {
        return Optional.empty();
      } else if (pattern[index] == '%') {
        segments.add(segment.toByteArray());
        segment.reset();
      } else {
        segment.write(pattern[index] == '\\' ? pattern[++index] : pattern[index]);
      }
    }
    segments.add(segment.toByteArray());
    return segments.size() <= MOST_SEGMENTS ? Optional.of(segments) : Optional.empty();
  }

  static String sql(String text, List<byte[]> segments) {
    byte[] prefix = segments.getFirst();
    if (segments.size() == 1) {
      return "(" + text + " = " + SqlText.string(prefix) + ")";
    }
    byte[] suffix = segments.getLast();
    List<String> tests = new ArrayList<>();
    if (prefix.length > 0) {
      tests.add("startsWith(" + text + ", " + SqlText.string(prefix) + ")");
    }
    String rest = Integer.toString(prefix.length + 1);
    for (byte[] segment : segments.subList(1, segments.size() - 1)) {
      if (segment.length > 0) {
        String found =
            "position("
                + text
                + ", "
                + SqlText.string(segment)
                + (rest.equals("1") ? "" : ", " + rest)
                + ")";
        tests.add(found + " > 0");
        rest = found + " + " + segment.length;
      }
    }
    if (suffix.length > 0) {
      tests.add("endsWith(" + text + ", " + SqlText.string(suffix) + ")");
    }
    if (tests.isEmpty() || (suffix.length > 0 && !rest.equals("1"))) {
      tests.add("length(" + text + ") + 1 >= " + rest + " + " + suffix.length);
    }
    return "(" + String.join(" AND ", tests) + ")";
  }
}
