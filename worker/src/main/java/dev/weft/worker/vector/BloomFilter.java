package dev.weft.worker.vector;

import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.distribution.BucketFunction;
import java.util.List;

/**
 * A register-blocked Bloom filter of {@link BucketFunction}'s hashes: a key sets four bits of one
 * word, so a test takes one load.
 *
 * @param words a power of two of them. The hash's lowest bits choose one, since a shuffle has used
 *     the highest
 */
public record BloomFilter(long[] words) {
  /** At 8 bits for each key or more, about 3% of other keys pass, or fewer. */
  private static final int KEYS_PER_WORD = 8;

  /** Keys are hashed this many at a time, so that the hashes stay in the cache. */
  private static final int BATCH_ROWS = 16_384;

  /** The size of a filter for so many keys. */
  public static long wordsFor(long keys) {
    return Long.highestOneBit(2 * Math.max(1, Math.ceilDiv(keys, KEYS_PER_WORD)) - 1);
  }

  public void add(Type type, Column keys) {
    int mask = words.length - 1;
    for (int from = 0; from < keys.size(); from += BATCH_ROWS) {
      for (long hash : hashes(type, keys.slice(from, Math.min(BATCH_ROWS, keys.size() - from)))) {
        words[(int) hash & mask] |= bits(hash);
      }
    }
  }

  /** Adds the keys of a filter that is no larger. */
  public void addAll(BloomFilter other) {
    for (int word = 0; word < words.length; word++) {
      words[word] |= other.words[word & (other.words.length - 1)];
    }
  }

  /** Writes the positions of the keys that may have been added, and returns their count. */
  public int select(Type type, Column keys, int[] positions) {
    long[] hashes = hashes(type, keys);
    int mask = words.length - 1;
    // Loads in a pass of their own overlap their cache misses.
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = bits(hashes[row]) & ~words[(int) hashes[row] & mask];
    }
    int count = 0;
    for (int row = 0; row < hashes.length; row++) {
      long missing = hashes[row];
      positions[count] = row;
      count += (int) (~(missing | -missing) >>> 63);
    }
    return count;
  }

  private static long[] hashes(Type type, Column keys) {
    return BucketFunction.hash(List.of(type), List.of(keys), keys.size());
  }

  /** A shift takes only the low six bits of its distance. */
  private static long bits(long hash) {
    long mixed = hash * 0x9E3779B97F4A7C15L;
    return (1L << (mixed >>> 58))
        | (1L << (mixed >>> 52))
        | (1L << (mixed >>> 46))
        | (1L << (mixed >>> 40));
  }
}
