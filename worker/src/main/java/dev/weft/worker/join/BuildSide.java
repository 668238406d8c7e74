package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.worker.memory.Reservation;

/**
 * A build side in memory.
 *
 * @param matched a flag for each row, if the kind of join needs it. Probes only ever write 1, and
 *     it is read for certain only after they have all ended
 */
record BuildSide(JoinTable table, byte[] matched) {
  /**
   * An upper bound on the table's bytes for each row: a key's cell in a hash table that has just
   * doubled, its number, its start and its row.
   */
  static long bytesPerRow(JoinShape shape) {
    return 48 + 16L * shape.plan().keys().size();
  }

  static BuildSide of(Block rows, JoinShape shape, Reservation memory) {
    BuildSide built =
        new BuildSide(
            new JoinTable(rows, shape.keys(), memory),
            memory.ensure(new byte[0], shape.givesBuildRowsAtEnd() ? rows.rows() : 0));
    memory.settle();
    return built;
  }
}
