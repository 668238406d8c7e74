package dev.weft.worker.key;

import dev.weft.block.Block;

/**
 * Maps keys to their numbers, which are dense ids. Once nothing is inserted any more, it is safe
 * for many threads.
 */
public interface KeyIndex {
  int ABSENT = -1;

  /** The number of distinct keys, which are numbered from 0. */
  int size();

  /** Each row's number, or {@link #ABSENT}. */
  int[] find(Block keys);
}
