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

  private final KeyColumns key;
  private final StoredRows stored;

  /** Open addressing, with 0 for an empty cell. */
  private long[] cells = new long[16];

  private int size;

  /** Whether the ceiling covers the rows that the table had. */
  private boolean measured;

  private long ceiling = Long.MIN_VALUE;

  /** The largest first column among the hashed keys. */
  private long highest = Long.MIN_VALUE;

  SeenKeys(KeyColumns key, StoredRows stored) {
    this.key = key;
    this.stored = stored;
  }

  /** Adds the keys of some rows, and gives those rows whose hashes it had already. */
  BitSet add(NativeBlock keys, BitSet rows) {
    reserve(rows.cardinality());
    long[] hashes = KeyColumns.hashes(keys);
    long[] firsts = firsts(keys);
    BitSet repeated = new BitSet();
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      highest = Math.max(highest, firsts[row]);
      if (!add(hashes[row] == 0 ? 1 : hashes[row])) {
        repeated.set(row);
      }
    }
    return repeated;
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
                      isOrdered()
                          ? SqlText.identifier(key.parts().getFirst().column().name())
                          : "0")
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

  private boolean isOrdered() {
    return key.parts().getFirst().column().type().bare() instanceof Type.Int(int bits, _)
        && bits <= Long.SIZE;
  }

  private long[] firsts(NativeBlock keys) {
    return isOrdered()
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
  private boolean add(long hash) {
    int mask = cells.length - 1;
    for (int cell = (int) (hash >>> Long.numberOfLeadingZeros(mask)); ; cell = (cell + 1) & mask) {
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
