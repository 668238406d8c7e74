package dev.weft.worker.sort;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import dev.weft.worker.vector.OrderedLongs;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A column's values as normalized keys: sequences of longs, the most significant first, whose
 * signed order is the values' ascending order.
 */
sealed interface Digits {
  /** The digits of a column without a dictionary; or null if its values can only be compared. */
  static @Nullable Digits of(Type type, Column column) {
    if (OrderedLongs.supports(type)) {
      return new Narrow(OrderedLongs.encode(type, column));
    }
    return switch (column) {
      case BytesColumn bytes -> new Text(bytes.data(), bytes.offsets());
      case WideColumn wide when !(type.bare() instanceof Type.Ipv6) ->
          new Wide(wide.words(), wide.wordsPerValue(), type.unsigned());
      default -> null;
    };
  }

  /**
   * How many digits there are. Values that tie in all, and have not {@linkplain #endsAt ended},
   * must be compared.
   */
  int count();

  /** Whether values that agree up to this digit are equal. */
  boolean endsAt(int index, long digit);

  /** Reads one digit of the rows in a range of positions, and XORs it with {@code flip}. */
  void read(int index, int[] rows, int from, int to, long flip, long[] digits);

  record Narrow(long[] values) implements Digits {
    @Override
    public int count() {
      return 1;
    }

    @Override
    public boolean endsAt(int index, long digit) {
      return true;
    }

    @Override
    public void read(int index, int[] rows, int from, int to, long flip, long[] digits) {
      for (int position = from; position < to; position++) {
        digits[position] = values[rows[position]] ^ flip;
      }
    }
  }

  record Wide(long[] words, int count, boolean unsigned) implements Digits {
    private long digit(int row, int index) {
      return words[(row + 1) * count - 1 - index] ^ (index == 0 && !unsigned ? 0 : Long.MIN_VALUE);
    }

    @Override
    public boolean endsAt(int index, long digit) {
      return index == count - 1;
    }

    @Override
    public void read(int index, int[] rows, int from, int to, long flip, long[] digits) {
      for (int position = from; position < to; position++) {
        digits[position] = digit(rows[position], index) ^ flip;
      }
    }
  }

  /**
   * A digit is {@code [7 bytes, padded with zeros | the bytes left, up to 8]}, so that a string
   * sorts before those that it begins.
   */
  record Text(byte[] data, int[] offsets) implements Digits {
    private static final VarHandle WORD =
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int BYTES = 7;

    /**
     * Each digit is a level of recursion, and beyond these a comparison is the faster way through a
     * common prefix.
     */
    private static final int MOST_DIGITS = 16;

    @Override
    public int count() {
      return MOST_DIGITS;
    }

    private long digit(int row, int index) {
      int start = offsets[row] + BYTES * index;
      int left = offsets[row + 1] - start;
      long word = start <= data.length - Long.BYTES ? (long) WORD.get(data, start) : tail(start);
      return ((word & ~(-1L >>> (Byte.SIZE * Math.min(left, BYTES)))) | Math.min(left, Long.BYTES))
          ^ Long.MIN_VALUE;
    }

    @Override
    public boolean endsAt(int index, long digit) {
      return (digit & 0xFF) <= BYTES;
    }

    @Override
    public void read(int index, int[] rows, int from, int to, long flip, long[] digits) {
      for (int position = from; position < to; position++) {
        digits[position] = digit(rows[position], index) ^ flip;
      }
    }

    private long tail(int start) {
      long word = 0;
      for (int position = start; position < data.length; position++) {
        word |= (data[position] & 0xFFL) << (Byte.SIZE * (BYTES - position + start));
      }
      return word;
    }
  }
}
