package dev.weft.worker.expression;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * The selected rows that an expression is evaluated for. A column is gathered lazily, at most once.
 */
public final class Rows {
  private final int count;
  private final IntFunction<Column> source;
  private final Map<Integer, Column> gathered = new HashMap<>();

  public Rows(int count, IntFunction<Column> source) {
    this.count = count;
    this.source = source;
  }

  public static Rows of(Block block) {
    return new Rows(block.rows(), block::column);
  }

  int count() {
    return count;
  }

  Column column(int index) {
    return gathered.computeIfAbsent(index, source::apply);
  }

  /** Narrows the selection to these ascending positions. */
  Rows keep(int[] positions) {
    return positions.length == count
        ? this
        : new Rows(positions.length, index -> column(index).take(positions, positions.length));
  }
}
