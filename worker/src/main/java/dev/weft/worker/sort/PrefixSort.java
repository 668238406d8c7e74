package dev.weft.worker.sort;

import dev.weft.worker.vector.Positions;
import java.util.function.IntBinaryOperator;

/**
 * A stable merge sort of row positions. Each row carries a long that decides most comparisons, so
 * the columns are read only on ties. Runs that are already in order are only copied.
 */
final class PrefixSort {
  private final IntBinaryOperator ties;
  private long[] prefixes;
  private int[] rows;
  private long[] mergedPrefixes;
  private int[] mergedRows;

  private PrefixSort(long[] prefixes, IntBinaryOperator ties) {
    this.ties = ties;
    this.prefixes = prefixes;
    rows = Positions.all(prefixes.length);
    mergedPrefixes = new long[prefixes.length];
    mergedRows = new int[prefixes.length];
  }

  /** Overwrites the prefixes. */
  static int[] sort(long[] prefixes, IntBinaryOperator ties) {
    PrefixSort sort = new PrefixSort(prefixes, ties);
    for (int run = 1; run < prefixes.length; run *= 2) {
      sort.mergeRuns(run);
    }
    return sort.rows;
  }

  private void mergeRuns(int run) {
    int size = rows.length;
    for (int start = 0; start < size; start += 2 * run) {
      merge(start, Math.min(start + run, size), Math.min(start + 2 * run, size));
    }
    long[] sparePrefixes = prefixes;
    int[] spareRows = rows;
    prefixes = mergedPrefixes;
    rows = mergedRows;
    mergedPrefixes = sparePrefixes;
    mergedRows = spareRows;
  }

  private void merge(int start, int middle, int end) {
    int left = start;
    int right = middle;
    int target = start;
    if (middle < end && before(middle, middle - 1)) {
      while (left < middle && right < end) {
        int source = before(right, left) ? right++ : left++;
        mergedPrefixes[target] = prefixes[source];
        mergedRows[target++] = rows[source];
      }
    }
    copy(left, target, middle - left);
    copy(right, target + middle - left, end - right);
  }

  private boolean before(int one, int other) {
    return prefixes[one] == prefixes[other]
        ? ties.applyAsInt(rows[one], rows[other]) < 0
        : prefixes[one] < prefixes[other];
  }

  private void copy(int from, int to, int count) {
    System.arraycopy(prefixes, from, mergedPrefixes, to, count);
    System.arraycopy(rows, from, mergedRows, to, count);
  }
}
