package dev.weft.worker.key;

/**
 * The first word of an encoded key: {@code [36 bits of its hash | 28 bits of its length]}. The
 * length is in words and includes the header, so no header is 0. The hash travels with the key, and
 * is computed once.
 */
public final class KeyHeader {
  private static final int LENGTH_BITS = 28;
  static final int MOST_WORDS = (1 << LENGTH_BITS) - 1;

  private KeyHeader() {}

  static long of(long hash, int words) {
    return (hash & ~(long) MOST_WORDS) | words;
  }

  public static int words(long header) {
    return (int) header & MOST_WORDS;
  }

  /**
   * The low bits of the hash, which choose a table's cell. The high bits of the header are left to
   * choose a partition.
   */
  public static int hash(long header) {
    return (int) (header >>> LENGTH_BITS);
  }
}
