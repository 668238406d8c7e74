package dev.weft.worker.spill;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * Where one operator of a task keeps its state: in memory while there is room, and else on disk.
 *
 * @param forced whether there is never room, as under {@code mpp_force_spill}
 * @param spilledBytes counts what its files take
 */
public record Workspace(
    QueryMemory memory, int blockRows, QueryDisk disk, boolean forced, LongAdder spilledBytes) {
  /** A merge or a cache holds many pages at once, so they are small. */
  private static final long PAGE_BYTES = 128 << 10;

  public Reservation reservation(String purpose) {
    return memory.reservation(purpose);
  }

  /** Whether a reservation may grow to so many bytes, which are then set aside. */
  public boolean admits(Reservation reservation, long total) {
    return !forced && reservation.promise(total);
  }

  /** For rows that have been on disk, and must get somewhere. */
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
