package dev.weft.worker.join;

import dev.weft.worker.memory.Reservation;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * An open-addressing hash table for each radix partition, sized once from its row count, probed
 * linearly and at most half full.
 *
 * <pre>
 * hash  [partition][home cell] ... [tag: 5 bits][8 bits]
 * cell  [the key's words][tags: 32 bits | entry: 32 bits]
 * </pre>
 *
 * A key that had to move on sets its tag's bit in its home cell. So one load decides most lookups,
 * found or not, and the loads of a batch overlap.
 */
final class HashDirectory implements KeyDirectory {
  /** The cells that one pass has loaded are still in the nearest cache for the next. */
  private static final int BATCH_ROWS = 256;

  /**
   * Up to this many rows, a table is at most a quarter full, since fewer second looks then cost
   * little memory.
   */
  private static final int SMALL_ROWS = 8192;

  private static final long TAGS = -1L << Integer.SIZE;

  private final int width;
  private final int stride;
  private final int partitionsLog;
  private final int cellsPerKey;
  private final long[][] tables;
  private final int[] capacities;
  private final KeyComparison comparison;
  private final Reservation memory;

  HashDirectory(
      int width, int rows, int partitionsLog, KeyComparison comparison, Reservation memory) {
    this.width = width;
    this.partitionsLog = partitionsLog;
    this.comparison = comparison;
    this.memory = memory;
    stride = width + 1;
    cellsPerKey = rows <= SMALL_ROWS ? 4 : 2;
    tables = new long[1 << partitionsLog][];
    capacities = new int[tables.length];
  }

  @Override
  public int partitions() {
    return tables.length;
  }

  @Override
  public void assign(long[] words, int[] partitionOfRow) {
    for (int row = 0; row < partitionOfRow.length; row++) {
      partitionOfRow[row] = partition(hash(words, row * width));
    }
  }

  @Override
  public void build(KeyPartition partition, KeyRuns runs) {
    int rows = partition.rows().length;
    int capacity = cellsPerKey * rows + 1;
    long[] cells = memory.longs((long) capacity * stride);
    int[] keyOfRow = new int[rows];
    int distinct = number(partition, cells, capacity, keyOfRow);
    int[] entries = runs.entries(partition, keyOfRow, rows + 1, distinct);
    for (int last = width; last < cells.length; last += stride) {
      cells[last] = (cells[last] & TAGS) | Integer.toUnsignedLong(entries[(int) cells[last]]);
    }
    if (distinct <= rows / 2) {
      capacity = cellsPerKey * distinct + 1;
      cells = shrunk(cells, capacity);
    }
    tables[partition.number()] = cells;
    capacities[partition.number()] = capacity;
  }

  /**
   * Inserts the keys, each under the position of its first row plus one, and returns how many there
   * are.
   */
  private int number(KeyPartition partition, long[] cells, int capacity, int[] keyOfRow) {
    long[] words = partition.words();
    int[] rows = partition.rows();
    boolean exact = !comparison.isNeeded();
    int distinct = 0;
    for (int row = 0; row < rows.length; row++) {
      long hash = hash(words, row * width);
      int home = home(hash, capacity) * stride;
      int cell = home;
      int number;
      while ((number = (int) cells[cell + width]) != 0
          && !(difference(cells, cell, words, row * width) == 0
              && (exact || comparison.sameKey(rows[number - 1], rows[row])))) {
        cell = next(cell, cells);
      }
      if (number == 0) {
        number = row + 1;
        occupy(cells, cell, words, row * width, number);
        cells[home + width] |= cell == home ? 0 : 1L << tag(hash);
        distinct++;
      }
      keyOfRow[row] = number;
    }
    return distinct;
  }

  /**
   * Moves the keys to a smaller table, which stays in the cache where the one for all their rows
   * would not.
   */
  private long[] shrunk(long[] old, int capacity) {
    long[] cells = memory.longs((long) capacity * stride);
    for (int from = 0; from < old.length; from += stride) {
      int entry = (int) old[from + width];
      if (entry != KeyRuns.ABSENT) {
        long hash = hash(old, from);
        int home = home(hash, capacity) * stride;
        int cell = home;
        while ((int) cells[cell + width] != KeyRuns.ABSENT) {
          cell = next(cell, cells);
        }
        occupy(cells, cell, old, from, entry);
        cells[home + width] |= cell == home ? 0 : 1L << tag(hash);
      }
    }
    memory.shrink((long) Long.BYTES * old.length);
    return cells;
  }

  private void occupy(long[] cells, int cell, long[] words, int from, int entry) {
    cells[cell] = words[from];
    for (int word = 1; word < width; word++) {
      cells[cell + word] = words[from + word];
    }
    cells[cell + width] = Integer.toUnsignedLong(entry);
  }

  @Override
  public void find(long[] words, int rows, int[] entries) {
    Batch batch = new Batch();
    for (int from = 0; from < rows; from += BATCH_ROWS) {
      int size = Math.min(BATCH_ROWS, rows - from);
      batch.locate(words, from, size);
      batch.load(size);
      int undecided = batch.decide(words, from, size, entries);
      for (int index = 0; index < undecided; index++) {
        entries[batch.undecided[index]] = search(words, batch.undecided[index], null);
      }
    }
  }

  /** Looks at some keys' home cells, in passes without branches. */
  private final class Batch {
    private final int[] partitions = new int[BATCH_ROWS];
    private final int[] homes = new int[BATCH_ROWS];
    private final int[] tags = new int[BATCH_ROWS];
    private final long[] lastWords = new long[BATCH_ROWS];
    private final long[] firstWords = new long[BATCH_ROWS];
    private final int[] undecided = new int[BATCH_ROWS];

    void locate(long[] words, int from, int size) {
      for (int index = 0; index < size; index++) {
        long hash = hash(words, (from + index) * width);
        int partition = partition(hash);
        partitions[index] = partition;
        homes[index] = home(hash, capacities[partition]) * stride;
        tags[index] = tag(hash);
      }
    }

    /** The fewer instructions this loop has, the more of its cache misses overlap. */
    void load(int size) {
      for (int index = 0; index < size; index++) {
        long[] cells = tables[partitions[index]];
        firstWords[index] = cells[homes[index]];
        lastWords[index] = cells[homes[index] + width];
      }
    }

    /**
     * Writes the entries of the keys that are at home. Lists the rows whose key may lie further on,
     * and returns their count.
     */
    int decide(long[] words, int from, int size, int[] entries) {
      int count = 0;
      for (int index = 0; index < size; index++) {
        int row = from + index;
        int differs =
            anyBit(
                width == 1
                    ? firstWords[index] ^ words[row]
                    : difference(tables[partitions[index]], homes[index], words, row * width));
        entries[row] = (int) lastWords[index] & ~differs;
        undecided[count] = row;
        count += (int) (lastWords[index] >>> tags[index]) & differs & 1;
      }
      return count;
    }
  }

  /** The first entry under one row's words that passes the test, if there is a test. */
  int search(long[] words, int row, @Nullable IntPredicate test) {
    long hash = hash(words, row * width);
    int partition = partition(hash);
    long[] cells = tables[partition];
    for (int cell = home(hash, capacities[partition]) * stride; ; cell = next(cell, cells)) {
      int entry = (int) cells[cell + width];
      if (entry == KeyRuns.ABSENT
          || (difference(cells, cell, words, row * width) == 0
              && (test == null || test.test(entry)))) {
        return entry;
      }
    }
  }

  private int next(int cell, long[] cells) {
    return cell + stride == cells.length ? 0 : cell + stride;
  }

  private long difference(long[] cells, int cell, long[] words, int from) {
    long difference = cells[cell] ^ words[from];
    for (int word = 1; word < width; word++) {
      difference |= cells[cell + word] ^ words[from + word];
    }
    return difference;
  }

  /** All ones unless the value is 0. */
  private static int anyBit(long value) {
    return (int) ((value | -value) >> 63);
  }

  private long hash(long[] words, int from) {
    long hash = mix(words[from]);
    for (int word = 1; word < width; word++) {
      hash = mix(hash ^ words[from + word]);
    }
    return hash;
  }

  /** It is unrelated to the hashes that route rows to nodes and to spilled partitions. */
  private static long mix(long word) {
    long mixed = word * 0x9E3779B97F4A7C15L;
    return (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
  }

  /** Two shifts, since one of 64 bits would do nothing. */
  private int partition(long hash) {
    return (int) (hash >>> 1 >>> (Long.SIZE - 1 - partitionsLog));
  }

  private int home(long hash, int capacity) {
    return (int) ((((hash << partitionsLog) >>> Integer.SIZE) * capacity) >>> Integer.SIZE);
  }

  /** The position of the tag's bit in a cell's last word. */
  private static int tag(long hash) {
    return Integer.SIZE | (((int) hash >>> 8) & 31);
  }
}
