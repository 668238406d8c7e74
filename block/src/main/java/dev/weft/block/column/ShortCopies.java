package dev.weft.block.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Copies strings to a growing run of bytes. Most are so short that a bulk copy's set-up would take
 * longer than the copy.
 */
public final class ShortCopies {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** How many bytes after a string's start a copy may overwrite, however short the string is. */
  public static final int STRIDE = 2 * Long.BYTES;

  private ShortCopies() {}

  /**
   * Like {@link System#arraycopy}, but it may overwrite the target up to {@link #STRIDE} bytes from
   * {@code to}.
   */
  public static void append(byte[] source, int from, byte[] target, int to, int length) {
    if (length <= STRIDE && from <= source.length - STRIDE && to <= target.length - STRIDE) {
      WORDS.set(target, to, (long) WORDS.get(source, from));
      WORDS.set(target, to + Long.BYTES, (long) WORDS.get(source, from + Long.BYTES));
    } else {
      System.arraycopy(source, from, target, to, length);
    }
  }
}
