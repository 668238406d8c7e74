package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Collects blocks for an operator that needs all its rows at once. */
public final class RowBuffer {
  /** Arrays are indexed by int, whatever the heap. */
  private static final long MOST_ROWS = 1 << 30;

  private static final long MOST_BYTES = Integer.MAX_VALUE;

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
    Block flat = flat(block);
    memory.grow(flat.bytes());
    blocks.add(flat);
    rows += flat.rows();
    bytes += flat.bytes();
  }

  /**
   * Removes dictionary encoding. Concatenation would do so anyway, and this way the size is known
   * in advance.
   */
  public static Block flat(Block block) {
    return new Block(block.columns().stream().map(Column::flat).toList(), block.rows());
  }

  /**
   * The peak memory of draining the buffer with one more flat block in it.
   *
   * @param bytesPerRow the extra bytes that the owner then needs for each row
   */
  public long bytesWith(Block next, long bytesPerRow) {
    return rows + next.rows() >= MOST_ROWS || bytes + next.bytes() >= MOST_BYTES
        ? Long.MAX_VALUE
        : 2 * (bytes + next.bytes()) + bytesPerRow * (rows + next.rows());
  }

  /** Empties the buffer block by block. The bytes stay reserved. */
  public void drainTo(Consumer<Block> taker) {
    blocks.forEach(taker);
    clear();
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
