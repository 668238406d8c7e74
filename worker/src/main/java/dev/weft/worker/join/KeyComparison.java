package dev.weft.worker.join;

import com.google.common.primitives.Ints;
import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.worker.vector.Ordering;
import java.util.List;

/**
 * Compares the keys of which {@link KeyPacking} has only a hash, for rows whose packed keys are
 * equal.
 */
final class KeyComparison {
  private final int[] keys;
  private final BuildColumn[] columns;
  private final Ordering[] orderings;

  KeyComparison(JoinShape shape, List<Integer> hashedKeys, List<BuildColumn> build) {
    keys = Ints.toArray(hashedKeys);
    columns =
        hashedKeys.stream()
            .map(key -> build.get(shape.plan().keys().get(key).build()))
            .toArray(BuildColumn[]::new);
    orderings =
        hashedKeys.stream()
            .map(key -> Ordering.of(shape.keys().types().get(key)))
            .toArray(Ordering[]::new);
  }

  /** Whether equal packed keys may still differ. */
  boolean isNeeded() {
    return keys.length > 0;
  }

  boolean sameKey(int buildRow, int otherBuildRow) {
    for (int index = 0; index < keys.length; index++) {
      if (!columns[index].sameValue(buildRow, otherBuildRow, orderings[index])) {
        return false;
      }
    }
    return true;
  }

  boolean hasKey(int buildRow, Block probeKeys, int probeRow) {
    for (int index = 0; index < keys.length; index++) {
      Column probe = probeKeys.column(keys[index]);
      if (!probe.nullAt(probeRow)
          && !columns[index].hasValue(buildRow, probe, probeRow, orderings[index])) {
        return false;
      }
    }
    return true;
  }
}
