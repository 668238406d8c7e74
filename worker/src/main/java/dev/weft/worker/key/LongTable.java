package dev.weft.worker.key;

import dev.weft.worker.memory.Reservation;

/**
 * An open-addressing hash table for keys of one long, probed linearly and at most half full. A cell
 * is {@code [key][number + 1]}, so that a lookup touches one cache line.
 */
final class LongTable implements PackedTable {
  private final Reservation memory;
  private long[] cells;
  private int size;

  LongTable(Reservation memory) {
    this.memory = memory;
    cells = memory.longs(32);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int[] insert(long[] keys) {
    int[] numbers = new int[keys.length];
    for (int row = 0; row < keys.length; row++) {
      int cell = cellOf(cells, keys[row]);
      int number = (int) cells[cell + 1];
      if (number == 0) {
        number = ++size;
        cells[cell] = keys[row];
        cells[cell + 1] = number;
        if (size > cells.length / 4) {
          grow();
        }
      }
      numbers[row] = number - 1;
    }
    return numbers;
  }

  @Override
  public int[] find(long[] keys) {
    long[] table = cells;
    int[] numbers = new int[keys.length];
    for (int row = 0; row < keys.length; row++) {
      numbers[row] = (int) table[cellOf(table, keys[row]) + 1] - 1;
    }
    return numbers;
  }

  /** The key's cell, or the empty one where it belongs. */
  private static int cellOf(long[] table, long key) {
    int mask = table.length - 1;
    int cell = (int) (Hashing.mix(0, key) >>> Long.numberOfLeadingZeros(mask)) & ~1;
    while (table[cell] != key && table[cell + 1] != 0) {
      cell = (cell + 2) & mask;
    }
    return cell;
  }

  private void grow() {
    long[] old = cells;
    cells = memory.longs(2L * old.length);
    for (int from = 0; from < old.length; from += 2) {
      if (old[from + 1] != 0) {
        int cell = cellOf(cells, old[from]);
        cells[cell] = old[from];
        cells[cell + 1] = old[from + 1];
      }
    }
    memory.shrink((long) Long.BYTES * old.length);
  }
}
