package dev.weft.initiator.change;

import static java.util.Objects.requireNonNull;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Redistribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.catalog.store.TableLocks;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.insert.Transaction;
import dev.weft.initiator.insert.Transactions;
import dev.weft.initiator.insert.Turns;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.settings.Settings;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the catalog's {@link Redistribution}s, step by step. Each step is one of the table's
 * changes, and commits its rows with its progress, so any node can go on where another stopped. The
 * statement's own thread takes the steps, and the first of the running nodes takes those that are
 * left.
 */
final class Redistributions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Redistributions.class);
  private static final Duration PERIOD = Duration.ofSeconds(1);
  private static final Duration RETRY = Duration.ofSeconds(3);

  /** For the nodes to hear of a version before inserts go on under it. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Transactions transactions;
  private final ClusterView cluster;
  private final CatalogStore store;
  private final TaskGroup threads = TaskGroup.parallel(Pools.BLOCKING);
  private final Set<Long> driven = ConcurrentHashMap.newKeySet();

  /** The last version that had no redistribution. */
  private long idle = -1;

  Redistributions(Transactions transactions, CatalogStore store) {
    this.transactions = transactions;
    this.cluster = transactions.cluster();
    this.store = store;
    threads.repeat("look for redistributions", PERIOD, this::look);
  }

  /** Returns once a table's redistribution has ended. KILL gives it up. */
  void finish(long root, ChangeCall call) {
    Table table = find(cluster.latestCatalog(), root).orElse(null);
    Redistribution wanted = table == null ? null : table.redistribution().orElse(null);
    if (table == null || wanted == null) {
      return;
    }
    try {
      for (Optional<Table> left = Optional.of(table);
          left.isPresent();
          left = step(root, wanted.successorId(), call.cancellation())) {
        call.progress((double) left.get().copiedBuckets() / left.get().distribution().buckets());
      }
    } catch (WeftException failure) {
      if (call.cancellation().isCancelled()) {
        giveUp(root, wanted.successorId());
        throw failure;
      }
      throw new WeftException(
          failure.clickHouseNumber(),
          failure.clickHouseName(),
          "The redistribution of %s is on record, and goes on by itself. To give it up, set the table's present layout. %s"
              .formatted(table.shownName(), failure.getMessage()));
    }
    if (find(cluster.latestCatalog(), root)
        .filter(now -> now.distribution().equals(wanted.distribution()))
        .isEmpty()) {
      throw new WeftException(
          ErrorCode.ABORTED,
          "Another statement has ended the redistribution of " + table.shownName());
    }
  }

  private void look() {
    Catalog catalog = cluster.catalog();
    if (catalog.version() == idle
        || cluster.liveNodes().indexOf(transactions.messenger().address()) != 0) {
      return;
    }
    List<Table> pending =
        catalog.tables().stream().filter(table -> table.redistribution().isPresent()).toList();
    idle = pending.isEmpty() ? catalog.version() : -1;
    pending.stream()
        .filter(table -> driven.add(table.root()))
        .forEach(table -> threads.execute(() -> drive(table)));
  }

  private void drive(Table table) {
    try {
      boolean more = true;
      while (more) {
        more =
            step(
                    table.root(),
                    table.redistribution().orElseThrow().successorId(),
                    new Cancellation())
                .isPresent();
      }
      driven.remove(table.root());
    } catch (RuntimeException failure) {
      LOG.warn(
          "The redistribution of {} will be tried again: {}",
          table.shownName(),
          WeftException.from(failure).getMessage());
      threads.schedule(RETRY, () -> driven.remove(table.root()));
    }
  }

  /** Takes a step, and gives the table as it was then; empty if the redistribution has ended. */
  private Optional<Table> step(long root, long successorId, Cancellation statement) {
    return inTurn(
        root,
        successorId,
        statement,
        (table, transaction, turns) -> {
          if (table.copiedBuckets() < table.distribution().buckets()) {
            copy(table, transaction, turns);
          } else {
            commit(table, transaction, turns, now -> now.successor().orElseThrow());
            LOG.info("{} has its new layout", table.shownName());
          }
        });
  }

  private void giveUp(long root, long successorId) {
    var _ =
        inTurn(
            root,
            successorId,
            new Cancellation(),
            (table, transaction, turns) ->
                commit(table, transaction, turns, now -> now.withRedistribution(null)));
  }

  private interface Step {
    void take(Table table, Transaction transaction, Turns turns);
  }

  private Optional<Table> inTurn(long root, long successorId, Cancellation statement, Step step) {
    // Each commit makes its own cancellation final.
    Cancellation cancellation = new Cancellation();
    statement.onCancel(cancellation::cancel);
    Turns turns = new Turns(transactions.log(), cancellation);
    try (TableLocks.Held _ = turns.awaitTurn(root)) {
      Optional<Table> found =
          find(cluster.latestCatalog(), root)
              .filter(
                  table -> table.successor().filter(next -> next.id() == successorId).isPresent());
      found.ifPresent(
          table -> {
            try (Transaction transaction =
                transactions.begin(
                    CommitLog.newTransaction(),
                    List.of(table, table.successor().orElseThrow()),
                    _ -> true,
                    Settings.DEFAULTS.with("max_partitions_per_insert_block", "0"),
                    cancellation)) {
              step.take(table, transaction, turns);
            }
          });
      return found.map(
          table ->
              find(cluster.catalog(), root).filter(now -> now.id() == table.id()).orElse(table));
    }
  }

  /** Copies the next buckets, at most one of each node. */
  private void copy(Table table, Transaction transaction, Turns turns) {
    Catalog catalog = transaction.open();
    Table successor = table.successor().orElseThrow();
    Map<String, Integer> buckets = new HashMap<>();
    for (int bucket = table.copiedBuckets(); bucket < table.distribution().buckets(); bucket++) {
      if (buckets.putIfAbsent(catalog.holders(table, bucket).iterator().next(), bucket) != null) {
        break;
      }
    }
    Participants owners =
        Participants.of(transaction, List.of(table), turns.cancellation())
            .only(share -> buckets.containsKey(share.node()));
    Consumer<ChangeRequest.Resend.Share> resend =
        rows -> {
          owners
              .ask(
                  share ->
                      new ChangeRequest.Resend(
                          transaction.id(),
                          catalog.version(),
                          table.id(),
                          requireNonNull(buckets.get(share.node())),
                          "1",
                          rows,
                          successor.id()))
              .values()
              .forEach(transaction::count);
          var _ = transaction.stagings().of(successor).drain(true);
        };
    transaction.expectSenders(List::of);
    owners.begin(catalog.version());
    resend.accept(ChangeRequest.Resend.Share.LAST_OF_SNAPSHOT);
    try (TableLocks.Held gate =
        turns.exclude(table, transaction, () -> resend.accept(ChangeRequest.Resend.Share.LATER))) {
      resend.accept(ChangeRequest.Resend.Share.LATER);
      owners.dismiss();
      commit(
          table,
          transaction,
          gate,
          now ->
              now.withRedistribution(
                  now.redistribution()
                      .orElseThrow()
                      .withCopied(table.copiedBuckets() + buckets.size())));
    }
  }

  private void commit(
      Table table, Transaction transaction, Turns turns, UnaryOperator<Table> change) {
    var _ = transaction.open();
    try (TableLocks.Held gate = turns.exclude(table, transaction, () -> {})) {
      commit(table, transaction, gate, change);
      Messenger.awaitBriefly(
          transactions
              .messenger()
              .sendAll(
                  cluster.liveNodes(),
                  new StorageRequest.Apply(cluster.catalog().version(), List.of())),
          PATIENCE);
    }
  }

  private void commit(
      Table table, Transaction transaction, TableLocks.Held gate, UnaryOperator<Table> change) {
    transaction.commit(
        store,
        draft -> {
          // It may have been renamed.
          Table now =
              draft
                  .base()
                  .table(table.id())
                  .filter(found -> found.redistribution().equals(table.redistribution()))
                  .orElseThrow(() -> new WeftException(ErrorCode.ABORTED, "The table has changed"));
          draft.put(change.apply(now));
          draft.commitWith(transactions.log().locks().witnesses(List.of(gate.path())));
        });
  }

  private static Optional<Table> find(Catalog catalog, long root) {
    return catalog.tables().stream().filter(table -> table.root() == root).findAny();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
