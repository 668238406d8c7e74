package dev.weft.initiator.dispatch;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.RebalanceState;
import dev.weft.catalog.ResourceGroup;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.ScanId;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.exchange.Exchanges;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Starts queries, with one request to each node that has a task. A query that reads buckets on
 * several nodes first pins a snapshot on them.
 */
public final class Dispatcher implements AutoCloseable {
  private static final double TOLERATED_ERROR = 4;
  private static final long HARMLESS_ERROR_ROWS = 10_000;

  private final Messenger messenger;
  private final Exchanges exchanges;
  private final ClusterView cluster;
  private final SplitAssigner splits;
  private final MasterClient master;
  private final Admission admission;
  private final SnapshotPinning pinning;
  private final Map<String, RunningQuery> running = new ConcurrentHashMap<>();

  public Dispatcher(
      Messenger messenger, Exchanges exchanges, ClusterView cluster, SplitAssigner splits) {
    this.messenger = messenger;
    this.exchanges = exchanges;
    this.cluster = cluster;
    this.splits = splits;
    master = new MasterClient(messenger, cluster);
    admission = new Admission(messenger, master);
    pinning = new SnapshotPinning(messenger);
    cluster.onNodeLost(node -> running.values().forEach(query -> query.nodeLost(node)));
    messenger.handle(
        QueryRequest.Oversized.class,
        report -> {
          find(report.query()).ifPresent(query -> query.oversized(report.join()));
          return CompletableFuture.completedFuture(Reply.DONE);
        });
    messenger.handle(
        QueryRequest.ScanEnded.class,
        news ->
            CompletableFuture.completedFuture(
                new QueryReply.Flag(
                    find(news.query()).filter(query -> query.quorum().ended(news)).isPresent())));
  }

  public MasterClient master() {
    return master;
  }

  public SnapshotPinning pinning() {
    return pinning;
  }

  /** Queues a query in its session's resource group. The caller must close the result. */
  public AdmissionTicket enter(PhysicalPlan plan, SessionState session) {
    return admission.enter(plan, ResourceGroup.of(session, cluster.catalog().groups()));
  }

  /**
   * The caller must close the result, and plan again if it ends as {@link RunningQuery#oversized}.
   */
  public RunningQuery start(
      MasterReply.Planned planned, SessionState session, Origin origin, Attempt attempt) {
    QueryRequest.Run run = prepare(planned, session, origin, attempt);
    return start(run, run.nodes(), true);
  }

  /**
   * Tells the masters of the estimates that a finished query has proved far out, so that its next
   * run gets another plan.
   */
  public void review(TaskReports reports) {
    QueryRequest.Run run = reports.run();
    List<Caption> guessed =
        run.plan().captions().stream().filter(caption -> caption.guess() != null).toList();

    if (guessed.isEmpty()
        || run.plan().stages().stream().flatMap(Stage::operators).anyMatch(Dispatcher::endsEarly)) {
      return;
    }
    for (Caption scan : guessed) {
      long rows =
          reports.ended().stream()
              .filter(task -> task.task().stage() == scan.stage())
              .mapToLong(task -> task.operators().get(scan.operator()).rows())
              .sum();
      double factor = (double) rows / (double) scan.rows();
      if (rows > 0
          && Math.abs(rows - scan.rows()) > HARMLESS_ERROR_ROWS
          && Math.max(factor, 1 / factor) > TOLERATED_ERROR) {
        master.tell(
            new MasterRequest.Misjudged(
                run.session().login(), requireNonNull(scan.guess()), factor));
      }
    }
  }

  /**
   * Prepares the retry of a failed attempt, by pinging the nodes to find those to avoid. It blocks.
   */
  public Attempt after(Attempt failed) {
    List<NodeAddress> others =
        cluster.liveNodes().stream().filter(node -> !node.equals(messenger.address())).toList();
    return new Attempt(failed.number() + 1, FailureDetector.silent(messenger, others));
  }

  /**
   * Starts only this node's tasks, and gives the rows of its task of stage 0. Whoever prepared the
   * request starts and watches the other nodes. The caller must close the result.
   */
  public RunningQuery startHere(QueryRequest.Run run) {
    return start(run, List.of(messenger.address()), false);
  }

