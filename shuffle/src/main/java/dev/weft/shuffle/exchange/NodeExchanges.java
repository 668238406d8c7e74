package dev.weft.shuffle.exchange;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.TaskId;
import dev.weft.shuffle.wire.Connection;
import dev.weft.shuffle.wire.Frame;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** All the exchanges of one process. */
public final class NodeExchanges implements Exchanges {
  /** How often {@link #sweep} should run, and how long a released query is remembered. */
  public static final Duration SWEEP_PERIOD = Duration.ofSeconds(30);

  /** Frames whose query never starts here, because its initiator died, are kept this long. */
  private static final Duration MOST_UNCLAIMED = Duration.ofHours(1);

  private final NodeAddress here;
  private final Function<NodeAddress, Connection> connections;
  private final boolean alwaysCompress;
  private final Link local = new LocalLink();
  private final Map<String, QueryExchanges> queries = new ConcurrentHashMap<>();

  public NodeExchanges(
      NodeAddress here, Function<NodeAddress, Connection> connections, boolean alwaysCompress) {
    this.here = here;
    this.connections = connections;
    this.alwaysCompress = alwaysCompress;
  }

  @Override
  public ExchangeProducer producer(TaskId sender, List<Receiver> receivers, List<Type> types) {
    Outbox outbox =
        receivers.isEmpty()
            ? new Outbox(sender)
            : opening(sender).outbox(sender, receivers.getFirst().task().stage());
    outbox.open(receivers, types, this::link);
    return outbox;
  }

  @Override
  public ExchangeConsumer consumer(TaskId receiver, List<Sender> senders, List<Type> types) {
    Inbox inbox =
        senders.isEmpty()
            ? new Inbox(receiver)
            : opening(receiver).inbox(receiver, senders.getFirst().task().stage());
    inbox.open(senders, types, this::link);
    return inbox;
  }

  @Override
  public void release(String query) {
    query(query).release();
  }

  public void received(Frame frame) {
    RemoteLink.deliver(frame, local);
  }

  /** Fails every exchange that still needs the peer. */
  public void lost(NodeAddress peer, WeftException reason) {
    queries.values().forEach(query -> query.lost(peer, reason));
  }

  /** The number of queries that have open exchanges on this node. */
  public int activeQueries() {
    return (int) queries.values().stream().filter(query -> !query.released()).count();
  }

  public void sweep() {
    queries.values().removeIf(query -> query.releasedFor(SWEEP_PERIOD));
    queries.values().stream()
        .filter(query -> query.unclaimedFor(MOST_UNCLAIMED))
        .forEach(QueryExchanges::release);
  }

  private QueryExchanges query(String id) {
    return queries.computeIfAbsent(id, _ -> new QueryExchanges());
  }

  private QueryExchanges opening(TaskId task) {
    QueryExchanges query = query(task.query());
    query.markOpened();
    return query;
  }

  private Link link(NodeAddress node) {
    return node.equals(here) ? local : new RemoteLink(connections.apply(node), alwaysCompress);
  }

  private final class LocalLink implements Link {
    @Override
    public Form form() {
      return Form.SHARED;
    }

    @Override
    public void block(Route route, BlockInTransit inTransit) {
      inbox(route).accept(route.sender(), inTransit);
    }

    @Override
    public CompletableFuture<?> end(Route route, long blocks) {
      inbox(route).end(route.sender(), blocks);
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public void credit(Route route, long bytes) {
      outbox(route).credit(route.receiver(), bytes);
    }

    @Override
    public void unwanted(Route route) {
      outbox(route).unwantedBy(route.receiver());
    }

    private Inbox inbox(Route route) {
      return query(route.sender().query()).inbox(route.receiver(), route.sender().stage());
    }

    private Outbox outbox(Route route) {
      return query(route.sender().query()).outbox(route.sender(), route.receiver().stage());
    }
  }
}
