package dev.weft.block.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing array of bytes that text is appended to, meant to be cleared and used again. */
public final class TextBuffer {
  private byte[] bytes = new byte[64];
  private int length;

  /** The backing array, whose first {@link #length()} bytes are valid. Appending may replace it. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public void clear() {
    length = 0;
  }

  public void append(byte[] source, int from, int count) {
    reserve(count);
    System.arraycopy(source, from, bytes, length, count);
    length += count;
  }

  public void appendByte(int value) {
    reserve(1);
    bytes[length++] = (byte) value;
  }

  public void appendAscii(String text) {
    for (int index = 0; index < text.length(); index++) {
      appendByte(text.charAt(index));
    }
  }

  /** Appends an unsigned number, left-padded with zeros to {@code width} digits. */
  void appendDigits(long number, int width) {
    if (number < 0) {
      appendDigits(Long.divideUnsigned(number, 10), width - 1);
      appendDigits(Long.remainderUnsigned(number, 10), 1);
      return;
    }
    int count = 1;
    for (long rest = number; rest >= 10; rest /= 10) {
      count++;
    }
    count = Math.max(count, width);
    reserve(count);
    long rest = number;
    for (int index = length + count - 1; index >= length; index--) {
      bytes[index] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    length += count;
  }

  /** Puts a decimal point before the last {@code digits} bytes. */
  void insertPoint(int digits) {
    reserve(1);
    System.arraycopy(bytes, length - digits, bytes, length - digits + 1, digits);
    bytes[length - digits] = '.';
    length++;
  }

  private void reserve(int more) {
    if (more > bytes.length - length) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(length, more), bytes.length * 2));
    }
  }

  @Override
  public String toString() {
    return new String(bytes, 0, length, UTF_8);
  }
}
