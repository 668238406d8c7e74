package dev.weft.shuffle;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.WeftException;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.PingRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.TrafficReply;
import dev.weft.plan.message.TrafficRequest;
import dev.weft.plan.trust.Trust;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.shuffle.exchange.NodeExchanges;
import dev.weft.shuffle.wire.Connection;
import dev.weft.shuffle.wire.Frame;
import dev.weft.shuffle.wire.Network;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A process's way to the others: requests and exchanges, over the same connections. A request to
 * the process itself passes by reference, and its handler runs on the caller's thread.
 */
public final class Transport implements Messenger, AutoCloseable {
  private final Requests requests;
  private final Network network;
  private final TaskGroup sweeper = TaskGroup.serial(Pools.BLOCKING);
  private final NodeExchanges exchanges;
  private final List<Consumer<NodeAddress>> lossListeners = new CopyOnWriteArrayList<>();
  private final Map<String, TrafficReply.Count> received = new ConcurrentHashMap<>();

  Transport(NodeAddress wanted, Trust trust, boolean alwaysCompress) {
    requests = new Requests(wanted.name());
    network = new Network(wanted, trust, new Listener());
    exchanges = new NodeExchanges(network.address(), network::to, alwaysCompress);
    requests.handle(
        TrafficRequest.class,
        _ ->
            CompletableFuture.completedFuture(
                new TrafficReply(new TreeMap<>(received), exchanges.activeQueries())));
    requests.handle(PingRequest.class, _ -> CompletableFuture.completedFuture(Reply.DONE));
    sweeper.repeat("drop abandoned exchanges", NodeExchanges.SWEEP_PERIOD, exchanges::sweep);
    network.accept();
  }

  /**
   * Starts to listen.
   *
   * @param wanted its host is both what is bound and what the others call; port 0 is any free one
   */
  public static Transport listen(NodeAddress wanted, Trust trust) {
    return new Transport(wanted, trust, false);
  }

  /** The same, for peers inside this process. */
  public static Transport listen(String name, String host, int port) {
    return listen(new NodeAddress(name, host, port), Trust.OF_THIS_PROCESS);
  }

  public Exchanges exchanges() {
    return exchanges;
  }

  @Override
  public NodeAddress address() {
    return network.address();
  }

  @Override
  public <R extends Reply> CompletableFuture<R> send(NodeAddress to, Request<R> request) {
    return sendAll(List.of(to), request).getFirst();
  }

  @Override
  @SuppressWarnings("unchecked") // The signature of handle ties each request to its kind of reply.
  public <R extends Reply> List<CompletableFuture<R>> sendAll(
      List<NodeAddress> to, Request<R> request) {
    Map<NodeAddress, CompletableFuture<Reply>> replies = new HashMap<>();
    List<NodeAddress> others = to.stream().filter(node -> !node.equals(address())).toList();
    if (!others.isEmpty()) {
      try {
        byte[] packed = MessageCodec.pack(request);
        others.forEach(node -> replies.put(node, requests.send(network.to(node), packed)));
      } catch (WeftException unwritable) {
        to.forEach(node -> replies.put(node, CompletableFuture.failedFuture(unwritable)));
      }
    }
    // This process starts last, so that the others do not wait for its handler.
    return to.stream()
        .map(node -> replies.computeIfAbsent(node, _ -> requests.answer(request)))
        .map(reply -> (CompletableFuture<R>) reply)
        .toList();
  }

  @Override
  public <R extends Reply, Q extends Request<R>> void handle(
      Class<Q> kind, Function<Q, CompletableFuture<R>> handler) {
    requests.handle(kind, handler);
  }

  /** Fails all that waits for a process that has left the cluster, even if its sockets are open. */
  public void disconnect(NodeAddress peer) {
    network.disconnect(peer, "it has left the cluster");
  }

  /** Calls the listener, which must not block, with each process to which a connection is lost. */
  public void onContactLost(Consumer<NodeAddress> listener) {
    lossListeners.add(listener);
  }

  @Override
  public void close() {
    sweeper.shutdown();
    network.close();
  }

  private void count(String kind, int bytes) {
    received.merge(kind, new TrafficReply.Count(1, bytes), TrafficReply.Count::plus);
  }

  private final class Listener implements Network.Listener {
    @Override
    public void received(Connection connection, Frame frame) {
      int bytes = frame.body().remaining();
      if (frame.kind() != Frame.Kind.REQUEST) {
        count(frame.kind().name(), bytes);
      }
      switch (frame.kind()) {
        case HELLO, HEARTBEAT -> {}
        case REQUEST ->
            requests.serve(
                connection,
                frame.body(),
                request -> count(request.getClass().getSimpleName(), bytes));
        case REPLY, FAILURE -> requests.replied(frame);
        case BLOCK, END, CREDIT, UNWANTED -> exchanges.received(frame);
      }
    }

    @Override
    public void lost(NodeAddress peer, WeftException reason) {
      requests.failLost();
      exchanges.lost(peer, reason);
      lossListeners.forEach(listener -> listener.accept(peer));
    }
  }
}
