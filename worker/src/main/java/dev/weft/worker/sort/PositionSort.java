package dev.weft.worker.sort;

import dev.weft.worker.vector.Positions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;

/**
 * Stable sorts of ranges of row positions: a radix sort by a long that each row carries, and a
 * merge sort for what has no such form.
 */
final class PositionSort {
  /** Up to this many rows, an insertion sort is the faster. */
  private static final int FEW_ROWS = 24;

  /** The counts of a pass, and the lines that it writes to, stay in the cache. */
  private static final int MOST_BITS = 11;

  private final int[] rows;
  private final long[] words;
  private final int[] spareRows;
  private final long[] spareWords;
  private final List<int[]> countsByDepth = new ArrayList<>();

  PositionSort(int size) {
    rows = Positions.all(size);
    words = new long[size];
    spareRows = new int[size];
    spareWords = new long[size];
  }

  /** The positions, as far as they have been sorted. */
  int[] rows() {
    return rows;
  }

  /** For each index of {@link #rows}, the word to sort by. The caller fills them in. */
  long[] words() {
    return words;
  }

  /** Sorts a range by its words, as signed numbers. */
  void byWords(int from, int to) {
    byWords(from, to, 0);
  }

  /** Sorts a range by comparing its rows. */
  void byComparing(int from, int to, IntBinaryOperator order) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    byComparing(from, middle, order);
    byComparing(middle, to, order);
    if (order.applyAsInt(rows[middle], rows[middle - 1]) >= 0) {
      return;
    }
    System.arraycopy(rows, from, spareRows, from, middle - from);
    for (int left = from, right = middle, target = from; left < middle; target++) {
      rows[target] =
          right < to && order.applyAsInt(rows[right], spareRows[left]) < 0
              ? rows[right++]
              : spareRows[left++];
    }
  }

  /**
   * Distributes by the highest bits in which the range's words differ, so that a narrow range of
   * values takes few passes.
   */
  private void byWords(int from, int to, int depth) {
    if (to - from <= FEW_ROWS) {
      insertionSort(from, to);
      return;
    }
    int inOrder = from + 1;
    while (inOrder < to && words[inOrder - 1] <= words[inOrder]) {
      inOrder++;
    }
    if (inOrder == to) {
      return;
    }
    long least = words[from];
    long most = words[inOrder - 1];
    for (int index = inOrder; index < to; index++) {
      least = Math.min(least, words[index]);
      most = Math.max(most, words[index]);
    }
    int bits = Math.min(MOST_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(most - least) - bits);
    int buckets = (int) ((most - least) >>> shift) + 1;
    if (countsByDepth.size() == depth) {
      countsByDepth.add(new int[1 << MOST_BITS]);
    }
    int[] ends = countsByDepth.get(depth);
    distribute(from, to, least, shift, buckets, ends);
    for (int bucket = 0, start = from; shift > 0 && bucket < buckets; start = ends[bucket++]) {
      if (ends[bucket] - start > 1) {
        byWords(start, ends[bucket], depth + 1);
      }
    }
  }

  /** Moves the rows into their buckets, and notes where each bucket ends. */
  private void distribute(int from, int to, long least, int shift, int buckets, int[] ends) {
    Arrays.fill(ends, 0, buckets, 0);
    for (int index = from; index < to; index++) {
      ends[(int) ((words[index] - least) >>> shift)]++;
    }
    for (int bucket = 0, start = from; bucket < buckets; bucket++) {
      int count = ends[bucket];
      ends[bucket] = start;
      start += count;
    }
    for (int index = from; index < to; index++) {
      long word = words[index];
      int target = ends[(int) ((word - least) >>> shift)]++;
      spareWords[target] = word;
      spareRows[target] = rows[index];
    }
    System.arraycopy(spareWords, from, words, from, to - from);
    System.arraycopy(spareRows, from, rows, from, to - from);
  }

  private void insertionSort(int from, int to) {
    for (int index = from + 1; index < to; index++) {
      long word = words[index];
      int row = rows[index];
      int target = index;
      for (; target > from && words[target - 1] > word; target--) {
        words[target] = words[target - 1];
        rows[target] = rows[target - 1];
      }
      words[target] = word;
      rows[target] = row;
    }
  }
}
