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
   * @param tasks for each stage, all its tasks on every node, so that senders know their receivers.
   *     The schedule's relay stages follow the plan's stages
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

    /** The stage with this id: one of the plan, or a relay. */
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
   * The dispatcher's decisions about a query, besides where its tasks run.
   *
   * @param relays the stages of a merge tree, each of which merges the rows of a gathering stage or
   *     of another relay
   * @param slots the most query threads that it can use on a node
   * @param priority its resource group's
   * @param catalogVersion the version by which buckets were assigned to tasks
   * @param pinned whether it reads at the timestamp of a {@link Pin}, and not at each node's
   *     present
   * @param optional the scans that a partial answer need not read in every task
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
   * Pins a snapshot for a query: has a node keep some tables as they were at a timestamp, and as a
   * catalog version places them. The reply has that timestamp, or a later one if that is the
   * earliest that the node still has.
   */
  record Pin(
      String query, NodeAddress initiator, long catalogVersion, long time, Set<Long> tableIds)
      implements QueryRequest<QueryReply.Time> {}

  /**
   * Asks a node whether its task of a scan has got its answer from ClickHouse, to detect
   * stragglers.
   */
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

  /**
   * Tells the initiator that a broadcast has exceeded its {@code mostRows}. The broadcast goes on
   * meanwhile.
   */
  record Oversized(String query, int join) implements QueryRequest<Reply.Done> {}

  /** Asks what a query's tasks on a node have done so far. It has none once they have ended. */
  record Progress(String query) implements QueryRequest<QueryReply.Reports> {}

  /**
   * Asks what the tasks of a query that failed or was cancelled had done on a node by then. A node
   * answers it once.
   */
  record Remains(String query) implements QueryRequest<QueryReply.Reports> {}
}
