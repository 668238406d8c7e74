package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.sort.RowOrder;

/** A division of the sorted rows into runs of equal keys: partitions, or peers. */
final class Runs {
  private final int[] runOfRow;
  private final int[] starts;

  Runs(Block sorted, RowOrder order, Reservation memory) {
    runOfRow = memory.ints(sorted.rows());
    starts = memory.ints(sorted.rows() + 1L);
    int run = 0;
    for (int row = 1; row < sorted.rows(); row++) {
      if (order.compare(sorted, row - 1, sorted, row) != 0) {
        starts[++run] = row;
      }
      runOfRow[row] = run;
    }
    starts[run + 1] = sorted.rows();
  }

  int number(int row) {
    return runOfRow[row];
  }

  int start(int row) {
    return starts[runOfRow[row]];
  }

  /** The first row after this row's run. */
  int end(int row) {
    return starts[runOfRow[row] + 1];
  }
}
