package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.worker.key.DenseIndex;
import dev.weft.worker.key.KeyIndex;
import dev.weft.worker.key.KeyTable;
import dev.weft.worker.memory.Reservation;

/**
 * The hash table over a join's build side. The rows of key {@code k} are {@code row(start(k))} up
 * to {@code row(end(k))}. It is read-only, and shared by all probes.
 */
final class JoinTable {
  /** Keys are packed this many at a time, so that the packed copy stays small. */
  private static final int BATCH_ROWS = 16_384;

  private final Block rows;
  private final JoinKeys keys;
  private final KeyIndex index;
  private final int[] starts;
  private final int[] rowsByKey;
  private final boolean unique;

  JoinTable(Block rows, JoinKeys keys, Reservation memory) {
    this.rows = rows;
    this.keys = keys;
    int[] numbers = memory.ints(rows.rows());
    Block keyColumns = keys.ofBuild(rows);
    index =
        DenseIndex.of(keys.types(), keyColumns, memory)
            .orElseGet(() -> new KeyTable(keys.types(), memory));
    for (int from = 0; from < numbers.length; from += BATCH_ROWS) {
      Block batch = keyColumns.slice(from, Math.min(BATCH_ROWS, numbers.length - from));
      int[] found = index instanceof KeyTable table ? table.insert(batch) : index.find(batch);
      System.arraycopy(keys.withoutNulls(found, batch), 0, numbers, from, found.length);
    }
    starts = memory.ints(index.size() + 1L);
    for (int number : numbers) {
      if (number != KeyIndex.ABSENT) {
        starts[number]++;
      }
    }
    boolean oneEach = true;
    for (int key = 0, total = 0; key < starts.length; key++) {
      oneEach &= starts[key] == 1 || key == index.size();
      total += starts[key];
      starts[key] = total;
    }
    unique = oneEach;
    rowsByKey = memory.ints(starts[index.size()]);
    for (int row = numbers.length - 1; row >= 0; row--) {
      if (numbers[row] != KeyIndex.ABSENT) {
        rowsByKey[--starts[numbers[row]]] = row;
      }
    }
    memory.shrink((long) Integer.BYTES * numbers.length);
  }

  Block rows() {
    return rows;
  }

  boolean matchesNothing() {
    return rowsByKey.length == 0;
  }

  /** Finds each probe row's candidates. */
  Candidates candidates(Block probe) {
    Block keyColumns = keys.ofProbe(probe);
    int[] numbers = keys.withoutNulls(index.find(keyColumns), keyColumns);
    int[] probeRows = new int[numbers.length];
    int count = 0;
    for (int row = 0; row < numbers.length; row++) {
      int number = numbers[row];
      probeRows[count] = row;
      numbers[count] = number;
      count += ~number >>> 31;
    }
    if (unique) {
      return new Candidates(probeRows, numbers, null, count, rowsByKey);
    }
    // A key has no rows if it is only the arbitrary value under a NULL.
    int[] ends = new int[count];
    int kept = 0;
    for (int candidate = 0; candidate < count; candidate++) {
      int start = starts[numbers[candidate]];
      int end = starts[numbers[candidate] + 1];
      probeRows[kept] = probeRows[candidate];
      numbers[kept] = start;
      ends[kept] = end;
      kept += (start - end) >>> 31;
    }
    return new Candidates(probeRows, numbers, ends, kept, rowsByKey);
  }
}
