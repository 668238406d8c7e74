package dev.weft.shuffle.exchange;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Column;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.TaskId;
import dev.weft.shuffle.wire.Frame;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of one task for one downstream stage, with credit-based flow control. It buffers
 * no blocks: each leaves at once, and counts against its receiver's window until the receiver has
 * polled it. Links are called, futures completed and blocks encoded outside its lock.
 */
final class Outbox implements ExchangeProducer {
  /** Larger blocks are halved, well before they reach the limit of a frame. */
  private static final long MOST_BLOCK_BYTES = Frame.MOST_BYTES / 8;

  private final TaskId sender;
  private final Map<TaskId, Lane> known = new HashMap<>();
  private final CompletableFuture<Void> unwanted = new CompletableFuture<>();
  private final AtomicLong bytesSent = new AtomicLong();
  private volatile List<Lane> lanes = List.of();
  private volatile List<Link> links = List.of();
  private volatile List<Field> fields = List.of();
  private boolean opened;
  private @Nullable WeftException failure;
  private @Nullable CompletableFuture<?> waiter;

  /** One receiver's window. */
  private static final class Lane {
    final Route route;
    @Nullable NodeAddress node;
    long blocks;
    long backlog;
    volatile boolean unwanted;

    Lane(Route route) {
      this.route = route;
    }
  }

  Outbox(TaskId sender) {
    this.sender = sender;
  }

  void open(
      List<Exchanges.Receiver> receivers, List<Type> types, Function<NodeAddress, Link> linkTo) {
    fields = Field.numbered(types);
    synchronized (this) {
      receivers.forEach(receiver -> lane(receiver.task()).node = receiver.node());
      lanes = receivers.stream().map(receiver -> lane(receiver.task())).toList();
      opened = true;
    }
    links = receivers.stream().map(receiver -> linkTo.apply(receiver.node())).toList();
    signal();
  }

  void credit(TaskId receiver, long bytes) {
    synchronized (this) {
      lane(receiver).backlog -= bytes;
    }
    signal();
  }

  void unwantedBy(TaskId receiver) {
    synchronized (this) {
      lane(receiver).unwanted = true;
    }
    signal();
  }

  void lost(NodeAddress peer, WeftException reason) {
    boolean needed;
    synchronized (this) {
      needed = lanes.stream().anyMatch(lane -> !lane.unwanted && peer.equals(lane.node));
    }
    if (needed) {
      fail(reason);
    }
  }

  void fail(WeftException reason) {
    synchronized (this) {
      if (failure == null) {
        failure = reason;
      }
    }
    unwanted.completeExceptionally(reason);
    signal();
  }

  @Override
  public synchronized CompletableFuture<?> ready() {
    throwIfFailed();
    if (hasRoom()) {
      return CompletableFuture.completedFuture(null);
    }
    if (waiter == null || waiter.isDone()) {
      waiter = new CompletableFuture<>();
    }
    return waiter;
  }

  @Override
  public void send(int receiver, Block block) {
    send(receiver, receiver + 1, block);
  }

  @Override
  public void broadcast(Block block) {
    send(0, lanes.size(), block);
  }

  @Override
  public void broadcastEncoded(ByteBuffer block) {
    throwIfFailed();
    var encoded = new BlockInTransit.Encoded(block, 0);
    if (block.remaining() > MOST_BLOCK_BYTES) {
      broadcast(encoded.open());
    } else {
      deliver(0, lanes.size(), new Forms(encoded));
    }
  }

  @Override
  public CompletableFuture<?> unwanted() {
    throwIfFailed();
    return unwanted;
  }

  @Override
  public CompletableFuture<?> finish() {
    throwIfFailed();
    List<CompletableFuture<?>> ends = new ArrayList<>();
    for (int index = 0; index < lanes.size(); index++) {
      Lane lane = lanes.get(index);
      long blocks;
      synchronized (this) {
        blocks = lane.blocks;
      }
      if (!lane.unwanted) {
        ends.add(links.get(index).end(lane.route, blocks));
      }
    }
    return CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public long bytesSent() {
    return bytesSent.get();
  }

  private void send(int from, int to, Block block) {
    throwIfFailed();
    if (block.rows() == 0) {
      return;
    }
    if (block.rows() > 1 && block.bytes() > MOST_BLOCK_BYTES) {
      // Slices would each keep a whole dictionary, and never get small.
      Block flat = new Block(block.columns().stream().map(Column::flat).toList(), block.rows());
      int half = block.rows() / 2;
      send(from, to, flat.slice(0, half));
      send(from, to, flat.slice(half, block.rows() - half));
      return;
    }
    deliver(from, to, new Forms(new BlockInTransit.Shared(block)));
  }

  private void deliver(int from, int to, Forms forms) {
    for (int index = from; index < to; index++) {
      Lane lane = lanes.get(index);
      if (lane.unwanted) {
        continue;
      }
      Link link = links.get(index);
      BlockInTransit inTransit = forms.in(link.form());
      long charge = inTransit.charge();
      synchronized (this) {
        lane.blocks++;
        lane.backlog += charge;
      }
      if (link.form() != Link.Form.SHARED && inTransit instanceof BlockInTransit.Encoded encoded) {
        bytesSent.addAndGet(encoded.bytes().remaining());
      }
      link.block(lane.route, inTransit);
    }
  }

  /** One block in each form that its receivers need, made at most once. */
  private final class Forms {
    private final BlockInTransit given;
    private BlockInTransit.@Nullable Encoded plain;
    private BlockInTransit.@Nullable Encoded compressed;

    Forms(BlockInTransit given) {
      this.given = given;
    }

    BlockInTransit in(Link.Form form) {
      return switch (form) {
        case SHARED -> given;
        case PLAIN -> plain();
        case COMPRESSED -> compressed();
      };
    }

    private BlockInTransit.Encoded plain() {
      if (plain == null) {
        plain = new BlockInTransit.Encoded(given.plain(fields), 0);
      }
      return plain;
    }

    private BlockInTransit.Encoded compressed() {
      if (compressed == null) {
        compressed = plain().compressed();
      }
      return compressed;
    }
  }

  private Lane lane(TaskId receiver) {
    return known.computeIfAbsent(receiver, _ -> new Lane(new Route(sender, receiver)));
  }

  private boolean hasRoom() {
    for (Lane lane : lanes) {
      if (lane.backlog >= Route.WINDOW_BYTES && !lane.unwanted) {
        return false;
      }
    }
    return true;
  }

  private synchronized void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  private void signal() {
    CompletableFuture<?> waiting = null;
    boolean noneWanted;
    synchronized (this) {
      if (failure != null || hasRoom()) {
        waiting = waiter;
        waiter = null;
      }
      noneWanted = opened && lanes.stream().allMatch(lane -> lane.unwanted);
    }
    if (noneWanted) {
      unwanted.complete(null);
    }
    if (waiting != null) {
      waiting.complete(null);
    }
  }
}
