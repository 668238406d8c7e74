package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import org.jspecify.annotations.Nullable;

/** One aggregate's state for all groups, which are numbered from 0. */
interface Accumulator {
  /** Grows the state to hold {@code groups} groups. */
  void ensure(int groups);

  /** Accumulates each row into its group. No argument is NULL. */
  void add(int[] groups, Block arguments);

  Column result(int from, int count);

  /** A null mask for the groups that have not been seen. */
  static byte @Nullable [] unseen(byte[] seen, int from, int count) {
    byte[] nulls = new byte[count];
    int any = 0;
    for (int group = 0; group < count; group++) {
      nulls[group] = (byte) (seen[from + group] ^ 1);
      any |= nulls[group];
    }
    return any == 0 ? null : nulls;
  }
}
