package dev.weft.initiator.dispatch;

import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.shuffle.Exchanges;
import dev.weft.shuffle.Messenger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Starts queries: one request to each node that has a task, and no other round trip. */
public final class Dispatcher {
  private static final int FIRST_ATTEMPT = 0;

  private final Messenger messenger;
  private final Exchanges exchanges;
  private final ClusterView cluster;
  private final Set<RunningQuery> running = ConcurrentHashMap.newKeySet();

  public Dispatcher(Messenger messenger, Exchanges exchanges, ClusterView cluster) {
    this.messenger = messenger;
    this.exchanges = exchanges;
    this.cluster = cluster;
    cluster.onNodeLost(node -> running.forEach(query -> query.nodeLost(node)));
    messenger.handle(
        QueryRequest.Oversized.class,
        report -> {
          running.stream()
              .filter(query -> query.id().equals(report.query()))
              .forEach(query -> query.oversized(report.join()));
          return CompletableFuture.completedFuture(Reply.DONE);
        });
  }

  /**
   * The caller must close the result, and plan again if it ends as {@link RunningQuery#oversized}.
   */
  public RunningQuery start(MasterReply.Planned planned, SessionState session, long connectionId) {
    QueryRequest.Run run = prepare(planned, session, connectionId);
    return start(run, run.nodes(), true);
  }

  /**
   * Starts only this node's tasks, and gives the rows of its task of stage 0. Whoever prepared the
   * request starts and watches the other nodes. The caller must close the result.
   */
  public RunningQuery startHere(QueryRequest.Run run) {
    return start(run, List.of(messenger.address()), false);
  }

  /** Gives a query its id, its parameters and its nodes. */
  public QueryRequest.Run prepare(
      MasterReply.Planned planned, SessionState session, long connectionId) {
    PhysicalPlan plan = planned.plan();
    List<Value> parameters = bind(planned, session, connectionId);
    Catalog catalog = cluster.catalog();
    if (catalog.version() < plan.catalogVersion()) {
      catalog = cluster.latestCatalog();
    }
    NodeAddress here = messenger.address();
    return new QueryRequest.Run(
        UUID.randomUUID().toString(),
        FIRST_ATTEMPT,
        plan,
        parameters,
        TaskAssignment.of(plan, parameters, catalog, cluster.liveNodes(), here),
        here,
        session);
  }

  private RunningQuery start(QueryRequest.Run run, List<NodeAddress> nodes, boolean replaceable) {
    RunningQuery query =
        new RunningQuery(run, nodes, replaceable, messenger, exchanges, running::remove);
    running.add(query);
    query.start();
    return query;
  }

  private static List<Value> bind(
      MasterReply.Planned planned, SessionState session, long connectionId) {
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    return planned.plan().parameters().stream()
        .map(
            slot ->
                switch (slot.source()) {
                  case NOW -> Value.of(now);
                  case USER -> Value.of(session.user());
                  case CONNECTION_ID -> Value.of(connectionId);
                  case LITERAL -> planned.literals().get(slot.literal());
                })
        .toList();
  }
}
