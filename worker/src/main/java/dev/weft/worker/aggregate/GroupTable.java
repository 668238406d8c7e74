package dev.weft.worker.aggregate;

import dev.weft.worker.key.KeyHeader;
import dev.weft.worker.memory.Reservation;
import java.util.Arrays;

/**
 * A hash table of records, which lie end to end in one array. A record's address is that of its
 * key's header. Strings are part of the key, so finding a group also brings its states into the
 * cache.
 *
 * <pre>
 * record = [states] ... [{@link KeyHeader}] [key] ...
 * cell   = a record's address, or 0
 * </pre>
 *
 * Cells are probed linearly. The word at address 0 matches no header, so that a probe can treat an
 * empty cell as a mismatch, without a branch.
 */
final class GroupTable {
  /** A cell has no tag, so a collision reads a record. Cells are small, and can be many instead. */
  private static final int CELLS_PER_GROUP = 3;

  /** A small table has more still, since a collision costs it as much as the rest of a lookup. */
  private static final int SPARSE_CELLS_PER_GROUP = 16;

  private static final int MOST_SPARSE_CELLS = 1 << 16;

  private final int stateWords;
  private final boolean oneWordKeys;
  private final Reservation memory;
  private long[] records = {};
  private int[] cells = {};
  private int[] addresses = {};
  private int[] misses = {};

  private int end = 1;
  private int size;
  private boolean indexed;

  GroupTable(int stateWords, boolean oneWordKeys, Reservation memory) {
    this.stateWords = stateWords;
    this.oneWordKeys = oneWordKeys;
    this.memory = memory;
  }

  int size() {
    return size;
  }

  /** The array that addresses refer to, until the table next grows. */
  long[] records() {
    return records;
  }

  /** The words of a group's record. */
  int length(int group) {
    return (group + 1 < size ? addresses[group + 1] : end + stateWords) - addresses[group];
  }

  /** The records' addresses, which ascend. */
  int[] addresses() {
    return addresses;
  }

  long recordBytes() {
    return (long) Long.BYTES * end;
  }

  /** What the records and their cells need. The arrays may be twice as large. */
  long bytes() {
    return recordBytes() + (long) Integer.BYTES * (CELLS_PER_GROUP + 1) * size;
  }

  /**
   * Finds the record of each key, or adds one with empty states. The batch is probed in passes of
   * independent loads, so that its cache misses overlap.
   *
   * @param found takes the addresses, from index {@code from} on
   */
  void find(long[] keys, int[] starts, int count, int[] found, int from) {
    if (cells.length == 0) {
      cells = memory.ints(1);
      records = memory.ensure(records, 2);
    }
    indexed = true;
    misses = memory.ensure(misses, count);
    readCells(keys, starts, count, found, from);
    if (oneWordKeys) {
      matchOneWord(keys, starts, count, found, from);
    } else {
      match(keys, starts, count, found, from);
    }
    int missed = listMisses(count);
    if (missed > 0) {
      insert(keys, starts, missed, found, from);
    }
  }

  /**
   * Adds a record for each key, without looking for one. Nothing can then be found until the table
   * is cleared.
   */
  void append(long[] keys, int[] starts, int count, int[] found, int from) {
    int last = starts[count - 1];
    makeRoom(count, (long) last + KeyHeader.words(keys[last]) - starts[0]);
    for (int index = 0; index < count; index++) {
      found[from + index] = add(keys, starts[index]);
    }
  }

  /** Empties the table, and keeps its arrays. */
  void clear() {
    if (size > 0) {
      Arrays.fill(records, 0, end, 0);
    }
    if (indexed) {
      Arrays.fill(cells, 0);
    }
    indexed = false;
    end = 1;
    size = 0;
  }

  /** Empties the table, and frees its arrays. */
  void release() {
    memory.shrink(
        (long) Long.BYTES * records.length
            + Integer.BYTES * ((long) cells.length + addresses.length));
    records = new long[0];
    cells = new int[0];
    addresses = new int[0];
    size = 0;
    clear();
  }

  private void readCells(long[] keys, int[] starts, int count, int[] found, int from) {
    int[] table = cells;
    int mask = table.length - 1;
    for (int index = 0; index < count; index++) {
      found[from + index] = table[KeyHeader.hash(keys[starts[index]]) & mask];
    }
  }

