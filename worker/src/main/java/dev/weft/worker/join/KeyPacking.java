package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.distribution.BucketFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Packs a join's keys into as few longs as the build side's values need. A number is stored as its
 * distance from the least, a short string inline, and a NULL that matches as one more bit. A long
 * string or a nested value is stored as its hash, and must then be compared too. Safe for many
 * threads.
 */
final class KeyPacking {
  /**
   * A bit field, which never spans two words. It holds a code minus {@code least}, which is at most
   * {@code span}, unsigned.
   */
  private record Place(int word, int shift, long least, long span) {}

  /** The places of one key's codes. */
  private record Part(
      Function<Column, long[]> codes, List<Place> places, @Nullable Place nullBit) {}

  private final List<Part> parts = new ArrayList<>();
  private final List<Integer> hashedKeys = new ArrayList<>();
  private final List<Integer> bitsUsed = new ArrayList<>(List.of(0));
  private final int width;
  private long mostFirstWord;

  KeyPacking(List<Type> types, KeyBounds bounds) {
    for (int key = 0; key < types.size(); key++) {
      Type type = types.get(key);
      int longest = bounds.longest(key);
      List<Place> places = new ArrayList<>();
      Function<Column, long[]> codes;
      if (KeyCodes.numberWords(type) > 0) {
        codes = column -> KeyCodes.ofNumbers(type, column);
        for (KeyBounds.Range range : bounds.ranges(key)) {
          places.add(
              range.least() > range.most()
                  ? place(0, 0)
                  : place(range.least(), range.most() - range.least()));
        }
      } else if (KeyCodes.isString(type) && longest <= KeyCodes.LONGEST_INLINE) {
        codes = column -> KeyCodes.ofStrings(column, longest);
        for (int word = 1; word < KeyCodes.stringWords(longest); word++) {
          places.add(place(0, -1));
        }
        places.add(place(0, KeyCodes.mostTail(longest)));
      } else {
        codes = column -> BucketFunction.hash(List.of(type), List.of(column), column.size());
        places.add(place(0, -1));
        hashedKeys.add(key);
      }
      parts.add(new Part(codes, places, type.allowsNull() ? place(0, 1) : null));
    }
    width = bitsUsed.size();
  }

  /** An upper bound on {@link #width}, whatever the values. */
  static int mostWords(List<Type> types) {
    int words =
        types.stream().anyMatch(Type::allowsNull) ? Math.ceilDiv(types.size(), Long.SIZE) : 0;
    for (Type type : types) {
      words +=
          KeyCodes.isString(type)
              ? KeyCodes.stringWords(KeyCodes.LONGEST_INLINE)
              : Math.max(1, KeyCodes.numberWords(type));
    }
    return Math.max(1, words);
  }

  /** The longs of a packed key. */
  int width() {
    return width;
  }

  /** No build key's first word is greater, as an unsigned number. */
  long mostFirstWord() {
    return mostFirstWord;
  }

  /** The indexes of the keys of which only a hash is packed. */
  List<Integer> hashedKeys() {
    return hashedKeys;
  }

  /**
   * Packs each row's key.
   *
   * @param excluded gets 1 for a row whose words mean nothing, since it has a NULL that matches
   *     nothing or a value out of range
   */
  void pack(Block keys, long[] words, byte[] excluded) {
    int rows = keys.rows();
    Arrays.fill(excluded, 0, rows, (byte) 0);
    boolean oneField =
        parts.size() == 1
            && parts.getFirst().places().size() == 1
            && parts.getFirst().nullBit() == null;
    if (!oneField) {
      Arrays.fill(words, 0, rows * width, 0);
    }
    for (int key = 0; key < parts.size(); key++) {
      Part part = parts.get(key);
      byte[] nulls = keys.column(key).nulls();
      long[] codes = part.codes().apply(keys.column(key));
      if (nulls != null && part.nullBit() != null) {
        codes = withLeastUnderNulls(codes, part.places(), nulls);
        store(
            Columns.widen(Types.UINT8, new ByteColumn(nulls, null)),
            0,
            1,
            part.nullBit(),
            words,
            excluded);
      } else if (nulls != null) {
        exclude(nulls, excluded);
      }
      if (oneField) {
        subtract(codes, part.places().getFirst().least(), words);
      } else {
        for (int code = 0; code < part.places().size(); code++) {
          store(codes, code, part.places().size(), part.places().get(code), words, excluded);
        }
      }
    }
  }

  private Place place(long least, long span) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(span);
    int word = 0;
    while (word < bitsUsed.size() && bitsUsed.get(word) + bits > Long.SIZE) {
      word++;
    }
    if (word == bitsUsed.size()) {
      bitsUsed.add(0);
    }
    int shift = bitsUsed.set(word, bitsUsed.get(word) + bits);
    mostFirstWord |= word == 0 ? span << shift : 0;
    return new Place(word, shift, least, span);
  }

  /** A field that has the whole key to itself needs no check of its range. */
  private static void subtract(long[] codes, long least, long[] words) {
    for (int row = 0; row < codes.length; row++) {
      words[row] = codes[row] - least;
    }
  }

  private void store(
      long[] codes, int first, int stride, Place place, long[] words, byte[] excluded) {
    int rows = codes.length / stride;
    int word = place.word();
    int shift = place.shift();
    long least = place.least();
    long span = place.span();
    for (int row = 0; row < rows; row++) {
      long distance = codes[row * stride + first] - least;
      words[row * width + word] |= distance << shift;
      // The borrow of span - distance, which unlike a comparison cannot be mispredicted.
      excluded[row] |=
          (byte) (((~span & distance) | ((~span | distance) & (span - distance))) >>> 63);
    }
  }

  private static void exclude(byte[] nulls, byte[] excluded) {
    for (int row = 0; row < nulls.length; row++) {
      excluded[row] |= nulls[row];
    }
  }

  private static long[] withLeastUnderNulls(long[] codes, List<Place> places, byte[] nulls) {
    long[] copy = codes.clone();
    for (int code = 0; code < places.size(); code++) {
      long least = places.get(code).least();
      for (int row = 0; row < nulls.length; row++) {
        if (nulls[row] != 0) {
          copy[row * places.size() + code] = least;
        }
      }
    }
    return copy;
  }
}
