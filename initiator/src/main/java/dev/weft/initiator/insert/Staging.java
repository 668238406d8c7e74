package dev.weft.initiator.insert;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One table's share of a transaction, as this node sends it to the nodes that store the table. */
public final class Staging {
  private static final int MESSAGE_BYTES = 4 << 20;

  /** Up to this size, an insert's rows are logged and need no staging table. */
  private static final int LOGGED_BYTES = 2 << 20;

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

  private final String id;
  private final Table table;
  private final Transactions here;
  private final Cancellation cancellation;
  private final Supplier<Catalog> placement;
  private final OptionalLong mostPartitions;

  /** The first rows wait here, so that a small INSERT is open only briefly. */
  private final List<IngestRequest.Piece> unplaced = new ArrayList<>();

  private long unplacedBytes;
  private @Nullable Catalog placed;
  private boolean appends;
  private boolean unsynced;
  private final Map<String, Outbox> outboxes = new ConcurrentHashMap<>();

  Staging(
      String id,
      Table table,
      Transactions here,
      Cancellation cancellation,
      Supplier<Catalog> placement,
      OptionalLong mostPartitions) {
    this.id = id;
    this.table = table;
    this.here = here;
    this.cancellation = cancellation;
    this.placement = placement;
    this.mostPartitions = mostPartitions;
  }

  public String id() {
    return id;
  }

  public Table table() {
    return table;
  }

  /** Adds a piece, and blocks while a node that gets its bucket is behind. */
  void add(IngestRequest.Piece piece) {
    unplaced.add(piece);
    unsynced = true;
    unplacedBytes += piece.data().length;
    if (placed != null || unplacedBytes >= MESSAGE_BYTES) {
      place();
    }
  }

  private void place() {
    Catalog catalog = placed == null ? placement.get() : placed;
    placed = catalog;
    unplaced.forEach(
        piece -> catalog.holders(table, piece.bucket()).forEach(node -> add(node, piece)));
    unplaced.clear();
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

  /** Whether a node has staged rows. */
  public boolean hasRowsOn(String node) {
    Outbox outbox = outboxes.get(node);
    return outbox != null && outbox.rowsSent > 0;
  }

  /**
   * Waits until the nodes have taken all rows, and gives how many each has.
   *
   * @param last whether no other sender is left, so that the rows must go to disk
   */
  public Map<String, Long> drain(boolean last) {
    place();
    List<Outbox> used =
        outboxes.values().stream()
            .filter(outbox -> outbox.rowsSent > 0 || !outbox.pieces.isEmpty())
            .toList();
    used.forEach(outbox -> flush(outbox, last));
    used.forEach(outbox -> cancellation.await(outbox.reply));
    return used.stream()
        .collect(Collectors.toMap(outbox -> outbox.node.name(), outbox -> outbox.rowsSent));
  }

  /** Has the nodes write the rows so far to their staging tables, where they can be read. */
  void sync() {
    if (unsynced) {
      var _ = drain(true);
    }
    unsynced = false;
  }

  /**
   * Makes all rows durable on their nodes; or, if they are few, leaves that to {@link #prepare}.
   */
  void finish() {
    appends =
        placed == null
            && outboxes.isEmpty()
            && unplacedBytes <= LOGGED_BYTES
            && mostPartitions.orElse(0) == 0;
    if (appends) {
      place();
    } else {
      var _ = drain(true);
    }
  }

  boolean appends() {
    return appends;
  }

  /** The buffered bytes, while nothing has been sent yet. */
  long unsentBytes() {
    return unplacedBytes;
  }

  /** Adds the rows of another, which has sent none. */
  void absorb(Staging other) {
    other.unplaced.forEach(this::add);
  }

  /** Starts the prepare phase, and gives the replies by their nodes' names. */
  Map<String, CompletableFuture<IngestReply.Prepared>> prepare() {
    boolean withRows = appends;
    appends = false;
    return Maps.toMap(
        outboxes.keySet(),
        node ->
            send(
                node,
                withRows
                    ? new IngestRequest.Append(
                        id, table.id(), requireNonNull(placed).version(), take(outbox(node)))
                    : new IngestRequest.Prepare(id)));
  }

  CompletableFuture<?> tellAll(IngestRequest<Reply.Done> request) {
    return CompletableFuture.allOf(
        outboxes.keySet().stream()
            .map(node -> send(node, request))
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Done when no request is in flight. */
  CompletableFuture<?> replies() {
    return CompletableFuture.allOf(
        outboxes.values().stream()
            .map(outbox -> outbox.reply)
            .toArray(CompletableFuture<?>[]::new));
  }

  /**
   * Sends a request to a node, which takes part in the commit from now on. It throws if the node is
   * down.
   */
  public <R extends Reply> CompletableFuture<R> send(String node, Request<R> request) {
    Outbox outbox = outbox(node);
    CompletableFuture<R> reply = here.messenger().send(outbox.node, request).copy();
    outbox.reply = reply;
    if (outbox.lost) {
      reply.completeExceptionally(down(node));
    }
    return reply;
  }

  /** Has a node that has nothing to commit drop what it holds. */
  public void dismiss(String node) {
    Outbox outbox = outboxes.remove(node);
    if (outbox != null) {
      var _ = here.messenger().send(outbox.node, new IngestRequest.Discard(id));
    }
  }

  void nodeLost(NodeAddress node) {
    Outbox outbox = outboxes.get(node.name());
    if (outbox != null && outbox.node.equals(node)) {
      outbox.lost = true;
      outbox.reply.completeExceptionally(down(node.name()));
      cancellation.cancel(down(node.name()));
    }
  }

  private void flush(Outbox outbox, boolean last) {
    cancellation.await(outbox.reply);
    long before = outbox.rowsSent;
    var _ =
        send(
            outbox.node.name(),
            new IngestRequest.Stage(
                id,
                table.id(),
                requireNonNull(placed).version(),
                take(outbox),
                before,
                last,
                mostPartitions.orElse(Stagings.MOST_PARTITIONS)));
  }

  private IngestRequest.Rows take(Outbox outbox) {
    List<Field> fields = InsertContext.stored(table);
    IngestRequest.Rows rows =
        new IngestRequest.Rows(
            fields.stream().map(Field::name).toList(),
            CarriedValues.casts(fields),
            List.copyOf(outbox.pieces));
    outbox.rowsSent += outbox.pieces.stream().mapToLong(IngestRequest.Piece::rows).sum();
    outbox.pieces.clear();
    outbox.bytes = 0;
    return rows;
  }

  private Outbox outbox(String node) {
    return outboxes.computeIfAbsent(node, name -> new Outbox(address(here.cluster(), name)));
  }

  static NodeAddress address(ClusterView cluster, String node) {
    return cluster.liveNodes().stream()
        .filter(live -> live.name().equals(node))
        .findAny()
        .orElseThrow(() -> down(node));
  }

  static WeftException down(String node) {
    return new WeftException(
        ErrorCode.NETWORK_ERROR,
        "The node " + node + " holds some of the table's rows, and is down");
  }

  /** The rows that have been sent; for a broadcast table, those of one copy. */
  long rows() {
    LongSummaryStatistics sent =
        outboxes.values().stream().mapToLong(outbox -> outbox.rowsSent).summaryStatistics();
    return table.distribution() instanceof Distribution.Broadcast
        ? Math.max(0, sent.getMax())
        : sent.getSum();
  }
}
