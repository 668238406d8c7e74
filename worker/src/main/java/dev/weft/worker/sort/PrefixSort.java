package dev.weft.worker.sort;

import dev.weft.worker.vector.Positions;
import java.util.function.IntBinaryOperator;

/**
 * A stable merge sort of ranges of row positions. Each row carries a normalized key prefix in a
 * long, so that most comparisons read no column. Runs that are already in order are only copied.
 */
final class PrefixSort {

  private final int[] rows;
  private final long[] prefixes;
  private final int[] spareRows;
  private final long[] sparePrefixes;

  PrefixSort(int size) {
    rows = Positions.all(size);
    prefixes = new long[size];
    spareRows = new int[size];
    sparePrefixes = new long[size];
  }

  /** The positions, as far as they have been sorted. */
  int[] rows() {
    return rows;
  }

  void byPrefix(int from, int to, long[] prefixOfRow) {
    for (int index = from; index < to; index++) {
      prefixes[index] = prefixOfRow[rows[index]];
    }
    sort(from, to, (_, _) -> 0);
  }

  /** Sorts a range by its prefixes, and breaks ties by comparing the rows. */
  void sort(int from, int to, IntBinaryOperator ties) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    sort(from, middle, ties);
    sort(middle, to, ties);
    if (before(middle, prefixes[middle - 1], rows[middle - 1], ties)) {
      merge(from, middle, to, ties);
    }
  }

  private void merge(int from, int middle, int to, IntBinaryOperator ties) {
    System.arraycopy(prefixes, from, sparePrefixes, from, middle - from);
    System.arraycopy(rows, from, spareRows, from, middle - from);
    for (int left = from, right = middle, target = from; left < middle; target++) {
      if (right < to && before(right, sparePrefixes[left], spareRows[left], ties)) {
        prefixes[target] = prefixes[right];
        rows[target] = rows[right++];
      } else {
        prefixes[target] = sparePrefixes[left];
        rows[target] = spareRows[left++];
      }
    }
  }

  private boolean before(int index, long prefix, int row, IntBinaryOperator ties) {
    return prefixes[index] == prefix
        ? ties.applyAsInt(rows[index], row) < 0
        : prefixes[index] < prefix;
  }
}
