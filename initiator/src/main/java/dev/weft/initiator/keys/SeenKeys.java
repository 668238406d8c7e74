package dev.weft.initiator.keys;

import com.google.common.math.IntMath;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Columns;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Tells which of a statement's keys could repeat an earlier one, so that a large load has to look
 * up few. The keys that the statement has written are kept as hashes. Of all others it knows only a
 * ceiling on their first column.
 */
final class SeenKeys {
  private static final int MOST_CELLS =
      (int)
          Math.min(1 << 26, Long.highestOneBit(Runtime.getRuntime().maxMemory() / 16 / Long.BYTES));

  private static final int BATCH = 256;

  private final KeyColumns key;
  private final boolean isOrdered;
  private final StoredRows stored;

  /** Open addressing, with 0 for an empty cell. */
  private long[] cells = new long[16];

  private int size;

  /** Keeps the compiler from dropping the loads that fill the cache. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  /** The first columns of the statement's first keys, for as long as those ascend. */
  private long runStart = Long.MAX_VALUE;

  private long runEnd = Long.MIN_VALUE;

  /** Whether the ceiling covers the rows that the table had. */
  private boolean measured;

  private long ceiling = Long.MIN_VALUE;

  /** The largest first column among the hashed keys. */
  private long highest = Long.MIN_VALUE;

  SeenKeys(KeyColumns key, StoredRows stored) {
    this.key = key;
    isOrdered =
        key.parts().getFirst().column().type().bare() instanceof Type.Int(int bits, _)
            && bits <= Long.SIZE;
    this.stored = stored;
  }

  /**
   * Adds the keys of some rows, and gives those rows whose keys the statement may have had already.
   */
  BitSet add(NativeBlock keys, BitSet rows) {
    long[] firsts = firsts(keys);
    BitSet repeated = new BitSet();
    if (size == 0 && extendsRun(firsts, rows)) {
      return repeated;
    }
    reserve(rows.cardinality());
    long[] hashes = KeyColumns.hashes(keys);
    for (int from = 0; from < hashes.length; from += BATCH) {
      int to = Math.min(hashes.length, from + BATCH);
      // These loads do not depend on each other, so their cache misses overlap.
      for (int row = from; row < to; row++) {
        touched += cells[cellOf(hashes[row])];
      }
      for (int row = from; row < to; row++) {
        if (rows.get(row)) {
          highest = Math.max(highest, firsts[row]);
          if (!add(hashes[row] == 0 ? 1 : hashes[row])
              || (firsts[row] >= runStart && firsts[row] <= runEnd)) {
            repeated.set(row);
          }
        }
      }
    }
    return repeated;
  }

  /** Keys that come in ascending order need no hashes, since none can repeat another. */
  private boolean extendsRun(long[] firsts, BitSet rows) {
    long end = runEnd;
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      if (firsts[row] <= end || !isOrdered) {
        return false;
      }
      end = firsts[row];
    }
    runStart = rows.isEmpty() ? runStart : Math.min(runStart, firsts[rows.nextSetBit(0)]);
    runEnd = end;
    return true;
  }

  /**
   * Those of some rows whose keys the table may have, though no hash was kept of them.
   *
   * @param measure whether it pays to ask the table for its ceiling
   */
  BitSet unknown(NativeBlock keys, BitSet rows, boolean measure) {
    if (!measured && measure && !rows.isEmpty()) {
      ceiling =
          Math.max(
              ceiling,
              stored
                  .largest(
                      isOrdered ? SqlText.identifier(key.parts().getFirst().column().name()) : "0")
                  .orElse(Long.MIN_VALUE));
      measured = true;
    }
    long[] firsts = firsts(keys);
    BitSet unknown = new BitSet();
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      if (!measured || firsts[row] <= ceiling) {
        unknown.set(row);
      }
    }
    return unknown;
  }

  /** For when keys were written that it has not seen. */
  void doubtAll() {
    ceiling = Long.MAX_VALUE;
    measured = true;
  }

  private long[] firsts(NativeBlock keys) {
    return isOrdered
        ? Columns.widen(keys.fields().getFirst().type(), keys.block().column(0))
        : new long[keys.block().rows()];
  }

  /** Once the hashes would take too much memory, the ceiling stands in for them. */
  private void reserve(int more) {
    if (size > 0 && cellsFor(size + more) > Math.max(MOST_CELLS, cells.length)) {
      ceiling = Math.max(ceiling, highest);
      Arrays.fill(cells, 0);
      size = 0;
    }
    if (cellsFor(size + more) > cells.length) {
      long[] old = cells;
      cells = new long[cellsFor(size + more)];
      size = 0;
      for (long hash : old) {
        if (hash != 0) {
          var _ = add(hash);
        }
      }
    }
  }

  private static int cellsFor(int hashes) {
    return IntMath.ceilingPowerOfTwo(hashes + hashes / 2 + 1);
  }

  /** The upper bits choose the cell, so that growing reads and writes in order. */
  private int cellOf(long hash) {
    return (int) (hash >>> Long.numberOfLeadingZeros(cells.length - 1));
  }

  private boolean add(long hash) {
    int mask = cells.length - 1;
    for (int cell = cellOf(hash); ; cell = (cell + 1) & mask) {
      if (cells[cell] == hash) {
        return false;
      }
      if (cells[cell] == 0) {
        cells[cell] = hash;
        size++;
        return true;
      }
    }
  }
}
