package dev.weft.worker.join;

import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Positions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Remembers which probe rows have matched, while a build side is joined piece by piece. Each pass
 * must see the same blocks in the same order.
 */
final class MatchedRows {
  private final Reservation memory;
  private final List<BitSet> matched = new ArrayList<>();
  private int block;
  private boolean last;

  MatchedRows(Reservation memory) {
    this.memory = memory;
  }

  void begin(boolean isLast) {
    block = 0;
    last = isLast;
  }

  /** The flags of the next block, from the passes so far. */
  byte[] recall(int rows) {
    byte[] flags = new byte[rows];
    if (block < matched.size()) {
      matched.get(block).stream().forEach(row -> flags[row] = 1);
    }
    return flags;
  }

  /** Stores that block's flags again, and returns whether this is the last pass. */
  boolean remember(byte[] flags) {
    if (!last) {
      if (block == matched.size()) {
        memory.grow(flags.length / Byte.SIZE);
        matched.add(new BitSet(flags.length));
      }
      for (int row : Positions.where(flags, true)) {
        matched.get(block).set(row);
      }
    }
    block++;
    return last;
  }
}
