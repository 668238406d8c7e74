package dev.weft.initiator.dispatch;

import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.physical.ParameterSlot;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.shuffle.Exchanges;
import dev.weft.shuffle.Messenger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.UUID;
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
  }

  /** The caller must close the result. */
  public RunningQuery start(PhysicalPlan plan, SessionState session, long connectionId) {
    QueryRequest.Run run = prepare(plan, session, connectionId);
    return start(run, run.nodes());
  }

  /**
   * Starts only this node's tasks, and gives the rows of its task of stage 0. Whoever prepared the
   * request starts and watches the other nodes. The caller must close the result.
   */
  public RunningQuery startHere(QueryRequest.Run run) {
    return start(run, List.of(messenger.address()));
  }

  /** Gives a query its id, its parameters and its nodes. */
  public QueryRequest.Run prepare(PhysicalPlan plan, SessionState session, long connectionId) {
    Catalog catalog = cluster.catalog();
    if (catalog.version() < plan.catalogVersion()) {
      catalog = cluster.latestCatalog();
    }
    NodeAddress here = messenger.address();
    return new QueryRequest.Run(
        UUID.randomUUID().toString(),
        FIRST_ATTEMPT,
        plan,
        bind(plan.parameters(), session, connectionId),
        TaskAssignment.of(plan, catalog, cluster.liveNodes(), here),
        here,
        session);
  }

  private RunningQuery start(QueryRequest.Run run, List<NodeAddress> nodes) {
    RunningQuery query = new RunningQuery(run, nodes, messenger, exchanges, running::remove);
    running.add(query);
    query.start();
    return query;
  }

  private static List<Value> bind(
      List<ParameterSlot> slots, SessionState session, long connectionId) {
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    return slots.stream()
        .map(
            slot ->
                switch (slot.source()) {
                  case NOW -> Value.of(now);
                  case USER -> Value.of(session.user());
                  case CONNECTION_ID -> Value.of(connectionId);
                })
        .toList();
  }
}
