package dev.weft.initiator.session;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.initiator.watch.QueryLog;
import dev.weft.plan.message.ClientReply;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.WatchRequest;
import dev.weft.shuffle.Messenger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * This node's client connections, and the way to those of the other nodes.
 *
 * <pre>id = [0 | 11 bits: the node's number | 20 bits: a counter]</pre>
 *
 * MySQL's handshake has 32 bits for the id, and some drivers read them with a sign.
 */
public final class Connections {
  public static final int MOST_CONNECTIONS = 2048;

  /** Of those that have not logged in. */
  public static final int MOST_STRANGERS = 512;

  private static final int COUNTER_BITS = 20;

  private final long firstId;
  private final Messenger messenger;
  private final ClusterView cluster;
  private final QueryLog log;
  private final Map<Long, ClientConnection> open = new ConcurrentHashMap<>();
  private final Multiset<InetAddress> strangers = ConcurrentHashMultiset.create();
  private int counter;
  private volatile boolean draining;

  public Connections(int nodeNumber, Messenger messenger, ClusterView cluster, QueryLog log) {
    this.log = log;
    this.firstId = (long) nodeNumber << COUNTER_BITS;
    this.messenger = messenger;
    this.cluster = cluster;
    messenger.handle(
        ClientRequest.ListConnections.class,
        request -> CompletableFuture.completedFuture(listHere(request.user())));
    messenger.handle(
        ClientRequest.Kill.class, kill -> CompletableFuture.completedFuture(killHere(kill)));
    messenger.handle(
        ClientRequest.KillQuery.class, kill -> CompletableFuture.completedFuture(killHere(kill)));
    messenger.handle(WatchRequest.Queries.class, request -> log.list(request));
    messenger.handle(WatchRequest.Search.class, request -> log.search(request));
    messenger.handle(
        WatchRequest.Clients.class, _ -> CompletableFuture.completedFuture(log.clients(count())));
  }

  /**
   * Registers a connection.
   *
   * @param disconnect closes it without blocking
   */
  public synchronized ClientConnection open(
      InetSocketAddress remote, BooleanSupplier encrypted, Runnable disconnect) {
    if (open.size() >= MOST_CONNECTIONS) {
      throw new WeftException(
          ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
          "Too many connections: a node takes " + MOST_CONNECTIONS);
    }
    if (strangers.count(remote.getAddress()) >= MOST_STRANGERS / 2
        || strangers.size() >= MOST_STRANGERS) {
      throw new WeftException(
          ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
          "Too many connections have not logged in: a node takes %d, and half of them from one address"
              .formatted(MOST_STRANGERS));
    }
    do {
      counter = counter % ((1 << COUNTER_BITS) - 1) + 1;
    } while (open.containsKey(firstId + counter));
    ClientConnection connection =
        new ClientConnection(firstId + counter, remote, encrypted, disconnect, log);
    strangers.add(remote.getAddress());
    var _ = connection.admitted().thenRun(() -> strangers.remove(remote.getAddress()));
    open.put(connection.id(), connection);
    return connection;
  }

  /**
   * Cancels the statement of a connection that has closed. DDL goes on, so KILL can find it until
   * it has ended.
   */
  public void closed(ClientConnection connection) {
    connection.end(
        new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The client disconnected"),
        () -> open.remove(connection.id()));
  }

  /** Refuses statements from now on. */
  public void drain() {
    draining = true;
  }

  public boolean isIdle() {
    return open.values().stream().allMatch(ClientConnection::isIdle);
  }

  public boolean isDraining() {
    return draining;
  }

  void requireOpen() {
    if (draining) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "Node " + messenger.address().name() + " is shutting down; use another");
    }
  }

  public int count() {
    return open.size();
  }

  List<ClientReply.ConnectionReport> list(String user, Execution execution) {
    return askAll(new ClientRequest.ListConnections(user)).stream()
        .flatMap(reply -> await(reply, execution).connections().stream())
        .sorted(Comparator.comparingLong(ClientReply.ConnectionReport::id))
        .toList();
  }

  /** Whether any node had the target. A node that does not answer matters only if none had. */
  boolean kill(ClientRequest<ClientReply.Matched> request, Execution execution) {
    List<CompletableFuture<ClientReply.Matched>> replies = askAll(request);
    CompletableFuture<Boolean> found = new CompletableFuture<>();
    CompletableFuture<?>[] seen =
        replies.stream()
            .map(reply -> reply.thenApply(matched -> matched.found() && found.complete(true)))
            .toArray(CompletableFuture<?>[]::new);
    var _ =
        CompletableFuture.allOf(seen)
            .handle(
                (_, failure) ->
                    failure == null ? found.complete(false) : found.completeExceptionally(failure));
    return await(found, execution);
  }

  private <R extends Reply> List<CompletableFuture<R>> askAll(Request<R> request) {
    List<NodeAddress> nodes =
        Stream.concat(Stream.of(messenger.address()), cluster.liveNodes().stream())
            .distinct()
            .toList();
    return messenger.sendAll(nodes, request);
  }

  private static <T> T await(CompletableFuture<T> reply, Execution execution) {
    return execution.await(
        () -> {
          try {
            return reply.get();
          } catch (ExecutionException failure) {
            throw WeftException.from(failure);
          }
        });
  }

  private ClientReply.Listed listHere(String user) {
    String node = messenger.address().name();
    return new ClientReply.Listed(
        open.values().stream()
            .filter(reachedBy(user))
            .map(connection -> connection.report(node))
            .toList());
  }

  private ClientReply.Matched killHere(ClientRequest.Kill kill) {
    ClientConnection target = open.get(kill.connectionId());
    if (target == null || !reachedBy(kill.user()).test(target)) {
      return new ClientReply.Matched(false);
    }
    target.kill(kill.disconnect());
    return new ClientReply.Matched(true);
  }

  private ClientReply.Matched killHere(ClientRequest.KillQuery kill) {
    Predicate<ClientConnection> reached = reachedBy(kill.user());
    boolean found = false;
    for (ClientConnection connection : open.values()) {
      found |= reached.test(connection) && connection.killQuery(kill.queryId());
    }
    return new ClientReply.Matched(found);
  }

  private Predicate<ClientConnection> reachedBy(String user) {
    boolean all = cluster.catalog().seesAllClients(user);
    return connection -> all || connection.belongsTo(user);
  }
}
