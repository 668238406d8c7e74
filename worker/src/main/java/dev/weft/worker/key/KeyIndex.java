package dev.weft.worker.key;

import dev.weft.block.Block;

/** Finds the numbers of keys. Once nothing is inserted any more, it is safe for many threads. */
public interface KeyIndex {
  int ABSENT = -1;

  /** The keys are numbered from 0 up to this. */
  int size();

  /** Each row's number, or {@link #ABSENT}. */
  int[] find(Block keys);
}
