package dev.weft.worker.key;

/** The hash of the tables in this package. It is unrelated to the one that routes rows to nodes. */
final class Hashing {
  private Hashing() {}

  /** Folds a word into a hash, whose high bits are the good ones. */
  static long mix(long hash, long word) {
    long mixed = (hash ^ word) * 0x9E3779B97F4A7C15L;
    return (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
  }
}
