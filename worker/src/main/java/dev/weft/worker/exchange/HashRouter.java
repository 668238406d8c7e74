package dev.weft.worker.exchange;

import com.google.common.primitives.Longs;
import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.physical.Stage;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.vector.Positions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Hash-partitions rows among sinks, so that equal keys reach the same sink. */
public final class HashRouter implements Sink {
  /**
   * Up to this many targets, a pass over the rows for each is faster than a counting sort, whose
   * counters wait for each other.
   */
  private static final int FEW_TARGETS = 4;

  private final List<Integer> keys;
  private final List<Type> keyTypes;
  private final List<Sink> targets;
  private final int[] targetOfBucket;

  private final long[] spread;
  private final long[] copied;
  private int turn;
  private int[] targetOfRow = {};
  private int[] selected = {};

  private HashRouter(
      List<Type> types, Stage.Output.Hash hash, List<Sink> targets, int[] targetOfBucket) {
    this.keys = hash.keys();
    this.spread = Longs.toArray(hash.spread());
    this.copied = Longs.toArray(hash.copied());
    this.keyTypes = keys.stream().map(types::get).toList();
    this.targets = targets;
    this.targetOfBucket = targetOfBucket;
  }

  /** Routes rows to a stage's tasks, by the bucket function. */
  public static HashRouter toTasks(
      List<Type> types, Stage.Output.Hash hash, List<Sink> targets, int[] targetOfBucket) {
    return new HashRouter(types, hash, targets, targetOfBucket);
  }

  @Override
  public CompletableFuture<?> ready() {
    for (Sink target : targets) {
      CompletableFuture<?> room = target.ready();
      if (!room.isDone()) {
        return room;
      }
    }
    return NOW;
  }

  @Override
  public void add(Block block) {
    if (targets.size() == 1) {
      targets.getFirst().add(block);
      return;
    }
    long[] hashes = BucketFunction.hash(keyTypes, block.select(keys).columns(), block.rows());
    if (targetOfRow.length < hashes.length) {
      targetOfRow = new int[hashes.length];
      selected = new int[hashes.length];
    }
    for (int row = 0; row < hashes.length; row++) {
      targetOfRow[row] = targetOfBucket[BucketFunction.bucket(hashes[row], targetOfBucket.length)];
    }
    redirectSkewed(hashes);
    if (targets.size() <= FEW_TARGETS && copied.length == 0) {
      for (int target = 0; target < targets.size(); target++) {
        int count = select(target, hashes.length);
        if (count > 0) {
          targets.get(target).add(count == block.rows() ? block : block.take(selected, count));
        }
      }
      return;
    }
    int[][] positions =
        Positions.byGroup(Arrays.copyOf(targetOfRow, hashes.length), targets.size() + 1);
    for (int target = 0; target < targets.size(); target++) {
      if (positions[target].length > 0) {
        targets.get(target).add(Positions.keep(block, positions[target]));
      }
    }
    if (positions[targets.size()].length > 0) {
      Block forAll = Positions.keep(block, positions[targets.size()]);
      targets.forEach(target -> target.add(forAll));
    }
  }

  /** Selects one target's rows without a branch, and returns their count. */
  private int select(int target, int rows) {
    int count = 0;
    for (int row = 0; row < rows; row++) {
      selected[count] = row;
      count += ((targetOfRow[row] ^ target) - 1) >>> 31;
    }
    return count;
  }

  /**
   * Overrides the target of rows with skewed keys. An index one past the last target means all
   * targets.
   */
  private void redirectSkewed(long[] hashes) {
    for (long hash : spread) {
      for (int row = 0; row < hashes.length; row++) {
        if (hashes[row] == hash) {
          turn = turn + 1 == targets.size() ? 0 : turn + 1;
          targetOfRow[row] = turn;
        }
      }
    }
    for (long hash : copied) {
      for (int row = 0; row < hashes.length; row++) {
        targetOfRow[row] = hashes[row] == hash ? targets.size() : targetOfRow[row];
      }
    }
  }

  @Override
  public void finish() {
    targets.forEach(Sink::finish);
  }

  @Override
  public CompletableFuture<?> unwanted() {
    return CompletableFuture.allOf(
        targets.stream().map(Sink::unwanted).toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public void close() {
    targets.forEach(Sink::close);
  }
}
