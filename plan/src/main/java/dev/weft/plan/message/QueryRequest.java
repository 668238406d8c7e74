package dev.weft.plan.message;

import dev.weft.block.type.Value;
import dev.weft.plan.physical.PhysicalPlan;
import java.util.List;

/** The messages of a running query. */
public sealed interface QueryRequest<R extends Reply> extends Request<R> {
  /**
   * Starts all of a query's tasks on one node. The reply comes when they have all ended, or with
   * the first failure.
   *
   * @param tasks for each stage, all its tasks on every node, so that senders know their receivers
   * @param initiator the node that took the statement
   */
  record Run(
      String query,
      int attempt,
      PhysicalPlan plan,
      List<Value> parameters,
      List<List<Task>> tasks,
      NodeAddress initiator,
      SessionState session)
      implements QueryRequest<QueryReply.Finished> {
    /** Each task of stage 0 is read on its own node, by task 0 of this stage. */
    public static final int CLIENT_STAGE = -1;

    /** The nodes that have a task. */
    public List<NodeAddress> nodes() {
      return tasks.stream().flatMap(List::stream).map(Task::node).distinct().toList();
    }
  }

  /** Where a task runs, and the buckets that it scans and that rows are hashed to. */
  record Task(NodeAddress node, List<Integer> splits) {}

  /**
   * Ends a query's tasks on a node and frees all that they hold. It may arrive twice, or before
   * {@link Run}.
   */
  record Cancel(String query) implements QueryRequest<Reply.Done> {}

  /** One task's part of a runtime filter. It may arrive before {@link Run}. */
  record FilterPart(TaskId sender, int runtimeFilter, byte[] summary)
      implements QueryRequest<Reply.Done> {}

  /** Tells the initiator that a broadcast has passed its {@code mostRows}. It goes on meanwhile. */
  record Oversized(String query, int join) implements QueryRequest<Reply.Done> {}

  /** Asks how far a query's scans on a node have come. */
  record Progress(String query) implements QueryRequest<QueryReply.Scanned> {}
}
