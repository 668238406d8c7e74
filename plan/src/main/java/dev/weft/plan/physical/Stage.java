package dev.weft.plan.physical;

import java.util.List;
import java.util.stream.Stream;

/**
 * A tree of operators that runs as one task on each of some nodes, and what becomes of its rows.
 */
public record Stage(int id, PlanNode root, Placement placement, Output output) {
  /** Where the tasks run. */
  public sealed interface Placement {
    /** One task, on the initiator's node. */
    record Single() implements Placement {}

    /** A task on every live node. */
    record AllNodes() implements Placement {}

    /**
     * A task on every node that owns some of {@code count} buckets. Those buckets are the task's
     * splits.
     */
    record Buckets(int count) implements Placement {}
  }

  /** How rows reach the tasks of the one stage that has a {@link PlanNode.Receive} for this one. */
  public sealed interface Output {
    /** To the reader's only task; or, if the reader is a level of a tree, to one of its tasks. */
    record Gather() implements Output {}

    /**
     * To every task.
     *
     * @param join names the join whose build side this is, should the query be planned again
     * @param mostRows past these, a task reports that the estimate was far too low
     */
    record Broadcast(int join, long mostRows) implements Output {
      public static final Broadcast OF_ANY_SIZE = new Broadcast(0, Long.MAX_VALUE);
    }

    /**
     * By the bucket function of the key columns: to the bucket's owner if the reader is placed by
     * buckets, and otherwise evenly. Rows with a NULL in the key are hashed too, so that equal keys
     * always meet.
     *
     * @param spread the hashes of skewed keys, whose rows are distributed round-robin instead
     * @param copied the same hashes on the join's other side, whose rows go to every task
     */
    record Hash(List<Integer> keys, List<Long> spread, List<Long> copied) implements Output {
      public Hash(List<Integer> keys) {
        this(keys, List.of(), List.of());
      }
    }

    /** The rows are materialized on their node, for each {@link PlanNode.Reread} of this stage. */
    record Keep() implements Output {}

    /** Each block to any one task, preferably on the same node. */
    record Anywhere() implements Output {}
  }

  /** Every operator of the stage, the root first. */
  public Stream<PlanNode> operators() {
    return root.operators();
  }
}
