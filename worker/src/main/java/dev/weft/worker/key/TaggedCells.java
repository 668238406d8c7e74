package dev.weft.worker.key;

import dev.weft.worker.memory.Reservation;

/**
 * The cells of an open-addressing hash table that keeps its keys elsewhere, probed linearly and at
 * most half full. A cell is {@code [32 high bits of the hash | number + 1]}: most mismatches end
 * without reading a key, and growing reads none.
 */
abstract class TaggedCells {
  final Reservation memory;
  long[] slots;
  private int size;

  TaggedCells(Reservation memory) {
    this.memory = memory;
    slots = memory.longs(16);
  }

  public final int size() {
    return size;
  }

  final int firstSlot(long hash) {
    return (int) (hash >>> Long.numberOfLeadingZeros(slots.length - 1));
  }

  final int nextSlot(int slot) {
    return (slot + 1) & (slots.length - 1);
  }

  static boolean tagMatches(long entry, long hash) {
    return (entry ^ hash) >>> Integer.SIZE == 0;
  }

  /** Fills an empty cell, and returns the new key's number. */
  final int occupy(int slot, long hash) {
    slots[slot] = (hash & 0xFFFF_FFFF_0000_0000L) | ++size;
    if (size > slots.length / 2) {
      long[] old = slots;
      slots = memory.longs(2L * old.length);
      for (long entry : old) {
        if (entry != 0) {
          int target = firstSlot(entry);
          while (slots[target] != 0) {
            target = nextSlot(target);
          }
          slots[target] = entry;
        }
      }
      memory.shrink((long) Long.BYTES * old.length);
    }
    return size - 1;
  }
}
