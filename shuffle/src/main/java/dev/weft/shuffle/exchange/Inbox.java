package dev.weft.shuffle.exchange;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.TaskId;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The receive buffer of one task for one upstream stage. It is created by the first frame or by the
 * task, whichever comes first. Links are called, futures completed and blocks decoded outside its
 * lock.
 */
final class Inbox implements ExchangeConsumer {
  private static final long LEAST_CREDIT_BYTES = Route.WINDOW_BYTES / 4;

  private final TaskId receiver;
  private final Map<TaskId, Lane> arrivals = new HashMap<>();
  private List<Lane> lanes = List.of();
  private volatile List<Field> fields = List.of();
  private int nextLane;
  private boolean closed;
  private @Nullable WeftException failure;
  private @Nullable CompletableFuture<?> waiter;

  /** One sender's blocks. */
  private static final class Lane {
    final Route route;
    final Deque<BlockInTransit> received = new ArrayDeque<>();
    @Nullable NodeAddress node;
    @Nullable Link link;
    long blocks;
    long creditOwed;
    boolean ended;

    Lane(Route route) {
      this.route = route;
    }
  }

  Inbox(TaskId receiver) {
    this.receiver = receiver;
  }

  void open(List<Exchanges.Sender> senders, List<Type> types, Function<NodeAddress, Link> links) {
    fields = Field.numbered(types);
    List<Lane> opened = new ArrayList<>();
    synchronized (this) {
      for (Exchanges.Sender sender : senders) {
        Lane lane = lane(sender.task());
        lane.node = sender.node();
        opened.add(lane);
      }
      lanes = opened;
    }
    // Connecting now is also what shows that a sender is gone before it has sent anything.
    List<Link> made = senders.stream().map(sender -> links.apply(sender.node())).toList();
    synchronized (this) {
      for (int index = 0; index < made.size(); index++) {
        opened.get(index).link = made.get(index);
      }
    }
  }

  void accept(TaskId sender, BlockInTransit inTransit) {
    synchronized (this) {
      if (closed || failure != null) {
        return;
      }
      Lane lane = lane(sender);
      lane.received.add(inTransit);
      lane.blocks++;
    }
    wake();
  }

  void end(TaskId sender, long blocks) {
    synchronized (this) {
      Lane lane = lane(sender);
      lane.ended = lane.blocks == blocks;
      if (!lane.ended) {
        discard(new WeftException(ErrorCode.NETWORK_ERROR, "Rows were lost between two nodes"));
      }
    }
    wake();
  }

  void lost(NodeAddress peer, WeftException reason) {
    synchronized (this) {
      if (lanes.stream().anyMatch(lane -> !lane.ended && peer.equals(lane.node))) {
        discard(reason);
      }
    }
    wake();
  }

  void fail(WeftException reason) {
    synchronized (this) {
      discard(reason);
    }
    wake();
  }

  @Override
  public @Nullable Block poll(int sender) {
    BlockInTransit inTransit = take(sender);
    return inTransit == null ? null : inTransit.open();
  }

  @Override
  public @Nullable ByteBuffer pollEncoded(int sender) {
    BlockInTransit inTransit = take(sender);
    return inTransit == null ? null : inTransit.plain(fields);
  }

  private @Nullable BlockInTransit take(int sender) {
    Lane lane;
    BlockInTransit inTransit;
    Link link;
    long credit = 0;
    synchronized (this) {
      lane = laneWithBlock(sender);
      if (lane == null) {
        return null;
      }
      nextLane = (nextLane + 1) % lanes.size();
      inTransit = lane.received.remove();
      link = requireNonNull(lane.link);
      lane.creditOwed += inTransit.charge();
      if (lane.creditOwed >= LEAST_CREDIT_BYTES && !lane.ended) {
        credit = lane.creditOwed;
        lane.creditOwed = 0;
      }
    }
    if (credit > 0) {
      link.credit(lane.route, credit);
    }
    return inTransit;
  }

  @Override
  public synchronized boolean finished(int sender) {
    throwIfFailed();
    if (closed) {
      return true;
    }
    for (Lane lane : sender == ANY_SENDER ? lanes : List.of(lanes.get(sender))) {
      if (!lane.ended || !lane.received.isEmpty()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public synchronized CompletableFuture<?> available(int sender) {
    if (laneWithBlock(sender) != null || finished(sender)) {
      return CompletableFuture.completedFuture(null);
    }
    if (waiter == null || waiter.isDone()) {
      waiter = new CompletableFuture<>();
    }
    return waiter;
  }

  @Override
  public void close() {
    List<Lane> sending;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      lanes.forEach(lane -> lane.received.clear());
      sending = lanes.stream().filter(lane -> !lane.ended && failure == null).toList();
    }
    sending.forEach(lane -> requireNonNull(lane.link).unwanted(lane.route));
    wake();
  }

  private @Nullable Lane laneWithBlock(int sender) {
    throwIfFailed();
    if (sender != ANY_SENDER) {
      return lanes.get(sender).received.isEmpty() ? null : lanes.get(sender);
    }
    for (int step = 0; step < lanes.size(); step++) {
      Lane lane = lanes.get((nextLane + step) % lanes.size());
      if (!lane.received.isEmpty()) {
        return lane;
      }
    }
    return null;
  }

  private Lane lane(TaskId sender) {
    return arrivals.computeIfAbsent(sender, _ -> new Lane(new Route(sender, receiver)));
  }

  private void discard(WeftException reason) {
    if (failure == null && !closed) {
      failure = reason;
      arrivals.values().forEach(lane -> lane.received.clear());
    }
  }

  private void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  private void wake() {
    CompletableFuture<?> waiting;
    synchronized (this) {
      waiting = waiter;
      waiter = null;
    }
    if (waiting != null) {
      waiting.complete(null);
    }
  }
}
