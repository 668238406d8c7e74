package dev.weft.planner.listing;

import com.google.common.base.Splitter;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import java.util.List;

/** A column of a {@link Listing}. */
record Heading(String name, Kind kind) {
  enum Kind {
    /** Compares with a constant in any letter case, as MySQL's tools expect. */
    TEXT,
    /** Compares by bytes, since two databases or tables may differ only in case. */
    NAME,
    NUMBER,
    TIME
  }

  /**
   * Words that are each TEXT, or end in {@code =} for NAME, {@code #} for NUMBER or {@code @} for
   * TIME.
   */
  static List<Heading> list(String words) {
    return Splitter.onPattern("\\s+")
        .omitEmptyStrings()
        .splitToStream(words)
        .map(Heading::parse)
        .toList();
  }

  private static Heading parse(String word) {
    String name = word.substring(0, word.length() - 1);
    return switch (word.charAt(name.length())) {
      case '=' -> new Heading(name, Kind.NAME);
      case '#' -> new Heading(name, Kind.NUMBER);
      case '@' -> new Heading(name, Kind.TIME);
      default -> new Heading(word, Kind.TEXT);
    };
  }

  Type type() {
    return switch (kind) {
      case TEXT, NAME -> Types.STRING;
      case NUMBER -> Types.INT64;
      case TIME -> new Type.DateTime("");
    };
  }
}
