package dev.weft.worker.join;

import dev.weft.worker.memory.Reservation;

/**
 * The build rows of each key, as one int, its <i>entry</i>.
 *
 * <pre>
 * 0                 no row
 * row + 1           the key's only row
 * ~position         its rows lie in rows() from that position on, and the last has its sign bit set
 * </pre>
 *
 * So a unique key leads to its row without another cache miss. Threads may group different
 * partitions at once.
 */
final class KeyRuns {
  static final int ABSENT = 0;

  private final int buildRows;
  private final Reservation memory;
  private volatile int[] rows = {};

  KeyRuns(int buildRows, Reservation memory) {
    this.buildRows = buildRows;
    this.memory = memory;
  }

  /** It is empty if no key repeats. */
  int[] rows() {
    return rows;
  }

  int firstRow(int entry) {
    return entry > 0 ? entry - 1 : rows[~entry];
  }

  /**
   * Groups a partition's rows by key, and returns the entry for each key's number.
   *
   * @param keyOfRow for each of its rows, a number below {@code numbers} that only rows of the same
   *     key share
   * @param distinct how many of the numbers occur
   */
  int[] entries(KeyPartition partition, int[] keyOfRow, int numbers, int distinct) {
    int[] members = partition.rows();
    int[] entries = new int[numbers];
    if (distinct == members.length) {
      for (int index = 0; index < members.length; index++) {
        entries[keyOfRow[index]] = members[index] + 1;
      }
      return entries;
    }
    int[] runs = allocated();
    int[] ends = new int[numbers];
    for (int key : keyOfRow) {
      ends[key]++;
    }
    for (int key = 0, position = partition.offset(); key < numbers; key++) {
      if (ends[key] > 1) {
        entries[key] = ~position;
        position += ends[key];
        ends[key] = position;
        runs[position - 1] = Integer.MIN_VALUE;
      }
    }
    for (int index = members.length - 1; index >= 0; index--) {
      int key = keyOfRow[index];
      if (entries[key] < 0) {
        runs[--ends[key]] |= members[index];
      } else {
        entries[key] = members[index] + 1;
      }
    }
    return entries;
  }

  private synchronized int[] allocated() {
    if (rows.length == 0) {
      rows = memory.ints(buildRows);
    }
    return rows;
  }
}
