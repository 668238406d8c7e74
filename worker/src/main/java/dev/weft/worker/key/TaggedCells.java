package dev.weft.worker.key;

import dev.weft.worker.memory.Reservation;

/**
 * The cells of an open-addressing hash table that keeps its keys elsewhere, probed linearly and at
 * most half full. A cell is {@code [32 high bits of the hash | number + 1]}: most mismatches end
 * without reading a key, and growing reads none.
 */
abstract class TaggedCells {
  final Reservation memory;
  long[] cells;
  private int size;

  TaggedCells(Reservation memory) {
    this.memory = memory;
    cells = memory.longs(16);
  }

  public final int size() {
    return size;
  }

  final int firstCell(long hash) {
    return (int) (hash >>> Long.numberOfLeadingZeros(cells.length - 1));
  }

  final int nextCell(int cell) {
    return (cell + 1) & (cells.length - 1);
  }

  static boolean tagMatches(long entry, long hash) {
    return (entry ^ hash) >>> Integer.SIZE == 0;
  }

  /** Fills an empty cell, and returns the new key's number. */
  final int occupy(int cell, long hash) {
    cells[cell] = (hash & 0xFFFF_FFFF_0000_0000L) | ++size;
    if (size > cells.length / 2) {
      long[] old = cells;
      cells = memory.longs(2L * old.length);
      for (long entry : old) {
        if (entry != 0) {
          int target = firstCell(entry);
          while (cells[target] != 0) {
            target = nextCell(target);
          }
          cells[target] = entry;
        }
      }
      memory.shrink((long) Long.BYTES * old.length);
    }
    return size - 1;
  }
}
