package dev.weft.worker.join;

import dev.weft.worker.vector.Positions;

/** Matching rows: positions in a probe block, each paired with a row of the build side. */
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
