package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Partitions;
import dev.weft.worker.spill.Workspace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hash aggregation. A partial aggregation flushes its groups early when memory is short, and passes
 * rows through for a while when nearly every row is its own group. A final aggregation that runs
 * out of memory spills: it takes no new groups, their rows go to hash partitions on disk, and each
 * partition is then aggregated recursively.
 */
public final class Aggregate implements Operator {
  /** The rows after which a partial aggregation checks whether it reduces its input. */
  private static final long TRIAL_ROWS = 200_000;

  /** With more groups for each row than this, grouping costs more than it saves. */
  private static final double USELESS_RATIO = 0.9;

  /** The rows that pass through ungrouped after a failed trial, before the next one. */
  private static final long BYPASS_ROWS = 10 * TRIAL_ROWS;

  private static final long MOST_PARTIAL_BYTES = 64 << 20;

  /**
   * The peak memory of a resize, as a multiple: arrays double, and the old ones live until they are
   * copied.
   */
  private static final int GROWTH = 3;

  private final Operator input;
  private final PlanNode.Aggregate plan;
  private final List<Type> inputTypes;
  private final Workspace space;
  private final int level;
  private final Reservation memory;
  private @Nullable Groups groups;
  private long rowsGrouped;
  private long rowsToBypass;
  private boolean flushing;
  private boolean ended;
  private @Nullable Partitions overflow;
  private int nextPartition;
  private @Nullable Operator ofPartition;

  public Aggregate(Operator input, PlanNode.Aggregate plan, Workspace space) {
    this(input, plan, space, 0);
  }

  private Aggregate(Operator input, PlanNode.Aggregate plan, Workspace space, int level) {
    this.input = input;
    this.plan = plan;
    this.inputTypes = plan.input().types();
    this.space = space;
    this.level = level;
    this.memory = space.reservation("an aggregation");
  }

  @Override
  public Step next() {
    if (groups == null) {
      if (ended) {
        return overflow == null ? Step.END : fromDisk(overflow);
      }
      groups = new Groups(plan, inputTypes, rowsToBypass <= 0, memory);
    }
    if (flushing) {
      Block block = groups.poll();
      if (block != null) {
        return Step.of(block);
      }
      reset();
      return Step.AGAIN;
    }
    switch (input.next()) {
      case Step.Rows(Block block) -> add(block, groups);
      case Step.End _ -> {
        ended = true;
        flushing = true;
        memory.settle();
      }
      case Step.Wait wait -> {
        return wait;
      }
    }
    return Step.AGAIN;
  }

  private void add(Block block, Groups held) {
    if (plan.keys().isEmpty() || plan.partial()) {
      held.add(block);
      flushing = !plan.keys().isEmpty() && shouldFlush(block.rows(), held.size());
      return;
    }
    // The first block is always taken, so that each level has fewer groups left than the last.
    if (overflow == null
        && (space.forced() || (held.size() > 0 && !memory.promise(GROWTH * memory.bytes())))) {
      memory.settle();
      overflow =
          new Partitions(
              space, inputTypes, plan.keys().stream().map(inputTypes::get).toList(), level);
    }
    if (overflow == null) {
      held.add(block);
    } else {
      Block others = held.addKnown(block);
      overflow.add(others, others.select(plan.keys()));
    }
  }

  private Step fromDisk(Partitions partitions) {
    if (ofPartition == null) {
      if (nextPartition == Partitions.COUNT) {
        return Step.END;
      }
      ofPartition =
          new Aggregate(partitions.reader(nextPartition++), plan, space.unforced(), level + 1);
    }
    Step step = ofPartition.next();
    if (!(step instanceof Step.End)) {
      return step;
    }
    ofPartition.close();
    ofPartition = null;
    return Step.AGAIN;
  }

  private boolean shouldFlush(int rowsAdded, int groupCount) {
    if (rowsToBypass > 0) {
      rowsToBypass -= rowsAdded;
      return true;
    }
    rowsGrouped += rowsAdded;
    if (rowsGrouped >= TRIAL_ROWS && groupCount > USELESS_RATIO * (double) rowsGrouped) {
      rowsToBypass = BYPASS_ROWS;
      return true;
    }
    return memory.bytes() > MOST_PARTIAL_BYTES || !memory.promise(GROWTH * memory.bytes());
  }

  private void reset() {
    groups = null;
    rowsGrouped = 0;
    flushing = false;
    memory.clear();
  }

  @Override
  public void close() {
    reset();
    input.close();
    if (ofPartition != null) {
      ofPartition.close();
    }
    if (overflow != null) {
      overflow.close();
    }
  }
}
