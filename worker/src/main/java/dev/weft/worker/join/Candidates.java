package dev.weft.worker.join;

import dev.weft.block.Block;

/**
 * The remaining pairs of probe and build rows with equal keys, for one probe block at a time. They
 * are returned in batches of bounded size, each valid until the next, since the arrays are reused.
 */
final class Candidates {
  /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
  private final int[] prefetchedRows = new int[512];

  private final Lookup lookup;
  private final int[] runs;
  private int[] probeRows = {};

  /** For each probe row, the {@linkplain KeyRuns entry} of its remaining build rows. */
  private int[] entries = {};

  private int[] pairedProbeRows = {};
  private int[] pairedBuildRows = {};
  private int first;
  private int count;
  private int depth;

  /** Up to which candidate the runs have been {@linkplain #prefetch prefetched}. */
  private int prefetched;

  Candidates(JoinTable table) {
    lookup = new Lookup(table);
    runs = table.runs().rows();
  }

  void start(Block probe) {
    int rows = probe.rows();
    entries = lookup.find(probe);
    probeRows = atLeast(probeRows, rows);
    int found = 0;
    for (int row = 0; row < rows; row++) {
      int entry = entries[row];
      probeRows[found] = row;
      entries[found] = entry;
      found += (entry | -entry) >>> 31;
    }
    first = 0;
    count = found;
    depth = 1;
    prefetched = 0;
  }

  boolean exhausted() {
    return first == count;
  }

  /** Flags the probe rows that have a candidate, as for a semi join. */
  void markProbeRows(byte[] matched) {
    new Pairs(probeRows, entries, count).markProbeRows(matched);
    first = count;
  }

  /** Flags the build rows that are candidates. Whoever flags a key's first row flags the others. */
  void markBuildRows(byte[] matched) {
    for (int index = 0; index < count; index++) {
      int entry = entries[index];
      if (entry > 0) {
        matched[entry - 1] = 1;
      } else if (matched[runs[~entry]] == 0) {
        int position = ~entry;
        do {
          matched[runs[position] & Integer.MAX_VALUE] = 1;
        } while (runs[position++] >= 0);
      }
    }
    first = count;
  }

  /** The next pairs, in the order of the probe rows. */
  Pairs nextPairs(int limit) {
    int size = 0;
    if (runs.length == 0) {
      size = Math.min(limit, count - first);
      makeRoom(size);
      System.arraycopy(probeRows, first, pairedProbeRows, 0, size);
      int from = first;
      for (int index = 0; index < size; index++) {
        pairedBuildRows[index] = entries[from + index] - 1;
      }
      first += size;
    } else {
      makeRoom(limit);
      while (first < count && size < limit) {
        if (first == prefetched) {
          prefetch();
        }
        size = emit(first, size, limit);
        first += entries[first] == KeyRuns.ABSENT ? 1 : 0;
      }
    }
    return new Pairs(pairedProbeRows, pairedBuildRows, size);
  }

  /**
   * A few more pairs of the probe rows that have no match yet. Each round looks twice as deep as
   * the last, so a row costs at most about twice its candidates up to the first match.
   */
  Pairs nextPairsOfUnmatched(byte[] matched, int limit) {
    if (runs.length == 0) {
      return nextPairs(limit);
    }
    int kept = 0;
    for (int index = 0; index < count; index++) {
      int entry = entries[index];
      probeRows[kept] = probeRows[index];
      entries[kept] = entry;
      kept += ((entry | -entry) >>> 31) & (matched[probeRows[index]] ^ 1);
    }
    count = kept;
    int served = Math.min(count, limit);
    int quota = Math.min(depth, limit / Math.max(served, 1));
    depth = 2 * quota;
    makeRoom(served * quota);
    int size = 0;
    for (int index = 0; index < served; index++) {
      size = emit(index, size, size + quota);
    }
    return new Pairs(pairedProbeRows, pairedBuildRows, size);
  }

  /**
   * Writes one probe row's next pairs, from {@code from} up to {@code end} at the most, and returns
   * where they end.
   */
  private int emit(int index, int from, int end) {
    int entry = entries[index];
    int probeRow = probeRows[index];
    if (entry > 0) {
      pairedProbeRows[from] = probeRow;
      pairedBuildRows[from] = entry - 1;
      entries[index] = KeyRuns.ABSENT;
      return from + 1;
    }
    int position = ~entry;
    int size = from;
    int row;
    do {
      row = runs[position++];
      pairedProbeRows[size] = probeRow;
      pairedBuildRows[size++] = row & Integer.MAX_VALUE;
    } while (row >= 0 && size < end);
    entries[index] = row < 0 ? KeyRuns.ABSENT : ~position;
    return size;
  }

  /**
   * Loads the start of some candidates' runs, so that those cache misses overlap. Java has no
   * instruction for it.
   */
  private void prefetch() {
    int end = Math.min(count, first + prefetchedRows.length);
    for (int index = first; index < end; index++) {
      int entry = entries[index];
      prefetchedRows[index - first] = runs[~entry & (entry >> 31)];
    }
    prefetched = end;
  }

  private void makeRoom(int pairs) {
    pairedProbeRows = atLeast(pairedProbeRows, pairs);
    pairedBuildRows = atLeast(pairedBuildRows, pairs);
  }

  private static int[] atLeast(int[] array, int length) {
    return array.length < length ? new int[length] : array;
  }
}
