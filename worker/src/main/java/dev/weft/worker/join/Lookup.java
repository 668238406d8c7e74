package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.column.DictionaryColumn;
import java.util.Arrays;
import java.util.List;

/** Finds probe rows' keys in a table, for one thread. It reuses its arrays from block to block. */
final class Lookup {
  private final JoinTable table;
  private long[] words = {};
  private byte[] excluded = {};
  private int[] entries = {};

  Lookup(JoinTable table) {
    this.table = table;
  }

  /**
   * Returns an array that starts with each row's {@linkplain KeyRuns entry}. The caller may change
   * it, until the next call.
   */
  int[] find(Block probe) {
    int rows = probe.rows();
    if (entries.length < rows) {
      words = new long[rows * table.packing().width()];
      excluded = new byte[rows];
      entries = new int[rows];
    }
    Block keys = table.keys().ofProbe(probe);
    if (keys.columns().size() == 1
        && keys.column(0) instanceof DictionaryColumn encoded
        && encoded.dictionary().size() <= rows / 2
        && (encoded.nulls() == null || !table.keys().types().getFirst().allowsNull())) {
      findByDictionary(encoded);
    } else {
      findKeys(keys);
    }
    return entries;
  }

  /** Looks each of the dictionary's values up once. */
  private void findByDictionary(DictionaryColumn keys) {
    int size = keys.dictionary().size();
    findKeys(new Block(List.of(keys.dictionary()), size));
    int[] entryOfId = Arrays.copyOf(entries, size);
    int[] ids = keys.ids();
    for (int row = 0; row < ids.length; row++) {
      entries[row] = entryOfId[ids[row]];
    }
    byte[] nulls = keys.nulls();
    if (nulls != null) {
      exclude(nulls, ids.length);
    }
  }

  private void findKeys(Block keys) {
    table.packing().pack(keys, words, excluded);
    table.directory().find(words, keys.rows(), entries);
    exclude(excluded, keys.rows());
    if (table.comparison().isNeeded() && table.directory() instanceof HashDirectory directory) {
      for (int row = 0; row < keys.rows(); row++) {
        if (entries[row] != KeyRuns.ABSENT && !hasKey(entries[row], keys, row)) {
          // Two values share all 64 bits of a hash.
          int colliding = row;
          entries[row] = directory.search(words, row, entry -> hasKey(entry, keys, colliding));
        }
      }
    }
  }

  private boolean hasKey(int entry, Block keys, int row) {
    return table.comparison().hasKey(table.runs().firstRow(entry), keys, row);
  }

  private void exclude(byte[] flags, int rows) {
    for (int row = 0; row < rows; row++) {
      entries[row] &= flags[row] - 1;
    }
  }
}
