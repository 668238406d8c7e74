package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.type.Type;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ranges of a build side's keys, by which {@link KeyPacking} makes them short. Safe for many
 * threads.
 */
final class KeyBounds {
  /** The values of one of a key's codes. It is empty if {@code least > most}. */
  record Range(long least, long most) {
    static final Range EMPTY = new Range(Long.MAX_VALUE, Long.MIN_VALUE);

    Range union(Range other) {
      return new Range(Math.min(least, other.least), Math.max(most, other.most));
    }
  }

  private final List<Type> types;
  private final Range[][] ranges;
  private final int[] longest;

  KeyBounds(List<Type> types) {
    this.types = types;
    ranges =
        types.stream()
            .map(
                type ->
                    Collections.nCopies(KeyCodes.numberWords(type), Range.EMPTY)
                        .toArray(Range[]::new))
            .toArray(Range[][]::new);
    longest = new int[types.size()];
  }

  void add(Block keys) {
    for (int key = 0; key < types.size(); key++) {
      Column column = keys.column(key);
      int width = ranges[key].length;
      if (width > 0) {
        long[] codes = KeyCodes.ofNumbers(types.get(key), column);
        for (int word = 0; word < width; word++) {
          widen(key, word, range(codes, word, width, column.nulls()));
        }
      } else if (KeyCodes.isString(types.get(key))) {
        lengthen(
            key,
            longestOf(
                (BytesColumn)
                    (column instanceof DictionaryColumn encoded ? encoded.dictionary() : column)));
      }
    }
  }

  /** One for each code of a number. */
  synchronized List<Range> ranges(int key) {
    return List.of(ranges[key]);
  }

  /** The bytes of a key's longest string. */
  synchronized int longest(int key) {
    return longest[key];
  }

  private synchronized void widen(int key, int word, Range range) {
    ranges[key][word] = ranges[key][word].union(range);
  }

  private synchronized void lengthen(int key, int length) {
    longest[key] = Math.max(longest[key], length);
  }

  private static Range range(long[] codes, int word, int width, byte @Nullable [] nulls) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    int rows = codes.length / width;
    for (int row = 0; row < rows; row++) {
      if (nulls == null || nulls[row] == 0) {
        least = Math.min(least, codes[row * width + word]);
        most = Math.max(most, codes[row * width + word]);
      }
    }
    return new Range(least, most);
  }

  private static int longestOf(BytesColumn strings) {
    int most = 0;
    for (int row = 0; row < strings.size(); row++) {
      most = Math.max(most, strings.length(row));
    }
    return most;
  }
}
