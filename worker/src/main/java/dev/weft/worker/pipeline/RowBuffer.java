package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayList;
import java.util.List;

/** Collects blocks for an operator that needs all its rows at once. */
public final class RowBuffer {
  private final List<Type> types;
  private final Reservation memory;
  private final List<Block> blocks = new ArrayList<>();
  private long rows;
  private long bytes;

  public RowBuffer(List<Type> types, Reservation memory) {
    this.types = types;
    this.memory = memory;
  }

  public void add(Block block) {
    if (rows + block.rows() >= 1 << 30) {
      throw new WeftException(
          ErrorCode.MEMORY_LIMIT_EXCEEDED,
          "Memory limit exceeded: a join, sort or window holds at most 2^30 rows on one node");
    }
    // Joining blocks would undo their dictionaries anyway, and this way the size is known.
    Block flat = new Block(block.columns().stream().map(Column::flat).toList(), block.rows());
    memory.grow(flat.bytes());
    blocks.add(flat);
    rows += flat.rows();
    bytes += flat.bytes();
  }

  public long rows() {
    return rows;
  }

  /** Empties the buffer into one block without dictionaries, whose bytes stay reserved. */
  public Block drain() {
    memory.grow(bytes);
    Block all =
        blocks.isEmpty()
            ? new Block(types.stream().map(type -> Columns.of(type, List.of())).toList(), 0)
            : Block.concatenate(blocks);
    memory.shrink(bytes);
    clear();
    return all;
  }

  /** Forgets the rows. Their bytes stay reserved. */
  public void clear() {
    blocks.clear();
    rows = 0;
    bytes = 0;
  }
}
