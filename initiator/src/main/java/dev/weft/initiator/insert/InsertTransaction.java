package dev.weft.initiator.insert;

import com.google.common.base.Stopwatch;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.RebalanceState;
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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Has an INSERT's rows staged on their nodes, commits, and has them published. Closing it before
 * the commit takes every row back.
 */
final class InsertTransaction implements AutoCloseable {
  /** Nodes clean up by themselves too, so a silent one need not hold back the user's answer. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** The news of an INSERT only improves estimates. */
  private static final Duration NEWS_PATIENCE = Duration.ofMillis(200);

  private static final long SMALL_BYTES = 256 << 10;

  private final InsertContext context;
  private final Messenger messenger;
  private final ClusterView cluster;
  private final CommitLog log;
  private final Staging staging;
  private final Consumer<InsertTransaction> onClose;
  private volatile @Nullable WritingQuery query;
  private @Nullable Catalog placement;
  private boolean opened;
  private boolean mayHaveCommitted;

  InsertTransaction(
      InsertContext context,
      Messenger messenger,
      ClusterView cluster,
      CommitLog log,
      Consumer<InsertTransaction> onClose) {
    this.onClose = onClose;
    this.context = context;
    this.messenger = messenger;
    this.cluster = cluster;
    this.log = log;
    this.staging = new Staging(context, messenger, cluster, this::open);
  }

  static WeftException aborted() {
    return new WeftException(
        ErrorCode.ABORTED,
        "The INSERT was aborted, because the table was dropped, truncated or altered, or a node restarted or was lost. No row was written");
  }

  /** Stages rows that arrive at this node, and gives their number. */
  long write(RowSource source) throws IOException {
    return staging.write(source);
  }

  /** Has the nodes that make a query's rows stage them, and gives their number. */
  long write(Supplier<WritingQuery> dispatch) {
    // First, so that all writers find the buckets where they will stay.
    open();
    WritingQuery writers = dispatch.get();
    query = writers;
    long rows = 0;
    for (IngestReply.Written written : writers.run()) {
      written.staged().forEach(staging::count);
      rows += written.rows();
    }
    return rows;
  }

  /** Takes all rows from a backup, and commits them. */
  void restore(long storedId, IntFunction<String> places) {
    staging.restore(storedId, places);
    commitStaged(0);
  }

  /** Whether its rows are few, are all still here, and may share a commit with others. */
  boolean isSmall() {
    return !opened && token().isEmpty() && staging.unsentBytes() <= SMALL_BYTES;
  }

  /** Copies the rows of one that {@link #isSmall}. */
  void absorb(InsertTransaction small) {
    staging.absorb(small.staging);
  }

  /** False if an earlier INSERT had the same token, so that this one adds nothing. */
  boolean commit(long rows) {
    staging.drain(true);
    return commitStaged(rows);
  }

  private boolean commitStaged(long rows) {
    Staging.Prepared prepared = staging.prepare();
    long time = prepared.time();
    context.cancellation().checkFinally();
    mayHaveCommitted = true;
    CommitLog.Outcome outcome;
    try {
      outcome =
          log.commit(
              context.id(),
              context.table(),
              token(),
              time,
              prepared.nodes(),
              folders(prepared.nodes()),
              prepared.slots());
    } catch (WeftException failure) {
      log.abandon(context.id());
      throw new WeftException(
          ErrorCode.UNKNOWN_STATUS_OF_INSERT,
          "It is not known whether the INSERT committed; all of its rows will appear, or none. "
              + failure.getMessage());
    }
    mayHaveCommitted = outcome == CommitLog.Outcome.COMMITTED;
    if (outcome == CommitLog.Outcome.ABORTED) {
      throw aborted();
    }
    if (mayHaveCommitted) {
      publish(time);
      Messenger.awaitBriefly(
          messenger.sendAll(
              cluster.liveMasters(), new MasterRequest.Inserted(context.table().id(), rows)),
          NEWS_PATIENCE);
    }
    return mayHaveCommitted;
  }

  /**
   * A node that does not hear of it asks the log, and no query reads the table there until it has.
   */
  private void publish(long time) {
    try {
      staging.tellAll(new IngestRequest.Publish(context.id(), time)).join();
      log.forget(context.id());
    } catch (CompletionException wrapped) {
      WeftException failure = WeftException.from(wrapped);
      if (failure.code() != ErrorCode.NETWORK_ERROR) {
        throw new WeftException(
            ErrorCode.UNKNOWN_STATUS_OF_INSERT,
            "The INSERT committed, so do not repeat it, but a node has yet to publish its rows. "
                + failure.getMessage());
      }
    }
  }

  private List<String> folders(List<String> nodes) {
    Catalog catalog = open();
    return nodes.stream()
        .flatMap(node -> catalog.storage().folder(catalog, node).stream())
        .toList();
  }

  private String token() {
    return context.session().settings().changed().getOrDefault("insert_deduplication_token", "");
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
    try {
      if (opened && !mayHaveCommitted) {
        takeBack();
      }
    } finally {
      onClose.accept(this);
    }
  }

  private void takeBack() {
    WritingQuery writers = query;
    // Stopping comes first, since it must not depend on ZooKeeper.
    List<? extends CompletableFuture<?>> senders =
        writers == null ? List.of(staging.replies()) : writers.stop();
    log.abandon(context.id());
    Messenger.awaitBriefly(senders, PATIENCE);
    // A writer that failed has not said where it sent rows.
    IngestRequest.Discard discard = new IngestRequest.Discard(context.id());
    Messenger.awaitBriefly(
        writers == null
            ? List.of(staging.tellAll(discard))
            : messenger.sendAll(cluster.liveNodes(), discard),
        PATIENCE);
  }

  /** Waits while buckets move, or are about to be taken over. */
  private Catalog open() {
    opened = true;
    Stopwatch waiting = Stopwatch.createStarted();
    for (int tries = 0; placement == null; tries++) {
      Catalog catalog = tries == 0 ? cluster.catalog() : cluster.latestCatalog();
      context.cancellation().check();
      if (catalog.table(context.table().id()).isEmpty()) {
        throw aborted();
      }
      if (!catalog.layout().isSettled()
          || (awaitsTakeover(catalog)
              && waiting.elapsed().compareTo(RebalanceState.LONGEST_TAKEOVER) < 0)) {
        awaitChange(catalog, RebalanceState.LONGEST_TAKEOVER.minus(waiting.elapsed()));
      } else if (log.open(context.id(), catalog)) {
        placement = catalog;
      }
    }
    return placement;
  }

  /** Returns when the catalog is newer, or when a takeover is no longer to be waited for. */
  private void awaitChange(Catalog seen, Duration takeoverTimeout) {
    Signal changes = cluster.changes();
    context.cancellation().onCancel(_ -> changes.signalAll());
    BooleanSupplier newer =
        () -> {
          context.cancellation().check();
          return cluster.latestCatalog().version() > seen.version();
        };
    if (seen.layout().isSettled()) {
      var _ = changes.await(takeoverTimeout, () -> newer.getAsBoolean() || !awaitsTakeover(seen));
    } else {
      changes.await(newer);
    }
  }

  private boolean awaitsTakeover(Catalog catalog) {
    return catalog.storage().allowsTakeover()
        && !cluster.liveNodes().stream()
            .map(NodeAddress::name)
            .toList()
            .containsAll(catalog.holders(context.table()));
  }
}
