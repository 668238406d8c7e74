package dev.weft.block.collation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The bytes of a column's keys, as they are made. */
final class KeyBuffer {
  private static final int MOST_BYTES = 1 << 30;
  private static final int WIDEST = 4;
  private static final int LONGEST_STRETCH = 256;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] data;
  private int size;

  KeyBuffer(int expected) {
    data = new byte[expected + WIDEST];
  }

  /** How many bytes of UTF-8 a code point takes. */
  static int width(int codePoint) {
    return codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : WIDEST;
  }

  /** The UTF-8 of a code point of up to three bytes, with their number in the highest byte. */
  static int packed(int codePoint) {
    return (int) WORD.get(Arrays.copyOf(Character.toString(codePoint).getBytes(UTF_8), WIDEST), 0)
        | width(codePoint) << 24;
  }

  /**
   * Appends what a table has for each byte, up to the first for which it has 0, and returns where
   * that is.
   */
  int appendPacked(int[] table, byte[] text, int from, int to) {
    int last = Math.min(to, from + LONGEST_STRETCH);
    makeRoom(WIDEST * (last - from));
    byte[] target = data;
    int end = size;
    int at = from;
    for (int word; at < last && (word = table[text[at] & 0xFF]) != 0; at++) {
      WORD.set(target, end, word);
      end += word >>> 24;
    }
    size = end;
    return at;
  }

  int size() {
    return size;
  }

  void append(int codePoint) {
    makeRoom(WIDEST);
    if (codePoint < 0x80) {
      data[size++] = (byte) codePoint;
      return;
    }
    int rest = width(codePoint) - 1;
    data[size++] = (byte) ((0xFF80 >> rest) | (codePoint >> (6 * rest)));
    while (rest-- > 0) {
      data[size++] = (byte) (0x80 | ((codePoint >> (6 * rest)) & 0x3F));
    }
  }

  void append(byte[] bytes, int from, int to) {
    makeRoom(to - from);
    System.arraycopy(bytes, from, data, size, to - from);
    size += to - from;
  }

  /**
   * Has the key that began at {@code start} end in exactly one space. So it sorts after a key that
   * goes on with a tab, and before one that goes on with a letter.
   */
  void pad(int start, byte[] space) {
    while (size - space.length >= start
        && data[size - 1] == space[space.length - 1]
        && Arrays.equals(data, size - space.length, size, space, 0, space.length)) {
      size -= space.length;
    }
    append(space, 0, space.length);
  }

  byte[] bytes() {
    return Arrays.copyOf(data, size);
  }

  private void makeRoom(int bytes) {
    if (bytes > data.length - size) {
      if (bytes > MOST_BYTES - size) {
        throw new WeftException(
            ErrorCode.MEMORY_LIMIT_EXCEEDED,
            "The collation keys of one block would exceed 1 GiB; lower mpp_block_rows");
      }
      data = Arrays.copyOf(data, Math.clamp(2L * data.length, size + bytes, MOST_BYTES));
    }
  }
}
