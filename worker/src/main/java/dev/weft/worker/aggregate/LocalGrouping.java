package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Workspace;

/**
 * The first phase of an aggregation, in one lane. Rows are grouped in a table of the lane's own,
 * which is emptied into the shared partitions whenever it outgrows the cache. While few rows meet
 * their group there, they are passed to the partitions without a lookup.
 */
final class LocalGrouping implements Operator {
  /** A table that may come to hold all groups can grow to a share of the last-level cache. */
  private static final long LARGE_TABLE_BYTES = 16 << 20;

  /** Any other only catches frequent and clustered keys, and stays in the second-level cache. */
  private static final long SMALL_TABLE_BYTES = 512 << 10;

  /** With more groups for each row than this, lookups cost more than they save. */
  private static final double USELESS_RATIO = 0.6;

  /** The rows that skip the lookup after a useless table, before the next is tried. */
  private static final long BYPASS_ROWS = 1 << 20;

  private final Operator input;
  private final Groups groups;
  private final GroupPartitions partitions;
  private final boolean keyless;
  private final boolean forced;

  private final boolean onlyLane;

  private boolean emptiedBefore;
  private long rowsInTable;
  private long rowsToBypass;
  private boolean ended;

  LocalGrouping(
      Operator input,
      PlanNode.Aggregate plan,
      Workspace space,
      GroupPartitions partitions,
      boolean onlyLane) {
    this.input = input;
    this.partitions = partitions;
    groups = new Groups(plan, space);
    keyless = plan.keys().isEmpty();
    forced = space.forced();
    this.onlyLane = onlyLane;
  }

  /**
   * It gives rows only if its table has had every row of the aggregation, and leaves the partitions
   * empty then.
   */
  @Override
  public Step next() {
    if (ended) {
      Block block = groups.poll();
      return block == null ? Step.END : Step.of(block);
    }
    if (groups.size() == 0 && partitions.compactNext(groups)) {
      return Step.AGAIN;
    }
    switch (input.next()) {
      case Step.Rows(Block block) -> add(block);
      case Step.End _ -> finish();
      case Step.Wait wait -> {
        return wait;
      }
    }
    return Step.AGAIN;
  }

  private void add(Block block) {
    if (rowsToBypass > 0) {
      groups.append(block);
    } else {
      groups.add(block);
    }
    rowsInTable += block.rows();
    if (keyless) {
      return;
    }
    boolean full = forced || (groups.bytes() > SMALL_TABLE_BYTES && !mayHoldAll());
    if (!full && groups.mayGrow()) {
      return;
    }
    if (rowsToBypass > 0) {
      rowsToBypass -= rowsInTable;
    } else if (groups.size() > USELESS_RATIO * (double) rowsInTable) {
      rowsToBypass = BYPASS_ROWS;
    }
    boolean large = groups.bytes() > LARGE_TABLE_BYTES / 4;
    groups.moveTo(partitions);
    if (!full || large) {
      groups.release();
    }
    rowsInTable = 0;
    emptiedBefore = true;
  }

  /**
   * Whether all groups are likely to fit a large table. The first table judges by the birthday
   * bound: n rows of d equally likely keys have about n² / 2d repeats.
   */
  private boolean mayHoldAll() {
    if (rowsToBypass > 0 || groups.bytes() > LARGE_TABLE_BYTES) {
      return false;
    }
    if (emptiedBefore) {
      return partitions.sampledBytes() < LARGE_TABLE_BYTES / 2;
    }
    double size = groups.size();
    double likelyGroups = size * size / (2.0 * (double) (rowsInTable - groups.size() + 1));
    return likelyGroups * (double) groups.bytes() / size < LARGE_TABLE_BYTES;
  }

  private void finish() {
    ended = true;
    if (keyless) {
      groups.addEmptyGroup();
    }
    groups.settle();
    if (emptiedBefore || !onlyLane) {
      groups.moveTo(partitions);
    }
  }

  @Override
  public void close() {
    groups.close();
    input.close();
  }
}
