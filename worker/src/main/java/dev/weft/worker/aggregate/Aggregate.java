package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hash aggregation. A partial one gives its groups away early when memory is short, and stops
 * grouping for a while when nearly every row is a group of its own.
 */
public final class Aggregate implements Operator {
  /** The rows after which a partial aggregation is judged. */
  private static final long TRIAL_ROWS = 200_000;

  /** With more groups for each row than this, grouping costs more than it saves. */
  private static final double USELESS_RATIO = 0.9;

  /** The rows that then pass ungrouped before the next trial. */
  private static final long BYPASS_ROWS = 10 * TRIAL_ROWS;

  private static final long MOST_PARTIAL_BYTES = 64 << 20;

  /** Flushing less than this would relieve nobody. */
  private static final long LEAST_BYTES_TO_FLUSH = 64 << 10;

  private final Operator input;
  private final PlanNode.Aggregate plan;
  private final List<Type> inputTypes;
  private final QueryMemory queryMemory;
  private final Reservation memory;
  private @Nullable Groups groups;
  private long rowsGrouped;
  private long rowsToBypass;
  private boolean flushing;
  private boolean ended;

  public Aggregate(Operator input, PlanNode.Aggregate plan, QueryMemory memory) {
    this.input = input;
    this.plan = plan;
    this.inputTypes = plan.input().types();
    this.queryMemory = memory;
    this.memory = memory.reservation("an aggregation");
  }

  @Override
  public Step next() {
    if (groups == null) {
      if (ended) {
        return Step.END;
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
      case Step.Rows(Block block) -> {
        groups.add(block);
        flushing =
            plan.partial() && !plan.keys().isEmpty() && shouldFlush(block.rows(), groups.size());
      }
      case Step.End _ -> {
        ended = true;
        flushing = true;
      }
      case Step.Wait wait -> {
        return wait;
      }
    }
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
    return memory.bytes() > MOST_PARTIAL_BYTES
        || (memory.bytes() > LEAST_BYTES_TO_FLUSH && queryMemory.underPressure());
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
  }
}
