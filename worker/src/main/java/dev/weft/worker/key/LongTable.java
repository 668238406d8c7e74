package dev.weft.worker.key;

import dev.weft.worker.memory.Reservation;

/**
 * An open-addressing hash table for keys of one long, probed linearly and at most half full. A cell
 * is {@code [key][number + 1]}, so that a lookup touches one cache line.
 */
final class LongTable implements PackedTable {
  private final Reservation memory;
  private long[] slots;
  private int size;

  LongTable(Reservation memory) {
    this.memory = memory;
    slots = memory.longs(32);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int[] insert(long[] keys) {
    int[] numbers = new int[keys.length];
    for (int row = 0; row < keys.length; row++) {
      int slot = slotOf(slots, keys[row]);
      int number = (int) slots[slot + 1];
      if (number == 0) {
        number = ++size;
        slots[slot] = keys[row];
        slots[slot + 1] = number;
        if (size > slots.length / 4) {
          grow();
        }
      }
      numbers[row] = number - 1;
    }
    return numbers;
  }

  @Override
  public int[] find(long[] keys) {
    long[] table = slots;
    int[] numbers = new int[keys.length];
    for (int row = 0; row < keys.length; row++) {
      numbers[row] = (int) table[slotOf(table, keys[row]) + 1] - 1;
    }
    return numbers;
  }

  /** The key's cell, or the empty one where it belongs. */
  private static int slotOf(long[] table, long key) {
    int mask = table.length - 1;
    int slot = (int) (Hashing.mix(0, key) >>> Long.numberOfLeadingZeros(mask)) & ~1;
    while (table[slot] != key && table[slot + 1] != 0) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  private void grow() {
    long[] old = slots;
    slots = memory.longs(2L * old.length);
    for (int from = 0; from < old.length; from += 2) {
      if (old[from + 1] != 0) {
        int slot = slotOf(slots, old[from]);
        slots[slot] = old[from];
        slots[slot + 1] = old[from + 1];
      }
    }
    memory.shrink((long) Long.BYTES * old.length);
  }
}