  /**
   * Gives a query its id, its parameters and its nodes. It blocks, and the result must be run or
   * cancelled.
   */
  public QueryRequest.Run prepare(
      MasterReply.Planned planned, SessionState session, Origin origin, Attempt attempt) {
    PhysicalPlan plan = planned.plan();
    Settings settings = session.settings();
    List<Value> parameters = bind(planned, session, origin.connectionId());
    Catalog catalog = cluster.catalogSince(plan.catalogVersion());
    if (plan.soleNode() && catalog.nodes().size() > 1) {
      throw new WeftException(
          ErrorCode.UNEXPECTED_CLUSTER,
          "The query was planned for one node, and another has joined");
    }
    NodeAddress here = messenger.address();
    Set<ScanId> optional =
        settings.get(Settings.MIN_SCAN_PERCENT) < 100 ? OptionalScans.of(plan) : Set.of();
    List<NodeAddress> live =
        cluster.liveNodes().stream()
            .filter(node -> !attempt.avoided().contains(node) && splits.mayWork(node, catalog))
            .toList();
    // The initiator can work even while its own lease is being renewed.
    List<NodeAddress> workers = live.isEmpty() ? List.of(here) : live;
    TaskAssignment assignment =
        new TaskAssignment(
            splits,
            new SplitAssigner.Query(plan, parameters, settings, catalog, workers, here, optional));
    List<List<QueryRequest.Task>> tasks = new ArrayList<>(assignment.tasks());
    List<Stage> relays = RelayTree.add(plan, tasks, settings.get(Settings.TREE_FAN_IN).intValue());
    ResourceGroup group = ResourceGroup.of(session, catalog.groups());
    String id = UUID.randomUUID().toString();
    return new QueryRequest.Run(
        id,
        attempt.number(),
        plan,
        parameters,
        tasks,
        here,
        group.confine(session),
        new QueryRequest.Schedule(
            relays,
            assignment.slots(),
            group.priority(),
            catalog.version(),
            pin(id, catalog, plan, tasks),
            optional,
            origin.queryId()));
  }

  /**
   * Whether a retry would find the buckets that this failure missed: they have moved, or are about
   * to be taken over. It blocks briefly.
   */
  public boolean mayFindBuckets(WeftException failure, Duration sinceFirstTry) {
    boolean moved = failure.code() == ErrorCode.UNEXPECTED_CLUSTER;
    if (sinceFirstTry.compareTo(RebalanceState.LONGEST_TAKEOVER) > 0
        || !(moved
            || (failure.code() == ErrorCode.ALL_REPLICAS_LOST
                && cluster.catalog().storage().allowsTakeover()))) {
      return false;
    }
    long known = cluster.catalog().version();
    if (cluster.latestCatalog().version() == known) {
      // A node that is only restarting comes back with no change of the catalog.
      Waiting.until(
          cluster, Duration.ofMillis(moved ? 20 : 200), () -> cluster.catalog().version() != known);
    }
    return true;
  }

  /** Whether a table with buckets that a plan reads has left the catalog, or has another id. */
  public boolean isOutdated(PhysicalPlan plan) {
    Catalog catalog = cluster.latestCatalog();
    return plan.scans().values().stream()
        .flatMap(scan -> scan.sql().tableIds().stream())
        .anyMatch(id -> catalog.table(id).isEmpty());
  }

  /**
   * Pins a snapshot on the nodes that read buckets. Returns false, and pins nothing, if there is at
   * most one.
   */
  private boolean pin(
      String query, Catalog catalog, PhysicalPlan plan, List<List<QueryRequest.Task>> tasks) {
    Set<Long> tableIds = new HashSet<>();
    Set<NodeAddress> readers = new LinkedHashSet<>();
    plan.scans()
        .forEach(
            (id, scan) -> {
              Set<Long> read = scan.sql().tableIds();
              if (!read.isEmpty()) {
                tableIds.addAll(read);
                tasks.get(id.stage()).forEach(task -> readers.add(task.node()));
              }
            });
    if (readers.size() > 1) {
      pinning.pin(query, catalog, List.copyOf(readers), tableIds);
    }
    return readers.size() > 1;
  }

  private RunningQuery start(QueryRequest.Run run, List<NodeAddress> nodes, boolean replaceable) {
    RunningQuery query =
        new RunningQuery(
            run, nodes, replaceable, messenger, exchanges, _ -> running.remove(run.query()));
    running.put(run.query(), query);
    query.start();
    return query;
  }

  /** Whether it is a LIMIT that stops its scans before they have given all their rows. */
  private static boolean endsEarly(PlanNode operator) {
    return operator instanceof PlanNode.Limit limit
        && !(limit.input() instanceof PlanNode.Sort)
        && !(limit.input() instanceof PlanNode.Receive merge && !merge.order().isEmpty());
  }

  private Optional<RunningQuery> find(String id) {
    return Optional.ofNullable(running.get(id));
  }

  private static List<Value> bind(
      MasterReply.Planned planned, SessionState session, long connectionId) {
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    return planned.plan().parameters().stream()
        .map(
            parameter ->
                switch (parameter.source()) {
                  case NOW -> Value.of(now);
                  case USER -> Value.of(session.user());
                  case CONNECTION_ID -> Value.of(connectionId);
                  case LITERAL -> planned.literals().get(parameter.literal());
                })
        .toList();
  }

  @Override
  public void close() {
    admission.close();
  }
}
