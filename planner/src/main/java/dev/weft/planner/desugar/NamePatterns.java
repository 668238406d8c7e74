package dev.weft.planner.desugar;

import dev.weft.block.error.ErrorCode;
import dev.weft.planner.resolved.SourceLocation;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The regular expressions by which a query chooses columns. */
final class NamePatterns {
  /**
   * Java's matcher backtracks, and could take exponential time. A sound pattern reads each
   * character a few times.
   */
  private static final int MOST_READS = 100_000;

  private NamePatterns() {}

  /** Tests whether the pattern matches a part of a name. */
  static Predicate<String> compile(String regex, SourceLocation place) {
    try {
      Pattern pattern = Pattern.compile(regex);
      return name -> pattern.matcher(new Metered(name, place)).find();
    } catch (PatternSyntaxException invalid) {
      throw place.error(
          ErrorCode.BAD_ARGUMENTS,
          "The pattern of columns is not a regular expression: " + invalid.getDescription());
    }
  }

  private static final class Metered implements CharSequence {
    private final String name;
    private final SourceLocation place;
    private int reads;

    Metered(String name, SourceLocation place) {
      this.name = name;
      this.place = place;
    }

    @Override
    public char charAt(int index) {
      if (++reads > MOST_READS) {
        throw place.error(
            ErrorCode.LIMIT_EXCEEDED, "The pattern of columns takes too long to match");
      }
      return name.charAt(index);
    }

    @Override
    public int length() {
      return name.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return name.subSequence(start, end);
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
