package dev.weft.block.column;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.List;

/** The boundaries of values of varying length: one more offset than rows, the first being 0. */
final class Offsets {
  private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

  private Offsets() {}

  static int[] take(int[] offsets, int[] positions, int count) {
    int[] taken = new int[count + 1];
    long total = 0;
    for (int row = 0; row < count; row++) {
      total += offsets[positions[row] + 1] - offsets[positions[row]];
      taken[row + 1] = (int) total;
    }
    checkedSize(total);
    return taken;
  }

  static int[] slice(int[] offsets, int from, int count) {
    int[] part = new int[count + 1];
    for (int row = 1; row <= count; row++) {
      part[row] = offsets[from + row] - offsets[from];
    }
    return part;
  }

  static int[] concatenate(List<int[]> parts, int rows) {
    checkedSize(parts.stream().mapToLong(part -> part[part.length - 1]).sum());
    int[] whole = new int[rows + 1];
    int done = 0;
    for (int[] part : parts) {
      int base = whole[done];
      for (int row = 1; row < part.length; row++) {
        whole[done + row] = base + part[row];
      }
      done += part.length - 1;
    }
    return whole;
  }

  static int checkedSize(long size) {
    if (size > LARGEST_ARRAY) {
      throw new WeftException(
          ErrorCode.MEMORY_LIMIT_EXCEEDED,
          "One column of a block would hold more than 2^31 values or bytes");
    }
    return (int) size;
  }
}
