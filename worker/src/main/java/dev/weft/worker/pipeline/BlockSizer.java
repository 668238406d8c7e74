package dev.weft.worker.pipeline;

import dev.weft.block.Block;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits large blocks and coalesces small ones, keeping the order of rows. */
public final class BlockSizer {
  /** A block this large is worth passing on, however few rows it has. */
  public static final long ENOUGH_BYTES = 1 << 20;

  private final int blockRows;
  private final long enoughBytes;
  private final Reservation memory;
  private final List<Block> small = new ArrayList<>();
  private final Deque<Block> ready = new ArrayDeque<>();
  private int smallRows;
  private long smallBytes;
  private int rowsCut;

  public BlockSizer(int blockRows, QueryMemory memory) {
    this(blockRows, ENOUGH_BYTES, memory);
  }

  /** Buffers small blocks only up to {@code enoughBytes}. */
  public BlockSizer(int blockRows, long enoughBytes, QueryMemory memory) {
    this.enoughBytes = enoughBytes;
    this.blockRows = blockRows;
    this.memory = memory.reservation("rows on their way");
  }

  public void add(Block block) {
    // From a quarter of the full size on, a copy would cost more than the larger block saves.
    if (block.rows() >= blockRows / 4) {
      flush();
      ready.add(block);
      return;
    }
    long bytes = block.bytes();
    memory.grow(bytes);
    small.add(block);
    smallRows += block.rows();
    smallBytes += bytes;
    if (smallRows >= blockRows / 2 || smallBytes >= enoughBytes) {
      flush();
    }
  }

  /** Moves the buffered small blocks to the output. */
  public void flush() {
    if (!small.isEmpty()) {
      ready.add(Block.concatenate(small));
      clear();
    }
  }

  public @Nullable Block poll() {
    Block block = ready.peek();
    if (block == null) {
      return null;
    }
    // Even pieces leave no sliver at the end.
    int left = block.rows() - rowsCut;
    Block part =
        block.slice(rowsCut, Math.ceilDiv(left, Math.max(1, Math.ceilDiv(left, blockRows))));
    rowsCut += part.rows();
    if (rowsCut == block.rows()) {
      ready.remove();
      rowsCut = 0;
    }
    return part;
  }

  /** Drops the buffered small blocks. */
  public void clear() {
    small.clear();
    smallRows = 0;
    smallBytes = 0;
    memory.clear();
  }
}
