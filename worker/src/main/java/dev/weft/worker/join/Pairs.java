package dev.weft.worker.join;

/**
 * Matching rows: the first {@code size} positions in a probe block, each paired with a row of the
 * build side.
 */
record Pairs(int[] probeRows, int[] buildRows, int size) {
  /** Keeps the pairs at ascending positions, in place. */
  Pairs keep(int[] positions) {
    if (positions.length == size) {
      return this;
    }
    for (int index = 0; index < positions.length; index++) {
      probeRows[index] = probeRows[positions[index]];
      buildRows[index] = buildRows[positions[index]];
    }
    return new Pairs(probeRows, buildRows, positions.length);
  }

  /** Drops the pairs whose build row is flagged, in place. */
  Pairs withoutBuildRows(byte[] flags) {
    int kept = 0;
    for (int index = 0; index < size; index++) {
      probeRows[kept] = probeRows[index];
      buildRows[kept] = buildRows[index];
      kept += flags[buildRows[index]] ^ 1;
    }
    return new Pairs(probeRows, buildRows, kept);
  }

  void markProbeRows(byte[] flags) {
    mark(flags, probeRows);
  }

  void markBuildRows(byte[] flags) {
    mark(flags, buildRows);
  }

  /** Whether the pairs have each of so many probe rows once, in order. */
  boolean hasEachProbeRow(int rows) {
    int difference = size ^ rows;
    for (int index = 0; index < size && difference == 0; index++) {
      difference = probeRows[index] ^ index;
    }
    return difference == 0;
  }

  private void mark(byte[] flags, int[] rows) {
    for (int index = 0; index < size; index++) {
      flags[rows[index]] = 1;
    }
  }
}
