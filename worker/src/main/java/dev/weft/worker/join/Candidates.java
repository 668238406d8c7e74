package dev.weft.worker.join;

import dev.weft.worker.vector.Positions;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The remaining pairs of probe and build rows with equal keys, for one probe block. They are
 * returned in batches of bounded size.
 */
final class Candidates {
  private final int[] probeRows;

  /** For each probe row, its next and its end position among the build's rows by key. */
  private final int[] next;

  /** Null if each probe row has exactly one candidate. */
  private final int @Nullable [] ends;

  private final int[] rowsByKey;
  private int first;
  private int count;
  private int depth = 1;

  Candidates(int[] probeRows, int[] next, int @Nullable [] ends, int count, int[] rowsByKey) {
    this.probeRows = probeRows;
    this.next = next;
    this.ends = ends;
    this.count = count;
    this.rowsByKey = rowsByKey;
  }

  boolean exhausted() {
    return first == count;
  }

  /** Flags the probe rows that have a candidate, as for a semi join. */
  void markProbeRows(byte[] matched) {
    for (; first < count; first++) {
      matched[probeRows[first]] = 1;
    }
  }

  /** Flags the build rows that are candidates. Whoever flags a key's first row flags the others. */
  void markBuildRows(byte[] matched) {
    for (; first < count; first++) {
      if (matched[rowsByKey[next[first]]] == 0) {
        int end = ends == null ? next[first] + 1 : ends[first];
        for (int position = next[first]; position < end; position++) {
          matched[rowsByKey[position]] = 1;
        }
      }
    }
  }

  /** The next pairs, in the order of the probe rows. */
  Pairs nextPairs(int limit) {
    if (ends == null) {
      int from = first;
      first += Math.min(limit, count - first);
      return new Pairs(
          Arrays.copyOfRange(probeRows, from, first),
          Positions.take(rowsByKey, Arrays.copyOfRange(next, from, first)));
    }
    long available = 0;
    for (int index = first; index < count && available < limit; index++) {
      available += ends[index] - next[index];
    }
    int size = (int) Math.min(available, limit);
    Pairs pairs = new Pairs(new int[size], new int[size]);
    for (int done = 0; done < size; ) {
      done = emit(first, Math.min(size - done, ends[first] - next[first]), pairs, done);
      first += next[first] == ends[first] ? 1 : 0;
    }
    return pairs;
  }

  /**
   * A few more pairs of the probe rows that have no match yet. Each round looks twice as deep as
   * the last, so a row costs at most about twice its candidates up to the first match.
   */
  Pairs nextPairsOfUnmatched(byte[] matched, int limit) {
    if (ends == null) {
      return nextPairs(limit);
    }
    int kept = 0;
    for (int index = 0; index < count; index++) {
      probeRows[kept] = probeRows[index];
      next[kept] = next[index];
      ends[kept] = ends[index];
      kept += ((next[index] - ends[index]) >>> 31) & (matched[probeRows[index]] ^ 1);
    }
    count = kept;
    int served = Math.min(count, limit);
    int quota = Math.min(depth, limit / Math.max(served, 1));
    depth = 2 * quota;
    Pairs pairs = new Pairs(new int[served * quota], new int[served * quota]);
    int done = 0;
    for (int index = 0; index < served; index++) {
      done = emit(index, Math.min(quota, ends[index] - next[index]), pairs, done);
    }
    return new Pairs(
        Arrays.copyOf(pairs.probeRows(), done), Arrays.copyOf(pairs.buildRows(), done));
  }

  private int emit(int index, int amount, Pairs pairs, int done) {
    for (int offset = 0; offset < amount; offset++) {
      pairs.probeRows()[done + offset] = probeRows[index];
      pairs.buildRows()[done + offset] = rowsByKey[next[index] + offset];
    }
    next[index] += amount;
    return done + amount;
  }
}
