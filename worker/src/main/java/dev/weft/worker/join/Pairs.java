package dev.weft.worker.join;

import dev.weft.worker.vector.Positions;

/** Rows of a probe block, each beside a row of the build side. */
record Pairs(int[] probeRows, int[] buildRows) {
  int size() {
    return probeRows.length;
  }

  Pairs keep(int[] positions) {
    return positions.length == size()
        ? this
        : new Pairs(Positions.take(probeRows, positions), Positions.take(buildRows, positions));
  }
}
