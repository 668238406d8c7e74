package dev.weft.worker.vector;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.Arrays;

/** Builds a column of strings, row by row. */
public final class BytesBuilder {
  /** Far above any sensible block, and far enough below the heap's size to keep the node alive. */
  private static final int MOST_BYTES = 1 << 29;

  private final int[] offsets;
  private byte[] data;
  private int size;
  private int row;

  public BytesBuilder(int rows) {
    offsets = new int[rows + 1];
    data = new byte[Long.BYTES * rows];
  }

  public void append(byte[] bytes, int from, int to) {
    makeRoom(to - from);
    System.arraycopy(bytes, from, data, size, to - from);
    size += to - from;
  }

  public void append(BytesColumn column, int index) {
    append(column.data(), column.offsets()[index], column.offsets()[index + 1]);
  }

  /** Appends the low bytes of a word. */
  public void appendWord(long word, int width) {
    makeRoom(width);
    for (int index = 0; index < width; index++) {
      data[size++] = (byte) (word >>> (Byte.SIZE * index));
    }
  }

  public void endRow() {
    offsets[++row] = size;
  }

  public BytesColumn build() {
    return new BytesColumn(Arrays.copyOf(data, size), offsets, null);
  }

  private void makeRoom(int bytes) {
    if (bytes > data.length - size) {
      if (bytes > MOST_BYTES - size) {
        throw new WeftException(
            ErrorCode.MEMORY_LIMIT_EXCEEDED,
            "The strings of one block would exceed 512 MiB; lower mpp_block_rows");
      }
      data = Arrays.copyOf(data, Math.clamp(2L * data.length, size + bytes, MOST_BYTES));
    }
  }
}
