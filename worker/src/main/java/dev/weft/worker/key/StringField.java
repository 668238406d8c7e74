package dev.weft.worker.key;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.type.Type;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A string in an encoded key: its bytes in little-endian words, padded with zeros. The lowest byte
 * of the first word tells the form.
 *
 * <pre>
 * short   [7 bytes | length] [8 bytes] ...
 * long    [length  | 255]    [8 bytes] ...
 * NULL    [0       | 254]
 * </pre>
 */
final class StringField {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int NULL = 254;
  private static final int LONG = 255;
  private static final int BYTES_IN_FIRST_WORD = 7;

  private final byte[] data;
  private final int[] offsets;
  private final int @Nullable [] ids;
  private final byte @Nullable [] nulls;

  /**
   * Reads a column of strings through its dictionary, if it has one, and nested values as their
   * bytes.
   */
  StringField(Type type, Column column) {
    Column values = column instanceof DictionaryColumn encoded ? encoded.dictionary() : column;
    BytesColumn bytes =
        values instanceof BytesColumn plain ? plain : NestedKeys.encode(type, values);
    data = bytes.data();
    offsets = bytes.offsets();
    ids = column instanceof DictionaryColumn encoded ? encoded.ids() : null;
    nulls = type.allowsNull() ? column.nulls() : null;
  }

  /** Adds to each row's length the words that its string takes. */
  void measure(int from, int count, int[] lengths) {
    for (int index = 0; index < count; index++) {
      int entry = ids == null ? from + index : ids[from + index];
      int length =
          nulls != null && nulls[from + index] != 0 ? 0 : offsets[entry + 1] - offsets[entry];
      lengths[index] += 1 + ((length + (length < NULL ? 0 : BYTES_IN_FIRST_WORD)) >>> 3);
    }
  }

  /**
   * Writes each row's string at its cursor, advances the cursor, and folds the words into the row's
   * hash.
   */
  void write(int from, int count, long[] words, int[] cursors, long[] hashes) {
    for (int index = 0; index < count; index++) {
      int entry = ids == null ? from + index : ids[from + index];
      int position = offsets[entry];
      int left = offsets[entry + 1] - position;
      long first;
      if (nulls != null && nulls[from + index] != 0) {
        first = NULL;
        left = 0;
      } else if (left < NULL) {
        first = lowBytes(load(data, position) << Byte.SIZE, left + 1) | left;
        position += BYTES_IN_FIRST_WORD;
        left -= BYTES_IN_FIRST_WORD;
      } else {
        first = (long) left << Byte.SIZE | LONG;
      }
      int cursor = cursors[index];
      words[cursor++] = first;
      long hash = Hashing.mix(hashes[index], first);
      for (; left > 0; left -= Long.BYTES, position += Long.BYTES) {
        long word = lowBytes(load(data, position), left);
        words[cursor++] = word;
        hash = Hashing.mix(hash, word);
      }
      cursors[index] = cursor;
      hashes[index] = hash;
    }
  }

  /** Reads the string at each cursor, and advances the cursor. */
  static BytesColumn read(Type type, long[] words, int[] cursors, int count) {
    int[] offsets = new int[count + 1];
    byte[] nulls = null;
    for (int row = 0; row < count; row++) {
      long first = words[cursors[row]];
      int length = (int) first & 0xFF;
      if (length == NULL) {
        nulls = nulls == null ? new byte[count] : nulls;
        nulls[row] = 1;
        length = type.width();
      } else if (length == LONG) {
        length = (int) (first >>> Byte.SIZE);
      }
      offsets[row + 1] = offsets[row] + length;
    }
    byte[] data = new byte[offsets[count]];
    for (int row = 0; row < count; row++) {
      int cursor = cursors[row];
      long first = words[cursor++];
      int form = (int) first & 0xFF;
      int position = offsets[row];
      if (form < NULL) {
        store(data, position, first >>> Byte.SIZE);
        position += BYTES_IN_FIRST_WORD;
      }
      for (int end = form == NULL ? 0 : offsets[row + 1]; position < end; position += Long.BYTES) {
        store(data, position, words[cursor++]);
      }
      cursors[row] = cursor;
    }
    return new BytesColumn(data, offsets, nulls);
  }

  /** Keeps at least one byte. */
  private static long lowBytes(long word, int count) {
    return word & (-1L >>> (Long.SIZE - Byte.SIZE * Math.min(count, Long.BYTES)));
  }

  private static long load(byte[] data, int position) {
    return position <= data.length - Long.BYTES
        ? (long) WORD.get(data, position)
        : loadTail(data, position);
  }

  private static long loadTail(byte[] data, int position) {
    long word = 0;
    for (int index = data.length - 1; index >= position; index--) {
      word = word << Byte.SIZE | (data[index] & 0xFF);
    }
    return word;
  }

  /** The padding runs over into the next string, which is written later. */
  private static void store(byte[] data, int position, long word) {
    if (position <= data.length - Long.BYTES) {
      WORD.set(data, position, word);
    } else {
      for (int index = position; index < data.length; index++) {
        data[index] = (byte) (word >>> (Byte.SIZE * (index - position)));
      }
    }
  }
}
