package dev.weft.initiator.insert;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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
  private final Supplier<Catalog> placement;

  /** The first rows wait here, so that a small INSERT is open only briefly. */
  private final List<IngestRequest.Piece> unplaced = new ArrayList<>();

  private long unplacedBytes;
  private @Nullable Catalog placed;
  private final Map<String, Outbox> outboxes = new ConcurrentHashMap<>();

  /** The supplier opens the insert, and gives the catalog that holds while it is open. */
  Staging(
      InsertContext context,
      Messenger messenger,
      ClusterView cluster,
      Supplier<Catalog> placement) {
    this.context = context;
    this.messenger = messenger;
    this.cluster = cluster;
    this.placement = placement;
  }

  /** Completes and routes all rows of a source, and gives their number. */
  long write(RowSource source) throws IOException {
    DefaultsAndConstraints completion = new DefaultsAndConstraints(context);
    BucketRouter router = new BucketRouter(context, this);
    AtomicLong rows = new AtomicLong();
    source.read(
        batch -> {
          context.cancellation().check();
          router.route(completion.complete(batch));
          rows.addAndGet(batch.rows());
        });
    return rows.get();
  }

  /** Adds a piece, and blocks while a node that gets its bucket is behind. */
  void add(IngestRequest.Piece piece) {
    unplaced.add(piece);
    unplacedBytes += piece.data().length;
    if (placed != null || unplacedBytes >= MESSAGE_BYTES) {
      place();
    }
  }

  private Catalog place() {
    Catalog catalog = placed == null ? placement.get() : placed;
    placed = catalog;
    unplaced.forEach(
        piece ->
            catalog.holders(context.table(), piece.bucket()).forEach(node -> add(node, piece)));
    unplaced.clear();
    return catalog;
  }

  /**
   * Has the nodes take all rows from a backup.
   *
   * @param places says where ClickHouse finds a bucket
   */
  void restore(long storedId, IntFunction<String> places) {
    Catalog catalog = place();
    for (String node : catalog.holders(context.table())) {
      var _ =
          send(
              outbox(node),
              new IngestRequest.Restore(
                  context.id(),
                  context.table().id(),
                  catalog.version(),
                  storedId,
                  Maps.toMap(catalog.bucketsOn(node, context.table()), places::apply)));
    }
    outboxes.values().forEach(outbox -> context.cancellation().await(outbox.reply));
  }

  private void add(String node, IngestRequest.Piece piece) {
    Outbox outbox = outbox(node);
    outbox.pieces.add(piece);
    outbox.bytes += piece.data().length;
    if (outbox.bytes >= MESSAGE_BYTES) {
      flush(outbox, false);
    }
  }

  /** Counts rows that another sender has staged. */
  void count(String node, long rows) {
    outbox(node).rowsSent += rows;
  }

  /**
   * Waits until the nodes have taken all rows, and gives how many each has.
   *
   * @param last whether no other sender is left, so that the rows must go to disk
   */
  Map<String, Long> drain(boolean last) {
    place();
    outboxes.values().forEach(outbox -> flush(outbox, last));
    outboxes.values().forEach(outbox -> context.cancellation().await(outbox.reply));
    return outboxes.values().stream()
        .collect(Collectors.toMap(outbox -> outbox.node.name(), outbox -> outbox.rowsSent));
  }

  /** The buffered bytes, while nothing has been sent yet. */
  long unsentBytes() {
    return unplacedBytes;
  }

  /** Adds the rows of another, which has sent none. */
  void absorb(Staging other) {
    other.unplaced.forEach(this::add);
  }

  /**
   * The outcome of the prepare phase.
   *
   * @param time a commit timestamp that is later than the snapshot of every query that has begun on
   *     these nodes
   */
  record Prepared(long time, List<String> nodes, List<StoredBucket> slots) {}

  Prepared prepare() {
    Map<String, CompletableFuture<IngestReply.Prepared>> replies =
        Maps.toMap(
            outboxes.keySet(), node -> send(outbox(node), new IngestRequest.Prepare(context.id())));
    replies.values().forEach(context.cancellation()::await);
    List<StoredBucket> slots = new ArrayList<>();
    replies.forEach(
        (node, reply) ->
            reply
                .join()
                .shared()
                .forEach(bucket -> slots.add(StoredBucket.of(context.table(), bucket, node))));
    return new Prepared(
        replies.values().stream().mapToLong(reply -> reply.join().time()).max().orElseThrow(),
        List.copyOf(replies.keySet()),
        slots);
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
    context.cancellation().await(outbox.reply);
    List<Field> fields = context.stored();
    var _ =
        send(
            outbox,
            new IngestRequest.Stage(
                context.id(),
                context.table().id(),
                requireNonNull(placed).version(),
                fields.stream().map(Field::name).toList(),
                CarriedValues.casts(fields),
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
