package dev.weft.worker.key;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.worker.memory.Reservation;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the distinct keys of a block whose key columns all have small dictionaries, without reading
 * a value. A constant is a dictionary of one entry. For one thread.
 */
public final class DictionaryKeys {
  private final Reservation memory;
  private int[] numbers = {};

  /** For each combination of ids, its number plus 1, or 0. */
  private int[] seen = {};

  private int[] firstRows = {};

  public DictionaryKeys(Reservation memory) {
    this.memory = memory;
  }

  /**
   * One row for each combination of ids that occurs; or null if a column has no dictionary, or
   * there could be as many combinations as rows.
   */
  public @Nullable Block distinct(Block keys) {
    int rows = keys.rows();
    long combinations = 1;
    for (Column column : keys.columns()) {
      if (!(column instanceof DictionaryColumn encoded)) {
        return null;
      }
      combinations *= (long) encoded.dictionary().size() * (encoded.nulls() == null ? 1 : 2);
      if (combinations >= rows) {
        return null;
      }
    }
    numbers = memory.ensure(numbers, rows);
    seen = memory.ensure(seen, combinations);
    firstRows = memory.ensure(firstRows, combinations);
    Arrays.fill(numbers, 0, rows, 0);
    Arrays.fill(seen, 0, (int) combinations, 0);
    for (Column column : keys.columns()) {
      combine((DictionaryColumn) column, numbers, rows);
    }
    int count = 0;
    for (int row = 0; row < rows; row++) {
      int combination = numbers[row];
      if (seen[combination] == 0) {
        firstRows[count++] = row;
        seen[combination] = count;
      }
      numbers[row] = seen[combination] - 1;
    }
    return keys.take(firstRows, count);
  }

  /** Gives each row of the last block the value that its distinct row has. */
  public void spread(int[] ofDistinct, int[] ofRows, int rows) {
    for (int row = 0; row < rows; row++) {
      ofRows[row] = ofDistinct[numbers[row]];
    }
  }

  private static void combine(DictionaryColumn column, int[] combined, int rows) {
    int size = column.dictionary().size();
    int[] ids = column.ids();
    for (int row = 0; row < rows; row++) {
      combined[row] = combined[row] * size + ids[row];
    }
    byte[] nulls = column.nulls();
    for (int row = 0; nulls != null && row < rows; row++) {
      combined[row] = 2 * combined[row] + nulls[row];
    }
  }
}
