package dev.weft.initiator.dispatch;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.commit.HybridLogicalClock;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.shuffle.Messenger;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** Has nodes agree on a query's snapshot timestamp, so that it sees the same inserts on all. */
public final class SnapshotPinning {
  private final Messenger messenger;
  private final HybridLogicalClock clock = new HybridLogicalClock();

  public SnapshotPinning(Messenger messenger) {
    this.messenger = messenger;
  }

  /**
   * Pins a snapshot, which a node holds until the query has ended there or is cancelled. It blocks.
   */
  public void pin(String query, Catalog catalog, List<NodeAddress> nodes, Set<Long> tableIds) {
    pin(query, catalog, nodes, tableIds, UnaryOperator.identity());
  }

  /**
   * Pins a snapshot on the nodes that answer, for a partial answer. The query fails later if it
   * needs a node without a pin.
   */
  public void pinWhereAnswered(
      String query, Catalog catalog, List<NodeAddress> nodes, Set<Long> tableIds) {
    pin(
        query,
        catalog,
        nodes,
        tableIds,
        reply -> reply.exceptionally(SnapshotPinning::unlessMoved));
  }

  private static QueryReply.Time unlessMoved(Throwable thrown) {
    WeftException failure = WeftException.from(thrown);
    if (failure.code() == ErrorCode.UNEXPECTED_CLUSTER) {
      throw failure;
    }
    return new QueryReply.Time(0);
  }

  public void release(String query, List<NodeAddress> nodes) {
    var _ = messenger.sendAll(nodes, new QueryRequest.Cancel(query));
  }

  /**
   * Proposes a timestamp until all nodes accept it. A node that has published a later insert
   * replies with a later one. Its pin holds the next insert back, so a second round is nearly
   * always the last.
   */
  private void pin(
      String query,
      Catalog catalog,
      List<NodeAddress> nodes,
      Set<Long> tableIds,
      UnaryOperator<CompletableFuture<QueryReply.Time>> judge) {
    try {
      while (true) {
        long time = clock.now();
        long latest =
            messenger
                .sendAll(
                    nodes,
                    new QueryRequest.Pin(
                        query, messenger.address(), catalog.version(), time, tableIds))
                .stream()
                .mapToLong(reply -> Waiting.on(judge.apply(reply)).time())
                .reduce(time, Math::max);
        if (latest == time) {
          return;
        }
        clock.observe(latest);
      }
    } catch (WeftException failure) {
      release(query, nodes);
      throw failure;
    }
  }
}
