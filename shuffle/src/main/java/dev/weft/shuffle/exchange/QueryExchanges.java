package dev.weft.shuffle.exchange;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.TaskId;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The inboxes and outboxes of one query on this node. Once released, it hands out only failed ones.
 */
final class QueryExchanges {
  /** A task, and the stage at the other end. */
  private record End(TaskId task, int otherStage) {}

  private final Map<End, Inbox> inboxes = new HashMap<>();
  private final Map<End, Outbox> outboxes = new HashMap<>();
  private boolean opened;
  private boolean released;
  private long sinceNanos = System.nanoTime();

  synchronized void markOpened() {
    opened = true;
  }

  Inbox inbox(TaskId receiver, int senderStage) {
    synchronized (this) {
      if (!released) {
        return inboxes.computeIfAbsent(new End(receiver, senderStage), _ -> new Inbox(receiver));
      }
    }
    Inbox failed = new Inbox(receiver);
    failed.fail(ended());
    return failed;
  }

  Outbox outbox(TaskId sender, int receiverStage) {
    synchronized (this) {
      if (!released) {
        return outboxes.computeIfAbsent(new End(sender, receiverStage), _ -> new Outbox(sender));
      }
    }
    Outbox failed = new Outbox(sender);
    failed.fail(ended());
    return failed;
  }

  void lost(NodeAddress peer, WeftException reason) {
    List<Inbox> receiving;
    List<Outbox> sending;
    synchronized (this) {
      receiving = List.copyOf(inboxes.values());
      sending = List.copyOf(outboxes.values());
    }
    receiving.forEach(inbox -> inbox.lost(peer, reason));
    sending.forEach(outbox -> outbox.lost(peer, reason));
  }

  void release() {
    List<Inbox> receiving;
    List<Outbox> sending;
    synchronized (this) {
      released = true;
      sinceNanos = System.nanoTime();
      // The client reads its last blocks after the tasks have ended, and closes its own end.
      inboxes.keySet().removeIf(end -> end.task().stage() == QueryRequest.Run.CLIENT_STAGE);
      receiving = List.copyOf(inboxes.values());
      sending = List.copyOf(outboxes.values());
      inboxes.clear();
      outboxes.clear();
    }
    WeftException reason = ended();
    receiving.forEach(inbox -> inbox.fail(reason));
    sending.forEach(outbox -> outbox.fail(reason));
  }

  synchronized boolean released() {
    return released;
  }

  synchronized boolean releasedFor(Duration time) {
    return released && System.nanoTime() - sinceNanos > time.toNanos();
  }

  synchronized boolean unclaimedFor(Duration time) {
    return !opened && !released && System.nanoTime() - sinceNanos > time.toNanos();
  }

  private static WeftException ended() {
    return new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled");
  }
}
