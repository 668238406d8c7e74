package dev.weft.worker.storage;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.outside.SourceReader;
import dev.weft.plan.message.MoveRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.message.WatchRequest;
import dev.weft.plan.outside.SourceRead;
import dev.weft.shuffle.Messenger;
import dev.weft.worker.parts.Part;
import dev.weft.worker.parts.Vault;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a node's buckets in step with the catalog, and answers {@link StorageRequest}s. */
public final class NodeStorage implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeStorage.class);
  private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(5);
  private static final Duration MOVE_PATIENCE = Duration.ofSeconds(10);

  /** Keeps some tables' buckets from being dropped. Closing it twice is harmless. */
  public interface Hold extends AutoCloseable {
    @Override
    void close();
  }

  private final Messenger messenger;
  private final String node;
  private final Engine engine;
  private final ZooKeeperCluster cluster;
  private final Vault vault;
  private final Ownership ownership;
  private final Rehearsals rehearsals;
  private final TableUses uses = new TableUses();
  private final CompletableFuture<CatalogApplier> started = new CompletableFuture<>();
  private final ScheduledExecutorService applying =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().name("catalog-applier").daemon().factory());
  private final ExecutorService reading =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("storage-", 0).daemon().factory());

  private volatile Catalog applied = new Catalog(-1, Map.of(), Map.of());
  private volatile String storageId = "";
  private volatile boolean whole = true;

  public NodeStorage(Messenger messenger, Engine engine, ZooKeeperCluster cluster, Vault vault) {
    this.vault = vault;
    this.rehearsals = new Rehearsals(engine);
    this.ownership = new Ownership(messenger.address().name(), cluster);
    this.messenger = messenger;
    this.node = messenger.address().name();
    this.engine = engine;
    this.cluster = cluster;
  }

  /**
   * Joins the cluster, and returns once the node has caught up with the catalog.
   *
   * @param settle given a table's id, returns once its committed inserts are in its buckets
   */
  public void start(LongConsumer settle) {
    storageId = Membership.join(node, engine, cluster.store(), !vault.equals(Vault.LOCAL));
    CatalogApplier applier =
        new CatalogApplier(
            node, new Buckets(node, engine, vault, rehearsals, settle), uses, ownership);
    apply(applier, cluster.latestCatalog());
    started.complete(applier);
    cluster.onCatalogChange(
        () -> {
          if (!applying.isShutdown()) {
            var _ = whenApplied(cluster.catalog().version());
          }
        });
    repeat(SWEEP_INTERVAL, () -> applier.sweep(applied));
    repeat(SWEEP_INTERVAL, rehearsals::sweep);
    if (cluster.catalog().layout().shared()) {
      repeat(cluster.lease().dividedBy(6), ownership::confirm);
    }
    repeat(
        RETRY_INTERVAL,
        () -> {
          if (!whole) {
            apply(applier, cluster.catalog());
          }
        });
    serve(settle);
    whenApplied(cluster.catalog().version()).join();
  }

  /** Completes once the node has applied this version or a later one. It does not block. */
  public CompletableFuture<Void> whenApplied(long catalogVersion) {
    if (applied.version() >= catalogVersion) {
      return CompletableFuture.completedFuture(null);
    }
    return started
        .thenAcceptAsync(
            applier -> {
              if (applied.version() < catalogVersion) {
                apply(applier, cluster.catalogSince(catalogVersion));
              }
            },
            applying)
        // What the caller does next must not hold up the next version.
        .whenCompleteAsync((_, _) -> {}, reading);
  }

  /**
   * Lets a statement read the buckets that a catalog version gives this node, unless they have
   * changed hands since. It does not block.
   */
  public CompletableFuture<Tenure> enter(long catalogVersion) {
    return whenApplied(catalogVersion)
        .thenCompose(
            _ ->
                ownership.isSure()
                    ? CompletableFuture.completedFuture(null)
                    : CompletableFuture.runAsync(ownership::confirm, reading))
        .thenApply(_ -> ownership.enter(catalogVersion));
  }

  public long latestVersion() {
    return cluster.latestCatalog().version();
  }

  /**
   * Makes the buckets that are on their way here in a catalog version, if that is still the newest.
   * It runs between versions, so a request that comes late cannot replace a bucket that has
   * arrived.
   *
   * @param fetch gives another node's parts, or null if the vault has them
   * @return the id of the node's data folder
   */
  public CompletableFuture<String> adopt(
      MoveRequest.Adopt request,
      Function<MoveRequest.Source, @Nullable List<? extends Part.Writer>> fetch) {
    return started.thenApplyAsync(
        applier -> {
          Catalog catalog = cluster.latestCatalog();
          if (catalog.version() != request.catalogVersion()) {
            throw new WeftException(ErrorCode.ABORTED, "The move was given up");
          }
          apply(applier, catalog);
          request.sources().forEach(source -> applier.adopt(catalog, source, fetch.apply(source)));
          return storageId;
        },
        applying);
  }

  /** Call it after {@link #whenApplied}. It does not block, and fails if a table is gone. */
  public Hold hold(Collection<Long> tableIds) {
    List<Long> held = List.copyOf(tableIds);
    uses.hold(held);
    AtomicBoolean open = new AtomicBoolean(true);
    return () -> {
      if (open.getAndSet(false)) {
        uses.release(held);
      }
    };
  }

  /** The node's buckets of a table that is held. */
  public List<Integer> buckets(Tenure tenure, long tableId) {
    List<Integer> buckets = tenure.catalog().bucketsOn(node, uses.require(tableId));
    if (buckets.isEmpty()) {
      throw Tenure.changedHands();
    }
    return buckets;
  }

  /** A bucket that is not here would pass for an empty one. */
  public void requireOwned(long tableId, int bucket) {
    if (applied
        .table(tableId)
        .filter(table -> applied.bucketsOn(node, table).contains(bucket))
        .isEmpty()) {
      throw TableUses.gone();
    }
  }

  private void apply(CatalogApplier applier, Catalog catalog) {
    whole = applier.apply(catalog);
    applied = catalog;
  }

  private void repeat(Duration interval, Runnable work) {
    Runnable logged =
        () -> {
          try {
            work.run();
          } catch (WeftException failure) {
            LOG.warn("Cannot tidy the buckets: {}", failure.getMessage());
          }
        };
    var _ =
        applying.scheduleWithFixedDelay(
            logged, interval.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void serve(LongConsumer settle) {
    messenger.handle(
        WatchRequest.Buckets.class,
        _ -> CompletableFuture.supplyAsync(() -> LocalRows.sizes(engine), reading));
    messenger.handle(
        StorageRequest.Apply.class,
        request ->
            whenApplied(request.catalogVersion())
                .thenApplyAsync(_ -> requireBuilt(request.catalogVersion()), reading));
    messenger.handle(
        StorageRequest.Measure.class,
        request ->
            using(
                request.catalogVersion(),
                request.tableId(),
                local -> local.measure(request.columns())));
    messenger.handle(
        StorageRequest.MeasureOutside.class,
        request -> CompletableFuture.supplyAsync(() -> measure(request.read()), reading));
    messenger.handle(
        StorageRequest.Count.class,
        request ->
            using(
                request.catalogVersion(),
                request.tableId(),
                local -> {
                  settle.accept(request.tableId());
                  return new StorageReply.RowCount(local.count(request.condition()));
                }));
    messenger.handle(
        StorageRequest.Rehearse.class,
        request ->
            using(
                request.catalogVersion(),
                request.tableId(),
                local -> {
                  settle.accept(request.tableId());
                  rehearsals.run(request, local.table(), local.buckets());
                  return Reply.DONE;
                }));
    messenger.handle(
        StorageRequest.Abandon.class,
        request ->
            CompletableFuture.runAsync(() -> rehearsals.abandon(request.rehearsal()), reading)
                .thenApply(_ -> Reply.DONE));
    messenger.handle(
        StorageRequest.Optimize.class,
        request ->
            using(
                request.catalogVersion(),
                request.tableId(),
                local -> {
                  local.optimize(request.whole());
                  return Reply.DONE;
                }));
  }

  /**
   * A table's id is the version that made it. One of its buckets may have begun to move before it
   * was built here, and then the version that ends the move mends it.
   */
  private Reply.Done requireBuilt(long tableId) {
    Stopwatch waiting = Stopwatch.createStarted();
    while (true) {
      try {
        uses.requireNotFailed(tableId);
        return Reply.DONE;
      } catch (WeftException failure) {
        if (failure.code() != ErrorCode.UNEXPECTED_CLUSTER
            || waiting.elapsed().compareTo(MOVE_PATIENCE) > 0) {
          throw failure;
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
      }
    }
  }

  private StorageReply.RowCount measure(SourceRead read) {
    try {
      return new StorageReply.RowCount(SourceReader.rows(engine, read));
    } catch (WeftException failure) {
      throw read.source().explain(failure, read.shownName());
    }
  }

  private <R> CompletableFuture<R> using(
      long catalogVersion, long tableId, Function<LocalRows, R> work) {
    return enter(catalogVersion)
        .thenApplyAsync(
            tenure -> {
              String name =
                  tenure.catalog().table(tableId).map(Table::shownName).orElse("the table");
              try (tenure;
                  Hold _ = hold(List.of(tableId))) {
                Table table = tenure.catalog().table(tableId).orElseThrow(TableUses::gone);
                return work.apply(new LocalRows(engine, table, buckets(tenure, tableId)));
              } catch (WeftException failure) {
                throw BucketTables.hideNames(failure, name);
              }
            },
            reading);
  }

  /** Work in progress ends when the engine is closed. */
  @Override
  public void close() {
    applying.shutdownNow();
    reading.shutdown();
  }
}
