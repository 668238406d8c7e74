package dev.weft.initiator.insert;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.shuffle.Messenger;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Has an INSERT's rows staged on their nodes, commits, and has them published. Closing it before
 * the commit takes every row back.
 */
final class Transaction implements AutoCloseable {
  /** Nodes clean up by themselves too, so a silent one need not hold back the user's answer. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final InsertContext context;
  private final Messenger messenger;
  private final ClusterView cluster;
  private final CommitLog log;
  private final Staging staging;
  private volatile @Nullable WritingQuery query;
  private boolean opened;
  private boolean mayHaveCommitted;

  Transaction(InsertContext context, Messenger messenger, ClusterView cluster, CommitLog log) {
    this.context = context;
    this.messenger = messenger;
    this.cluster = cluster;
    this.log = log;
    this.staging = new Staging(context, messenger, cluster, this::open);
  }

  static WeftException aborted() {
    return new WeftException(
        ErrorCode.ABORTED,
        "The INSERT was aborted, because the table was dropped, truncated or altered, or a node restarted. No row was written");
  }

  /** Stages rows that arrive at this node, and gives their number. */
  long write(RowSource source) throws IOException {
    return staging.write(source);
  }

  /** Has the nodes that make a query's rows stage them, and gives their number. */
  long write(WritingQuery writers) {
    open();
    query = writers;
    long rows = 0;
    for (IngestReply.Written written : writers.run()) {
      written.staged().forEach(staging::count);
      rows += written.rows();
    }
    return rows;
  }

  void commit(long rows) {
    List<String> nodes = List.copyOf(staging.drain(true).keySet());
    context.cancellation().checkFinally();
    mayHaveCommitted = true;
    try {
      mayHaveCommitted = log.commit(context.id(), context.table().id(), nodes);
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
      staging.finish(true).join();
    } catch (CompletionException failure) {
      throw new WeftException(
          ErrorCode.UNKNOWN_STATUS_OF_INSERT,
          "The INSERT committed, so do not repeat it, but a node has yet to publish its rows. "
              + WeftException.from(failure).getMessage());
    }
    log.forget(context.id());
    MasterRequest.Inserted news = new MasterRequest.Inserted(context.table().id(), rows);
    waitBriefly(messenger.sendAll(cluster.liveMasters(), news));
  }

  void nodeLost(NodeAddress node) {
    staging.nodeLost(node);
    WritingQuery writers = query;
    if (writers != null) {
      writers.nodeLost(node);
    }
  }

  @Override
  public void close() {
    if (!opened || mayHaveCommitted) {
      return;
    }
    WritingQuery writers = query;
    // Stopping comes first, since it must not depend on ZooKeeper.
    List<? extends CompletableFuture<?>> senders =
        writers == null ? List.of(staging.replies()) : writers.stop();
    log.abandon(context.id());
    waitBriefly(senders);
    // A writer that failed has not said where it sent rows.
    waitBriefly(
        writers == null
            ? List.of(staging.finish(false))
            : messenger.sendAll(
                cluster.liveNodes(), new IngestRequest.Finish(context.id(), false)));
  }

  private void open() {
    if (!opened) {
      opened = true;
      log.open(context.id());
    }
  }

  private static void waitBriefly(List<? extends CompletableFuture<?>> futures) {
    CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .handle((_, _) -> true)
        .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
