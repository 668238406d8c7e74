package dev.weft.worker.exchange;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.worker.pipeline.Sink;
import dev.weft.worker.vector.Positions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Divides rows among sinks, so that equal keys meet. */
public final class HashRouter implements Sink {
  private final List<Integer> keys;
  private final List<Type> keyTypes;
  private final List<Sink> targets;
  private final int[] targetOfBucket;
  private final int rotation;

  private HashRouter(
      List<Type> types,
      List<Integer> keys,
      List<Sink> targets,
      int[] targetOfBucket,
      int rotation) {
    this.keys = keys;
    this.keyTypes = keys.stream().map(types::get).toList();
    this.targets = targets;
    this.targetOfBucket = targetOfBucket;
    this.rotation = rotation;
  }

  /** Routes by the bucket function. */
  static HashRouter toTasks(
      List<Type> types, List<Integer> keys, List<Sink> targets, int[] targetOfBucket) {
    return new HashRouter(types, keys, targets, targetOfBucket, 0);
  }

  /** Routes evenly by the half of the hash that did not bring the rows to this node. */
  public static HashRouter toDrivers(List<Type> types, List<Integer> keys, List<Sink> targets) {
    return new HashRouter(types, keys, targets, Positions.all(targets.size()), Integer.SIZE);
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
    int[] targetOfRow = new int[hashes.length];
    int[] counts = new int[targets.size()];
    for (int row = 0; row < hashes.length; row++) {
      int bucket =
          BucketFunction.bucket(Long.rotateLeft(hashes[row], rotation), targetOfBucket.length);
      targetOfRow[row] = targetOfBucket[bucket];
      counts[targetOfRow[row]]++;
    }
    int[][] positions = new int[counts.length][];
    Arrays.setAll(positions, target -> new int[counts[target]]);
    for (int row = hashes.length - 1; row >= 0; row--) {
      positions[targetOfRow[row]][--counts[targetOfRow[row]]] = row;
    }
    for (int target = 0; target < positions.length; target++) {
      if (positions[target].length > 0) {
        targets.get(target).add(Positions.keep(block, positions[target]));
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
