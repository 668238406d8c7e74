package dev.weft.initiator.insert;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import dev.weft.block.concurrent.Signal;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.RebalanceState;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.commit.StoredBucket;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.catalog.store.TableLocks;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A two-phase commit of rows to one table or several. Closing it before the commit takes every row
 * back. For one thread.
 */
public final class Transaction implements AutoCloseable {
  /** Nodes clean up by themselves too, so a silent one need not hold back the user's answer. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /**
   * Queries wait for an insert that is prepared, so it does not stay so for longer while another
   * node logs its rows.
   */
  private static final Duration MOST_APPENDING = Duration.ofMillis(500);

  private static final long SMALL_BYTES = 256 << 10;

  private record Prepared(long time, List<CommitLog.Write> writes) {}

  private final String id;
  private final List<Table> tables;
  private final Predicate<Catalog> current;
  private final Messenger messenger;
  private final ClusterView cluster;
  private final CommitLog log;
  private final Cancellation cancellation;
  private final Stagings stagings;

  /** Stops the other nodes that send rows, and gives their ends; null if there are none. */
  private @Nullable Supplier<List<CompletableFuture<?>>> stopSenders;

  /** The roots of the tables whose turns it takes as it opens. */
  private List<Long> ordered = List.of();

  private final List<TableLocks.Held> turns = new ArrayList<>();

  private @Nullable Catalog placement;
  private boolean opened;
  private boolean outdated;
  private boolean mayHaveCommitted;

  Transaction(
      String id,
      List<Table> tables,
      Predicate<Catalog> current,
      Transactions node,
      Cancellation cancellation,
      Function<Supplier<Catalog>, Stagings> stagings) {
    this.id = id;
    this.tables = tables;
    this.current = current;
    this.messenger = node.messenger();
    this.cluster = node.cluster();
    this.log = node.log();
    this.cancellation = cancellation;
    this.stagings = stagings.apply(this::open);
  }

  public static WeftException aborted() {
    return new WeftException(
        ErrorCode.ABORTED,
        "The statement was aborted, because the table was dropped or truncated, or a node restarted or was lost. No row was written");
  }

  public String id() {
    return id;
  }

  public Stagings stagings() {
    return stagings;
  }

  /**
   * Whether it failed to open because a table has changed since it was planned, so that it may be
   * planned again.
   */
  public boolean isOutdated() {
    return outdated;
  }

  /**
   * Has it wait, as it opens, until no other write or change of these tables runs. Turns are taken
   * in one order, so that no two wait for each other.
   */
  void takeTurns(List<Table> exclusive) {
    ordered = exclusive.stream().map(Table::root).distinct().sorted().toList();
  }

  /** Announces that other nodes send rows too. */
  public void expectSenders(Supplier<List<CompletableFuture<?>>> stop) {
    stopSenders = stop;
  }

  /** Counts the rows that another node has staged. */
  public void count(IngestReply.Written written) {
    for (Table table : tables) {
      written.staged().getOrDefault(table.id(), Map.of()).forEach(stagings.of(table)::count);
    }
  }

  /** Whether its rows are few, and are all still here. */
  boolean isSmall() {
    return !opened && stagings.all().stream().mapToLong(Staging::unsentBytes).sum() <= SMALL_BYTES;
  }

  /** Copies the rows of one that {@link #isSmall}. */
  void absorb(Transaction small) {
    small.stagings.all().forEach(other -> stagings.of(other.table()).absorb(other));
  }

  /**
   * Returns once queries see its rows.
   *
   * @param token empty for none
   * @return false if an earlier INSERT had the same token, so that this one adds nothing
   */
  public boolean commit(String token) {
    return commit(prepared -> log.commit(prepared.writes(), token, prepared.time()));
  }

  /** The same, together with a version of the catalog. */
  public void commit(CatalogStore store, Consumer<CatalogDraft> edit) {
    var _ =
        commit(
            prepared -> {
              try {
                var _ =
                    store.update(
                        edit.andThen(
                            draft ->
                                draft.commitWith(
                                    log.committing(prepared.writes(), prepared.time()))));
                return CommitLog.Outcome.COMMITTED;
              } catch (WeftException _) {
                return log.hasCommitted(prepared.writes())
                    ? CommitLog.Outcome.COMMITTED
                    : CommitLog.Outcome.ABORTED;
              }
            });
  }

