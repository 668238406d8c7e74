package dev.weft.plan.message;

import dev.weft.block.type.Value;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.ScanId;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.SessionState;
import java.util.List;
import java.util.Set;

/** The messages of a running query. */
public sealed interface QueryRequest<R extends Reply> extends Request<R> {
  /**
   * Starts all of a query's tasks on one node. The reply comes when they have all ended, or with
   * the first failure.
   *
   * @param tasks for each stage, all its tasks on every node, so that senders know their receivers
   *     Those of the schedule's relays follow those of the plan
   * @param initiator the node that took the statement
   */
  record Run(
      String query,
      int attempt,
      PhysicalPlan plan,
      List<Value> parameters,
      List<List<Task>> tasks,
      NodeAddress initiator,
      SessionState session,
      Schedule schedule)
      implements QueryRequest<QueryReply.Reports> {
    /** Each task of stage 0 is read on its own node, by task 0 of this stage. */
    public static final int CLIENT_STAGE = -1;

    /** One of the plan, or a relay. */
    public Stage stage(int id) {
      int planned = plan.stages().size();
      return id < planned ? plan.stages().get(id) : schedule.relays().get(id - planned);
    }

    /** The nodes that have a task. */
    public List<NodeAddress> nodes() {
      return tasks.stream().flatMap(List::stream).map(Task::node).distinct().toList();
    }
  }

  /**
   * What the dispatcher has decided of a query, besides where its tasks run.
   *
   * @param relays stages that merge the rows of a gathering stage, or of another relay, on their
   *     way
   * @param slots the most threads that it has a use for on a node
   * @param priority its resource group's
   * @param catalogVersion the one by which buckets were given to tasks
   * @param pinned whether it reads at the time of a {@link Pin}, and not at each node's present
   * @param optional the scans that need not be read in every task
   * @param queryId the one that its client knows, for the log; empty if it has no client
   */
  record Schedule(
      List<Stage> relays,
      int slots,
      int priority,
      long catalogVersion,
      boolean pinned,
      Set<ScanId> optional,
      String queryId) {
    /** Queries with a higher number get only the processor time that others leave. */
    public static final int USUAL_PRIORITY = 5;
  }

  /**
   * Where a task runs, and the buckets that it scans and that rows are hashed to.
   *
   * @param absent those of the splits whose owner is down, so that they cannot be scanned
   */
  record Task(NodeAddress node, List<Integer> splits, Set<Integer> absent) {
    public Task(NodeAddress node, List<Integer> splits) {
      this(node, splits, Set.of());
    }

    public List<Integer> present() {
      return absent.isEmpty()
          ? splits
          : splits.stream().filter(split -> !absent.contains(split)).toList();
    }
  }

  /**
   * Has a node keep some tables as they were at a time, and as a catalog version places them, for a
   * query. The reply has that time, or a later one if that is the earliest that the node still has.
   */
  record Pin(
      String query, NodeAddress initiator, long catalogVersion, long time, Set<Long> tableIds)
      implements QueryRequest<QueryReply.Time> {}

  /** Asks a node whether its own task has had its answer to a scan. */
  record Answered(String query, ScanId scan) implements QueryRequest<QueryReply.Flag> {}

  /**
   * Tells the initiator that a task holds all its rows of an optional scan, or cannot get them. The
   * reply says whether they are needed.
   */
  record ScanEnded(String query, ScanId scan, int task, boolean read)
      implements QueryRequest<QueryReply.Flag> {}

  /** Tells a node that its rows of an optional scan are not needed. */
  record DropScan(String query, ScanId scan) implements QueryRequest<Reply.Done> {}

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

  /** Asks what a query's tasks on a node have done so far. It has none once they have ended. */
  record Progress(String query) implements QueryRequest<QueryReply.Reports> {}
}
