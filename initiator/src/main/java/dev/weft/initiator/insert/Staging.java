package dev.weft.initiator.insert;

import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** Sends rows of an INSERT from this node to the nodes that store them. */
final class Staging {
  private static final int MESSAGE_BYTES = 4 << 20;

  /** The rows for one node. One request is in flight while the next is gathered. */
  private static final class Outbox {
    final NodeAddress node;
    final List<IngestRequest.Piece> pieces = new ArrayList<>();
    long bytes;
    long rowsSent;
    volatile CompletableFuture<?> reply = CompletableFuture.completedFuture(Reply.DONE);
    volatile boolean lost;

    Outbox(NodeAddress node) {
      this.node = node;
    }
  }

  private final InsertContext context;
  private final Messenger messenger;
  private final ClusterView cluster;
  private final Runnable beforeSending;
  private final Map<String, Outbox> outboxes = new ConcurrentHashMap<>();

  Staging(InsertContext context, Messenger messenger, ClusterView cluster, Runnable beforeSending) {
    this.context = context;
    this.messenger = messenger;
    this.cluster = cluster;
    this.beforeSending = beforeSending;
  }

  /** Completes and routes all rows of a source, and gives their number. */
  long write(RowSource source) throws IOException {
    Completion completion = new Completion(context);
    Router router = new Router(context, this);
    AtomicLong rows = new AtomicLong();
    source.read(
        batch -> {
          context.cancellation().check();
          router.route(completion.complete(batch));
          rows.addAndGet(batch.rows());
        });
    return rows.get();
  }

  /** Waits while the node is behind. */
  void add(String node, IngestRequest.Piece piece) {
    Outbox outbox = outbox(node);
    outbox.pieces.add(piece);
    outbox.bytes += piece.data().length;
    if (outbox.bytes >= MESSAGE_BYTES) {
      flush(outbox, false);
    }
  }

  /** Takes note of rows that another sender has staged. */
  void count(String node, long rows) {
    outbox(node).rowsSent += rows;
  }

  /**
   * Waits until the nodes have taken all rows, and gives how many each has.
   *
   * @param last whether no other sender is left, so that the rows must go to disk
   */
  Map<String, Long> drain(boolean last) {
    outboxes.values().forEach(outbox -> flush(outbox, last));
    outboxes.values().forEach(outbox -> context.cancellation().await(outbox.reply));
    return outboxes.values().stream()
        .collect(Collectors.toMap(outbox -> outbox.node.name(), outbox -> outbox.rowsSent));
  }

  long unsentBytes() {
    return outboxes.values().stream().mapToLong(outbox -> outbox.bytes).sum();
  }

  /** Adds the rows that another has not sent. */
  void absorb(Staging other) {
    other.outboxes.forEach((node, outbox) -> outbox.pieces.forEach(piece -> add(node, piece)));
  }

  /** Gives the time to commit at, which no query that has begun on these nodes can have reached. */
  long prepare() {
    List<CompletableFuture<QueryReply.Time>> times =
        outboxes.values().stream()
            .map(outbox -> send(outbox, new IngestRequest.Prepare(context.id())))
            .toList();
    times.forEach(context.cancellation()::await);
    return times.stream().mapToLong(reply -> reply.join().time()).max().orElseThrow();
  }

  CompletableFuture<?> tellAll(IngestRequest<Reply.Done> request) {
    return CompletableFuture.allOf(
        outboxes.values().stream()
            .map(outbox -> send(outbox, request))
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Done when no request is in flight. */
  CompletableFuture<?> replies() {
    return CompletableFuture.allOf(
        outboxes.values().stream()
            .map(outbox -> outbox.reply)
            .toArray(CompletableFuture<?>[]::new));
  }

  void nodeLost(NodeAddress node) {
    Outbox outbox = outboxes.get(node.name());
    if (outbox != null) {
      outbox.lost = true;
      outbox.reply.completeExceptionally(down(node.name()));
      context.cancellation().cancel(down(node.name()));
    }
  }

  private void flush(Outbox outbox, boolean last) {
    beforeSending.run();
    context.cancellation().await(outbox.reply);
    List<Field> fields = context.stored();
    var _ =
        send(
            outbox,
            new IngestRequest.Stage(
                context.id(),
                context.table().id(),
                context.catalog().version(),
                fields.stream().map(Field::name).toList(),
                Opaques.casts(fields),
                List.copyOf(outbox.pieces),
                outbox.rowsSent,
                last));
    outbox.rowsSent += outbox.pieces.stream().mapToLong(IngestRequest.Piece::rows).sum();
    outbox.pieces.clear();
    outbox.bytes = 0;
  }

  private <R extends Reply> CompletableFuture<R> send(Outbox outbox, IngestRequest<R> request) {
    CompletableFuture<R> reply = messenger.send(outbox.node, request).copy();
    outbox.reply = reply;
    if (outbox.lost) {
      reply.completeExceptionally(down(outbox.node.name()));
    }
    return reply;
  }

  private Outbox outbox(String node) {
    return outboxes.computeIfAbsent(node, name -> new Outbox(address(name)));
  }

  private NodeAddress address(String name) {
    return cluster.liveNodes().stream()
        .filter(node -> node.name().equals(name))
        .findAny()
        .orElseThrow(() -> down(name));
  }

  private static WeftException down(String node) {
    return new WeftException(
        ErrorCode.NETWORK_ERROR, "Node " + node + ", which gets rows of the INSERT, is down");
  }
}
