package dev.weft.block;

import dev.weft.block.column.Column;
import dev.weft.block.column.Concatenation;
import java.util.List;
import java.util.stream.IntStream;

/** A batch of rows in columnar layout. A block may have rows and no columns. It is immutable. */
public record Block(List<Column> columns, int rows) {
  public Block {
    columns = List.copyOf(columns);
    for (Column column : columns) {
      if (column.size() != rows) {
        throw new IllegalArgumentException(
            "A column of " + column.size() + " rows in a block of " + rows);
      }
    }
  }

  public Column column(int index) {
    return columns.get(index);
  }

  /** The rows at the first {@code count} positions, in that order. */
  public Block take(int[] positions, int count) {
    return new Block(columns.stream().map(column -> column.take(positions, count)).toList(), count);
  }

  public Block slice(int from, int count) {
    return count == rows
        ? this
        : new Block(columns.stream().map(column -> column.slice(from, count)).toList(), count);
  }

  public Block select(List<Integer> indexes) {
    return new Block(indexes.stream().map(columns::get).toList(), rows);
  }

  /** The bytes of heap that the block's arrays hold. */
  public long bytes() {
    long total = 0;
    for (Column column : columns) {
      total += column.bytes();
    }
    return total;
  }

  /** The rows of one or more blocks with the same types, one block after another. */
  public static Block concatenate(List<Block> blocks) {
    if (blocks.size() == 1) {
      return blocks.getFirst();
    }
    List<Column> columns =
        IntStream.range(0, blocks.getFirst().columns.size())
            .mapToObj(
                index ->
                    Concatenation.of(blocks.stream().map(block -> block.column(index)).toList()))
            .toList();
    return new Block(columns, blocks.stream().mapToInt(Block::rows).sum());
  }
}
