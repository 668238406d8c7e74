package dev.weft.initiator.insert;

import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Stages an INSERT's rows on their nodes, commits, and has them published. Closing it before the
 * commit takes every row back.
 */
final class Transaction implements AutoCloseable {
  private static final int MESSAGE_BYTES = 4 << 20;

  /** Nodes clean up by themselves too, so a silent one need not hold back the user's answer. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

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
  private final CommitLog log;
  private final Map<String, Outbox> outboxes = new ConcurrentHashMap<>();
  private boolean opened;
  private boolean mayHaveCommitted;

  Transaction(InsertContext context, Messenger messenger, ClusterView cluster, CommitLog log) {
    this.context = context;
    this.messenger = messenger;
    this.cluster = cluster;
    this.log = log;
  }

  static WeftException aborted() {
    return new WeftException(
        ErrorCode.ABORTED,
        "The INSERT was aborted, because the table was dropped, truncated or altered, or a node restarted. No row was written");
  }

  /** Waits while the node is behind. */
  void add(String node, IngestRequest.Piece piece) {
    Outbox outbox = outboxes.computeIfAbsent(node, name -> new Outbox(address(name)));
    outbox.pieces.add(piece);
    outbox.bytes += piece.data().length;
    if (outbox.bytes >= MESSAGE_BYTES) {
      flush(outbox, false);
    }
  }

  void commit(long rows) {
    outboxes.values().forEach(outbox -> flush(outbox, true));
    outboxes.values().forEach(outbox -> context.cancellation().await(outbox.reply));
    context.cancellation().checkFinally();
    mayHaveCommitted = true;
    try {
      mayHaveCommitted =
          log.commit(context.id(), context.table().id(), List.copyOf(outboxes.keySet()));
    } catch (WeftException failure) {
      log.abandon(context.id());
      throw new WeftException(
          ErrorCode.UNKNOWN_STATUS_OF_INSERT,
          "It is not known whether the INSERT committed; all of its rows will appear, or none. "
              + failure.getMessage());
    }
    if (!mayHaveCommitted) {
      throw aborted();
    }
    try {
      finish(true).join();
    } catch (CompletionException failure) {
      throw new WeftException(
          ErrorCode.UNKNOWN_STATUS_OF_INSERT,
          "The INSERT committed, so do not repeat it, but a node has yet to publish its rows. "
              + WeftException.from(failure).getMessage());
    }
    log.forget(context.id());
    MasterRequest.Inserted news = new MasterRequest.Inserted(context.table().id(), rows);
    messenger.sendAll(cluster.liveMasters(), news).forEach(Transaction::waitBriefly);
  }

  void nodeLost(NodeAddress node) {
    Outbox outbox = outboxes.get(node.name());
    if (outbox != null) {
      outbox.lost = true;
      outbox.reply.completeExceptionally(down(node.name()));
      context.cancellation().cancel(down(node.name()));
    }
  }

  @Override
  public void close() {
    if (opened && !mayHaveCommitted) {
      log.abandon(context.id());
      waitBriefly(
          CompletableFuture.allOf(
              outboxes.values().stream()
                  .map(outbox -> outbox.reply)
                  .toArray(CompletableFuture<?>[]::new)));
      waitBriefly(finish(false));
    }
  }

  private void flush(Outbox outbox, boolean last) {
    if (!opened) {
      opened = true;
      log.open(context.id());
    }
    context.cancellation().await(outbox.reply);
    List<Field> fields = context.stored();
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

  private CompletableFuture<?> finish(boolean committed) {
    outboxes
        .values()
        .forEach(outbox -> send(outbox, new IngestRequest.Finish(context.id(), committed)));
    return CompletableFuture.allOf(
        outboxes.values().stream()
            .map(outbox -> outbox.reply)
            .toArray(CompletableFuture<?>[]::new));
  }

  private void send(Outbox outbox, IngestRequest<Reply.Done> request) {
    outbox.reply = messenger.send(outbox.node, request).copy();
    if (outbox.lost) {
      outbox.reply.completeExceptionally(down(outbox.node.name()));
    }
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

  private static void waitBriefly(CompletableFuture<?> future) {
    future
        .handle((_, _) -> true)
        .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
