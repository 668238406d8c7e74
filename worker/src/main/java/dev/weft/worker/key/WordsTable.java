package dev.weft.worker.key;

import dev.weft.worker.memory.Reservation;

/** A hash table for keys of two or more longs. */
final class WordsTable extends TaggedCells implements PackedTable {
  private final int width;
  private long[] stored = {};

  WordsTable(int width, Reservation memory) {
    super(memory);
    this.width = width;
  }

  @Override
  public int[] insert(long[] keys) {
    return numbers(keys, true);
  }

  @Override
  public int[] find(long[] keys) {
    return numbers(keys, false);
  }

  /** Hashing in a pass of its own keeps the probing loop short, so that cache misses overlap. */
  private int[] numbers(long[] keys, boolean insert) {
    long[] hashes = new long[keys.length / width];
    for (int word = 0; word < width; word++) {
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = Hashing.mix(hashes[row], keys[row * width + word]);
      }
    }
    int[] numbers = new int[hashes.length];
    for (int row = 0; row < hashes.length; row++) {
      numbers[row] = number(keys, row * width, hashes[row], insert);
    }
    return numbers;
  }

  private int number(long[] keys, int start, long hash, boolean insert) {
    int cell = firstCell(hash);
    for (; cells[cell] != 0; cell = nextCell(cell)) {
      int number = (int) cells[cell] - 1;
      if (tagMatches(cells[cell], hash) && equal(keys, start, number * width)) {
        return number;
      }
    }
    if (!insert) {
      return KeyTable.ABSENT;
    }
    stored = memory.ensure(stored, (size() + 1L) * width);
    System.arraycopy(keys, start, stored, size() * width, width);
    return occupy(cell, hash);
  }

  private boolean equal(long[] keys, int start, int storedStart) {
    long difference =
        (keys[start] ^ stored[storedStart]) | (keys[start + 1] ^ stored[storedStart + 1]);
    for (int word = 2; word < width; word++) {
      difference |= keys[start + word] ^ stored[storedStart + word];
    }
    return difference == 0;
  }
}
