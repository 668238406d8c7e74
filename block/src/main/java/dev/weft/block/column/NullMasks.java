package dev.weft.block.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Operations on null masks, where null stands for a mask of zeros. */
public final class NullMasks {
  private NullMasks() {}

  public static byte @Nullable [] take(byte @Nullable [] nulls, int[] positions, int count) {
    if (nulls == null) {
      return null;
    }
    byte[] taken = new byte[count];
    for (int row = 0; row < count; row++) {
      taken[row] = nulls[positions[row]];
    }
    return taken;
  }

  public static byte @Nullable [] slice(byte @Nullable [] nulls, int from, int count) {
    return nulls == null ? null : Arrays.copyOfRange(nulls, from, from + count);
  }

  /** Returns a mask that is NULL wherever either mask is. */
  public static byte @Nullable [] union(byte @Nullable [] left, byte @Nullable [] right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    byte[] either = new byte[left.length];
    for (int row = 0; row < either.length; row++) {
      either[row] = (byte) (left[row] | right[row]);
    }
    return either;
  }

  /** Whether any row is NULL. */
  public static boolean any(byte @Nullable [] nulls) {
    int found = 0;
    for (int row = 0; nulls != null && row < nulls.length; row++) {
      found |= nulls[row];
    }
    return found != 0;
  }

  static long bytes(byte @Nullable [] nulls) {
    return nulls == null ? 0 : nulls.length;
  }
}
