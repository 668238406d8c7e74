package dev.weft.worker.spill;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * The memory and spill space of one operator of a task.
 *
 * @param forced whether it must always spill, as under {@code mpp_force_spill}
 * @param spilledBytes counts what its files take
 */
public record Workspace(
    QueryMemory memory, int blockRows, QueryDisk disk, boolean forced, LongAdder spilledBytes) {
  /** A merge or a cache holds many pages at once, so they are small. */
  private static final long PAGE_BYTES = 128 << 10;

  public Reservation reservation(String purpose) {
    return memory.reservation(purpose);
  }

  /**
   * Tries to set aside memory for a reservation to grow to {@code total} bytes. If it returns
   * false, the operator must spill.
   */
  public boolean admits(Reservation reservation, long total) {
    return !forced && reservation.promise(total);
  }

  /**
   * This workspace without forced spilling, for rows that were already spilled and must now make
   * progress.
   */
  public Workspace unforced() {
    return new Workspace(memory, blockRows, disk, false, spilledBytes);
  }

  /** How many rows like these to write as one block, if each block is read alone. */
  public int pageRows(Block sample) {
    return Math.clamp(PAGE_BYTES * sample.rows() / Math.max(1, sample.bytes()), 1, blockRows);
  }

  public SpillFile file(List<Type> types) {
    return new SpillFile(disk, types, spilledBytes);
  }
}
