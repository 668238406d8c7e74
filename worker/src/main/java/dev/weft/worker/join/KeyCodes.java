package dev.weft.worker.join;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import dev.weft.worker.vector.OrderedLongs;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Turns key values into longs, a fixed number of them for each row, side by side. Equal values get
 * equal codes.
 */
final class KeyCodes {
  /** A string up to this long is its own code, in three longs at the most. */
  static final int LONGEST_INLINE = 3 * Long.BYTES - 1;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private KeyCodes() {}

  static boolean isString(Type type) {
    return type.bare() instanceof Type.Text
        || type.bare() instanceof Type.FixedString
        || type.bare() instanceof Type.Opaque;
  }

  /** How many longs {@link #ofNumbers} gives for a value; 0 if the type is a string or nested. */
  static int numberWords(Type type) {
    return isString(type) ? 0 : Math.ceilDiv(type.width(), Long.BYTES);
  }

  /** All NaNs get one code, as do 0 and -0. The result may be the column's own array. */
  static long[] ofNumbers(Type type, Column column) {
    if (type.bare() instanceof Type.Floating) {
      return OrderedLongs.encode(type, column);
    }
    Column flat = column.flat();
    return flat instanceof WideColumn wide ? wide.words() : Columns.widen(type, flat);
  }

  /** How many longs {@link #ofStrings} gives for a value. */
  static int stringWords(int longest) {
    return longest / Long.BYTES + 1;
  }

  /** The greatest last long of a string of at most this length. */
  static long mostTail(int longest) {
    return ((longest + 1L) << (longest % Long.BYTES * Byte.SIZE)) - 1;
  }

  /**
   * A string's code is {@code [its bytes, padded with zeros to longest][its length]}, from the low
   * bits up. A longer string gets the length {@code longest + 1}, and so equals no shorter one.
   */
  static long[] ofStrings(Column column, int longest) {
    int width = stringWords(longest);
    if (column instanceof DictionaryColumn(Column dictionary, int[] ids, _)
        && dictionary.size() <= ids.length) {
      long[] entries = ofStrings(dictionary, longest);
      long[] codes = new long[ids.length * width];
      for (int word = 0; word < width; word++) {
        for (int row = 0; row < ids.length; row++) {
          codes[row * width + word] = entries[ids[row] * width + word];
        }
      }
      return codes;
    }
    BytesColumn strings = (BytesColumn) column.flat();
    long[] codes = new long[strings.size() * width];
    for (int word = 0; word < width; word++) {
      copyWord(
          strings,
          word * Long.BYTES,
          Math.min(Long.BYTES, longest - word * Long.BYTES),
          codes,
          word,
          width);
    }
    int shift = longest % Long.BYTES * Byte.SIZE;
    for (int row = 0; row < strings.size(); row++) {
      codes[row * width + width - 1] |= (long) Math.min(strings.length(row), longest + 1) << shift;
    }
    return codes;
  }

  /** Copies up to {@code most} bytes of each string, after its first {@code skipped}. */
  private static void copyWord(
      BytesColumn strings, int skipped, int most, long[] codes, int word, int width) {
    byte[] data = strings.data();
    int[] offsets = strings.offsets();
    for (int row = 0; row < offsets.length - 1; row++) {
      int from = offsets[row] + skipped;
      int count = Math.max(0, Math.min(most, offsets[row + 1] - from));
      long code = 0;
      if (from <= data.length - Long.BYTES) {
        // Two shifts, since one of 64 bits would do nothing.
        code = (long) WORD.get(data, from) & ((1L << (4 * count) << (4 * count)) - 1);
      } else {
        for (int index = 0; index < count; index++) {
          code |= (data[from + index] & 0xFFL) << (Byte.SIZE * index);
        }
      }
      codes[row * width + word] = code;
    }
  }
}
