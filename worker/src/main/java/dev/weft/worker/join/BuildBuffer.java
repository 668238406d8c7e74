package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Collects a build side's blocks, and knows the memory that a table of them will need. Its owner
 * locks it.
 */
final class BuildBuffer {
  private final JoinShape shape;
  private final Reservation memory;
  private final KeyBounds bounds;
  private final long[] columnBytes;
  private final List<Block> blocks = new ArrayList<>();
  private long rows;

  BuildBuffer(JoinShape shape, Reservation memory) {
    this.shape = shape;
    this.memory = memory;
    bounds = new KeyBounds(shape.keys().types());
    columnBytes = new long[shape.buildTypes().size()];
  }

  /**
   * Measures a block's keys, and returns the block to add, which has only dictionaries that are
   * worth keeping. It needs no lock.
   */
  Block prepare(Block block) {
    Block kept =
        new Block(
            block.columns().stream()
                .map(
                    column ->
                        column instanceof DictionaryColumn(BytesColumn entries, _, _)
                                && entries.size() <= block.rows() / 4
                            ? column
                            : column.flat())
                .toList(),
            block.rows());
    bounds.add(shape.keys().ofBuild(kept));
    return kept;
  }

  /**
   * The peak memory of building with one more block. Columns are joined before the table is made,
   * if need be one at a time.
   */
  long bytesWith(Block next) {
    long total = 0;
    long largest = 0;
    for (int column = 0; column < columnBytes.length; column++) {
      long bytes = columnBytes[column] + next.column(column).bytes();
      total += bytes;
      largest = Math.max(largest, bytes);
    }
    long allRows = rows + next.rows();
    return allRows > TableBuild.mostRows(shape)
        ? Long.MAX_VALUE
        : total + Math.max(largest, TableBuild.bytesPerRow(shape) * allRows);
  }

  void add(Block prepared) {
    memory.grow(prepared.bytes());
    Arrays.setAll(columnBytes, column -> columnBytes[column] + prepared.column(column).bytes());
    blocks.add(prepared);
    rows += prepared.rows();
  }

  long rows() {
    return rows;
  }

  /** Holds the keys of all blocks that were prepared. */
  KeyBounds bounds() {
    return bounds;
  }

  /** Empties the buffer. The bytes stay reserved. */
  List<Block> drain() {
    List<Block> all = List.copyOf(blocks);
    blocks.clear();
    Arrays.fill(columnBytes, 0);
    rows = 0;
    return all;
  }
}
