package dev.weft.worker.spill;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Resize;
import dev.weft.worker.vector.Positions;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Spilled rows, hash-partitioned by key. Many threads may add. */
public final class Partitions implements AutoCloseable {
  /** A full block then leaves pieces of 512 rows, which are worth a write each without a buffer. */
  private static final int BITS = 5;

  public static final int COUNT = 1 << BITS;

  private final Workspace space;
  private final List<Type> keyTypes;
  private final long multiplier;
  private final SpillFile file;
  private final List<SpilledRows> parts;

  /** Each level of recursion uses another hash, so that a partition can be partitioned again. */
  public Partitions(Workspace space, List<Type> types, List<Type> keyTypes, int level) {
    this.space = space;
    this.keyTypes = keyTypes;
    multiplier = new SplittableRandom(level).nextLong() | 1;
    file = space.file(types);
    parts = Stream.generate(() -> new SpilledRows(file)).limit(COUNT).toList();
  }

  public void add(Block block, Block keys) {
    long[] hashes = BucketFunction.hash(keyTypes, keys.columns(), keys.rows());
    int[] partOfRow = new int[hashes.length];
    for (int row = 0; row < hashes.length; row++) {
      partOfRow[row] = (int) ((hashes[row] * multiplier) >>> (Long.SIZE - BITS));
    }
    int[][] positions = Positions.byGroup(partOfRow, COUNT);
    for (int part = 0; part < COUNT; part++) {
      if (positions[part].length > 0) {
        parts.get(part).add(Positions.keep(block, positions[part]));
      }
    }
  }

  public SpilledRows part(int index) {
    return parts.get(index);
  }

  public long rows() {
    return parts.stream().mapToLong(SpilledRows::rows).sum();
  }

  /** Reads a partition in blocks of a useful size, whose boundaries are the same on every read. */
  public Operator reader(int index) {
    return new Resize(part(index).reader(), space.blockRows(), space.memory());
  }

  @Override
  public void close() {
    file.close();
  }
}
