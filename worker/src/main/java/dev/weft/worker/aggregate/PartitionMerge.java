package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The second phase of an aggregation, in one lane. It claims a partition, merges its pages, which
 * frees them, and emits its groups. The partitions are of about one size, so the table that grew
 * for the first serves for all. One whose groups do not fit in memory is partitioned again.
 */
final class PartitionMerge implements Operator {
  /**
   * A table this small is never split. Partitions under half of it are merged together, so that
   * their blocks are not tiny.
   */
  private static final long SMALL_BYTES = 256 << 10;

  /** By then the hashes have no more bits to tell keys apart. */
  private static final int LAST_LEVEL = 4;

  private final PlanNode.Aggregate plan;
  private final Workspace space;
  private final GroupPartitions partitions;
  private final Groups groups;
  private @Nullable GroupPartition partition;
  private @Nullable GroupPartitions overflow;
  private @Nullable Operator ofOverflow;
  private boolean emitting;

  PartitionMerge(PlanNode.Aggregate plan, Workspace space, GroupPartitions partitions) {
    this.plan = plan;
    this.space = space;
    this.partitions = partitions;
    groups = new Groups(plan, space);
  }

  @Override
  public Step next() {
    if (ofOverflow != null) {
      Step step = ofOverflow.next();
      if (!(step instanceof Step.End)) {
        return step;
      }
      closeOverflow();
    } else if (emitting) {
      Block block = groups.poll();
      if (block != null) {
        return Step.of(block);
      }
      groups.clear();
      emitting = false;
    } else if (partition == null) {
      partition = partitions.claim();
      if (partition == null) {
        emitting = groups.size() > 0;
        return emitting ? Step.AGAIN : Step.END;
      }
    } else if (partition.mergeNext(groups)) {
      makeRoom();
    } else {
      endPartition();
    }
    return Step.AGAIN;
  }

  private void makeRoom() {
    if (groups.bytes() < SMALL_BYTES || groups.size() == 1 || groups.mayGrow()) {
      return;
    }
    partitions.spill();
    if (!groups.mayGrow() && partitions.level() < LAST_LEVEL) {
      overflow = overflow == null ? partitions.nextLevel() : overflow;
      groups.moveTo(overflow);
    }
  }

  private void endPartition() {
    partition = null;
    if (overflow == null) {
      emitting = groups.bytes() >= SMALL_BYTES / 2;
      return;
    }
    groups.moveTo(overflow);
    groups.release();
    ofOverflow = new PartitionMerge(plan, space, overflow);
  }

  private void closeOverflow() {
    if (ofOverflow != null) {
      ofOverflow.close();
      ofOverflow = null;
    }
    if (overflow != null) {
      overflow.close();
      overflow = null;
    }
  }

  @Override
  public void close() {
    groups.close();
    closeOverflow();
  }
}