  private boolean commit(Function<Prepared, CommitLog.Outcome> decide) {
    var _ = open();
    stagings.all().forEach(Staging::finish);
    Prepared prepared = prepare();
    cancellation.checkFinally();
    mayHaveCommitted = true;
    CommitLog.Outcome outcome;
    try {
      outcome = decide.apply(prepared);
    } catch (WeftException failure) {
      inserts().forEach(log::abandon);
      throw new WeftException(
          ErrorCode.UNKNOWN_STATUS_OF_INSERT,
          "It is not known whether the statement committed; all of its rows will be written, or none. "
              + failure.getMessage());
    }
    mayHaveCommitted = outcome == CommitLog.Outcome.COMMITTED;
    if (outcome == CommitLog.Outcome.ABORTED) {
      throw aborted();
    }
    if (mayHaveCommitted) {
      publish(prepared);
    }
    return mayHaveCommitted;
  }

  /** Its time is later than the snapshot of every query that has begun on its nodes. */
  private Prepared prepare() {
    while (true) {
      boolean appends = stagings.all().stream().anyMatch(Staging::appends);
      var replies = Maps.toMap(tables.stream().map(stagings::of).toList(), Staging::prepare);
      List<CompletableFuture<IngestReply.Prepared>> all =
          replies.values().stream().flatMap(byNode -> byNode.values().stream()).toList();
      CompletableFuture<Void> answered =
          CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new));
      cancellation.await(
          appends
              ? answered.completeOnTimeout(null, MOST_APPENDING.toMillis(), TimeUnit.MILLISECONDS)
              : answered);
      if (all.stream()
          .allMatch(reply -> reply.state() == Future.State.SUCCESS && !reply.join().sealed())) {
        return new Prepared(
            all.stream().mapToLong(reply -> reply.join().time()).max().orElse(0),
            replies.entrySet().stream()
                .map(share -> write(share.getKey(), share.getValue()))
                .toList());
      }
      // The mutation that has sealed one node waits on the others for this transaction.
      List<CompletableFuture<?>> withdrawn = new ArrayList<>();
      replies.forEach(
          (staging, byNode) ->
              byNode.forEach(
                  (node, reply) ->
                      withdrawn.add(
                          reply.thenCompose(
                              _ -> staging.send(node, new IngestRequest.Withdraw(staging.id()))))));
      cancellation.await(CompletableFuture.allOf(withdrawn.toArray(CompletableFuture<?>[]::new)));
    }
  }

  private CommitLog.Write write(
      Staging staging, Map<String, CompletableFuture<IngestReply.Prepared>> replies) {
    Catalog catalog = open();
    List<StoredBucket> slots = new ArrayList<>();
    replies.forEach(
        (node, reply) ->
            reply
                .join()
                .shared()
                .forEach(bucket -> slots.add(StoredBucket.of(staging.table(), bucket, node))));
    return new CommitLog.Write(
        staging.id(),
        staging.table(),
        List.copyOf(replies.keySet()),
        replies.keySet().stream()
            .flatMap(node -> catalog.storage().folder(catalog, node).stream())
            .toList(),
        slots);
  }

  /**
   * A node that does not hear of it asks the log, and no query reads the table there until it has.
   */
  private void publish(Prepared prepared) {
    try {
      CompletableFuture.allOf(
              stagings.all().stream()
                  .map(
                      staging ->
                          staging.tellAll(new IngestRequest.Publish(staging.id(), prepared.time())))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
      prepared.writes().stream()
          .filter(write -> !write.nodes().isEmpty())
          .forEach(write -> log.forget(write.insert()));
    } catch (CompletionException wrapped) {
      WeftException failure = WeftException.from(wrapped);
      if (failure.code() != ErrorCode.NETWORK_ERROR) {
        throw new WeftException(
            ErrorCode.UNKNOWN_STATUS_OF_INSERT,
            "The statement committed, so do not repeat it, but a node has yet to publish its rows. "
                + failure.getMessage());
      }
    }
  }

  /** The ids of its inserts. */
  public List<String> inserts() {
    return tables.stream().map(table -> CommitLog.insertId(id, table.id())).toList();
  }

  @Override
  public void close() {
    try (stagings) {
      if (opened && !mayHaveCommitted) {
        takeBack();
      }
    } finally {
      releaseTurns();
    }
  }

  private void releaseTurns() {
    turns.forEach(TableLocks.Held::close);
    turns.clear();
  }

  private void takeBack() {
    // Stopping comes first, since it must not depend on ZooKeeper.
    List<CompletableFuture<?>> senders = stopSenders == null ? List.of() : stopSenders.get();
    inserts().forEach(log::abandon);
    Messenger.awaitBriefly(senders, PATIENCE);
    // The second round finds what a request that was still in flight has left.
    for (int round = 0; round < 2; round++) {
      List<CompletableFuture<?>> replies =
          new ArrayList<>(
              stagings.all().stream()
                  .map(Staging::replies)
                  .filter(inFlight -> !inFlight.isDone())
                  .toList());
      boolean quiet = replies.isEmpty();
      for (Table table : tables) {
        IngestRequest.Discard discard =
            new IngestRequest.Discard(CommitLog.insertId(id, table.id()));
        // A sender that failed has not said where it sent rows.
        replies.addAll(
            stopSenders == null
                ? List.of(stagings.of(table).tellAll(discard))
                : messenger.sendAll(cluster.liveNodes(), discard));
      }
      Messenger.awaitBriefly(replies, PATIENCE.dividedBy(2));
      if (quiet) {
        return;
      }
    }
  }

  /**
   * Opens it, unless it is open, and gives the catalog that holds meanwhile. It waits while a table
   * has a gate, or its buckets move or are about to be taken over.
   */
  public Catalog open() {
    Stopwatch waiting = Stopwatch.createStarted();
    for (int tries = 0; placement == null; tries++) {
      while (turns.size() < ordered.size()) {
        turns.add(new Turns(log, cancellation).awaitTurn(ordered.get(turns.size())));
      }
      Catalog catalog = tries == 0 ? cluster.catalog() : cluster.latestCatalog();
      cancellation.check();
      if (!current.test(catalog) || !tables.stream().allMatch(table -> isCurrent(table, catalog))) {
        outdated = true;
        throw aborted();
      }
      if (isMoving(catalog)
          || (awaitsTakeover(catalog)
              && waiting.elapsed().compareTo(RebalanceState.LONGEST_TAKEOVER) < 0)) {
        awaitChange(catalog, RebalanceState.LONGEST_TAKEOVER.minus(waiting.elapsed()));
        continue;
      }
      opened = true;
      if (log.open(id, tables, catalog)) {
        // A turn ends with its session, and so does an insert that was opened in the same one.
        turns.forEach(TableLocks.Held::requireHeld);
        placement = catalog;
      } else {
        opened = false;
        // Whoever has the gate may need one of the turns.
        releaseTurns();
        Signal gates = new Signal();
        await(
            gates,
            ChronoUnit.FOREVER.getDuration(),
            () -> tables.stream().noneMatch(table -> log.locks().isGated(table.root(), gates)));
      }
    }
    return placement;
  }

  /**
   * Rows that were routed for a table still go to the right places. A column that was added gets
   * its default, except in a table with keys, whose stored rows may be written anew.
   */
  private static boolean isCurrent(Table table, Catalog catalog) {
    return catalog
            .storedTable(table.id())
            .filter(
                now ->
                    now.copiedBuckets() == table.copiedBuckets()
                        && now.layouts().getLast().id() == table.layouts().getLast().id()
                        && (!(now.isKeyed() || table.isKeyed())
                            || (now.columns().equals(table.columns())
                                && now.mySql().equals(table.mySql()))))
            .isPresent()
        && catalog.trash().stream().noneMatch(dropped -> dropped.table().id() == table.id());
  }

  private boolean isMoving(Catalog catalog) {
    return tables.stream().anyMatch(catalog.layout()::isMoving);
  }

  /** Returns when the catalog is newer, or when a takeover is no longer to be waited for. */
  private void awaitChange(Catalog seen, Duration takeoverTimeout) {
    boolean moving = isMoving(seen);
    await(
        cluster.changes(),
        moving ? ChronoUnit.FOREVER.getDuration() : takeoverTimeout,
        () ->
            cluster.latestCatalog().version() > seen.version()
                || !(moving || awaitsTakeover(seen)));
  }

  private void await(Signal changes, Duration timeout, BooleanSupplier condition) {
    var _ = cancellation.await(changes, timeout, condition);
  }

  private boolean awaitsTakeover(Catalog catalog) {
    return catalog.storage().allowsTakeover()
        && !tables.stream()
            .allMatch(
                table ->
                    cluster.liveNodes().stream()
                        .map(NodeAddress::name)
                        .toList()
                        .containsAll(catalog.holders(table)));
  }
}