  /** Flags with 1 the keys whose first cell holds another key or none. */
  private void matchOneWord(long[] keys, int[] starts, int count, int[] found, int from) {
    long[] held = records;
    int[] flags = misses;
    for (int index = 0; index < count; index++) {
      int address = found[from + index];
      int start = starts[index];
      flags[index] = nonZero((held[address] ^ keys[start]) | (held[address + 1] ^ keys[start + 1]));
    }
  }

  private void match(long[] keys, int[] starts, int count, int[] found, int from) {
    long[] held = records;
    int[] flags = misses;
    for (int index = 0; index < count; index++) {
      flags[index] = nonZero(held[found[from + index]] ^ keys[starts[index]]);
    }
    for (int index = 0; index < count; index++) {
      if (flags[index] == 0 && !sameKey(held, found[from + index], keys, starts[index])) {
        flags[index] = 1;
      }
    }
  }

  /**
   * Replaces the flags with a list of the flagged keys, and returns their number. In the matching
   * loop, stores whose addresses depend on cache misses would hold up later loads.
   */
  private int listMisses(int count) {
    int[] list = misses;
    int missed = 0;
    for (int index = 0; index < count; index++) {
      int flag = list[index];
      list[missed] = index;
      missed += flag;
    }
    return missed;
  }

  private void insert(long[] keys, int[] starts, int missed, int[] found, int from) {
    long keyWords = 0;
    for (int miss = 0; miss < missed; miss++) {
      keyWords += KeyHeader.words(keys[starts[misses[miss]]]);
    }
    makeRoom(missed, keyWords);
    long groups = (long) size + missed;
    long leastCells =
        Math.max(
            CELLS_PER_GROUP * groups, Math.min(SPARSE_CELLS_PER_GROUP * groups, MOST_SPARSE_CELLS));
    if (leastCells > cells.length) {
      rehash(leastCells);
    }
    long[] held = records;
    int[] table = cells;
    int mask = table.length - 1;
    for (int miss = 0; miss < missed; miss++) {
      int index = misses[miss];
      int start = starts[index];
      long header = keys[start];
      int cell = KeyHeader.hash(header) & mask;
      int address = table[cell];
      while (address != 0 && (held[address] != header || !sameKey(held, address, keys, start))) {
        cell = (cell + 1) & mask;
        address = table[cell];
      }
      if (address == 0) {
        address = add(keys, start);
        table[cell] = address;
      }
      found[from + index] = address;
    }
  }

  private void makeRoom(int count, long keyWords) {
    records = memory.ensure(records, end + keyWords + (long) count * stateWords);
    addresses = memory.ensure(addresses, (long) size + count);
  }

  private int add(long[] keys, int start) {
    int address = end + stateWords;
    int length = KeyHeader.words(keys[start]);
    copy(keys, start, records, address, length);
    end = address + length;
    addresses[size++] = address;
    return address;
  }

  private void rehash(long leastCells) {
    int[] table = memory.ints(Long.highestOneBit(leastCells - 1) << 1);
    memory.shrink((long) Integer.BYTES * cells.length);
    cells = table;
    int mask = table.length - 1;
    for (int group = 0; group < size; group++) {
      int cell = KeyHeader.hash(records[addresses[group]]) & mask;
      while (table[cell] != 0) {
        cell = (cell + 1) & mask;
      }
      table[cell] = addresses[group];
    }
  }

  /** Compares two keys whose headers are equal. */
  private static boolean sameKey(long[] held, int address, long[] keys, int start) {
    int word = KeyHeader.words(keys[start]) - 1;
    while (word > 0 && held[address + word] == keys[start + word]) {
      word--;
    }
    return word == 0;
  }

  /** Copies a few words, for which {@link System#arraycopy} costs more to start than to run. */
  static void copy(long[] source, int from, long[] target, int to, int length) {
    if (length < 2 || length > 4) {
      System.arraycopy(source, from, target, to, length);
      return;
    }
    target[to] = source[from];
    target[to + 1] = source[from + 1];
    target[to + length - 2] = source[from + length - 2];
    target[to + length - 1] = source[from + length - 1];
  }

  private static int nonZero(long word) {
    return (int) ((word | -word) >>> 63);
  }
}
