package dev.weft.storage.buckets;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.Scheduler;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.Tombstones;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.MoveRequest;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.parts.BucketStore;
import dev.weft.storage.parts.Part;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a node's buckets in step with the catalog, and says which of them a statement may use. */
public final class NodeStorage implements AutoCloseable {

  private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(5);

  /** Keeps some tables' buckets from being dropped. Closing it twice is harmless. */
  public interface Hold extends AutoCloseable {
    @Override
    void close();
  }

  private final Messenger messenger;
  private final String node;
  private final Engine engine;
  private final ZooKeeperCluster cluster;
  private final BucketStore bucketStore;
  private final OwnershipChecker ownership;
  private final PreparedChanges prepared = new PreparedChanges();
  private final TableLanes lanes;
  private final TaskGroup cleaning;
  private final TableLatches uses = new TableLatches();
  private final CompletableFuture<CatalogApplier> started = new CompletableFuture<>();
  private final Scheduler scheduler;
  private final TaskGroup applying;
  private final TaskGroup reading;
  private final Consumer<Runnable> catalogWatch;

  private volatile Catalog applied = new Catalog(-1, Map.of(), Map.of());
  private final CompletableFuture<WeftException> refusal = new CompletableFuture<>();

  public NodeStorage(
      Messenger messenger, Engine engine, ZooKeeperCluster cluster, BucketStore bucketStore) {
    this(messenger, engine, cluster, bucketStore, Pools.BLOCKING, cluster::onCatalogChange);
  }

  /**
   * @param catalogWatch registers a listener for new versions of the catalog
   */
  NodeStorage(
      Messenger messenger,
      Engine engine,
      ZooKeeperCluster cluster,
      BucketStore bucketStore,
      Scheduler scheduler,
      Consumer<Runnable> catalogWatch) {
    this.scheduler = scheduler;
    this.applying = TaskGroup.serial(scheduler);
    this.reading = TaskGroup.parallel(scheduler);
    this.catalogWatch = catalogWatch;
    this.bucketStore = bucketStore;
    this.cleaning = TaskGroup.serial(scheduler);
    this.lanes = new TableLanes(reading);
    this.ownership = new OwnershipChecker(messenger.address().name(), cluster);
    this.messenger = messenger;
    this.node = messenger.address().name();
    this.engine = engine;
    this.cluster = cluster;
  }

  /** Returns once the node has caught up with the catalog. Call {@link Membership#join} first. */
  public void start(Publications publications) {
    Buckets buckets = new Buckets(node, engine, bucketStore, prepared, publications);
    DroppedBucketCleaner leftovers =
        new DroppedBucketCleaner(
            buckets,
            uses,
            lanes,
            bucketStore,
            new Tombstones(cluster.curator()),
            scheduler::nanoTime);
    CatalogApplier applier = new CatalogApplier(node, buckets, uses, ownership, lanes);
    apply(applier, cluster.latestCatalog(), false);
    started.complete(applier);
    catalogWatch.accept(
        () -> {
          var _ = whenApplied(cluster.catalog().version());
        });
    repeat(
        cleaning,
        "drop unused buckets",
        SWEEP_INTERVAL,
        () -> {
          if (cluster.isConnected()) {
            bucketStore.requireCurrent();
            applier.dropStrays(() -> applied);
            leftovers.sweep(applied);
          }
        });
    repeat(cleaning, "drop abandoned changes", SWEEP_INTERVAL, prepared::sweep);
    if (cluster.catalog().storage().allowsTakeover()) {
      repeat(applying, "confirm the lease", cluster.lease().dividedBy(6), ownership::confirm);
    }
    repeat(
        applying,
        "apply the catalog",
        RETRY_INTERVAL,
        () -> {
          if (!uses.failedIds().isEmpty() || applied.version() < cluster.catalog().version()) {
            apply(applier, cluster.catalog(), true);
          }
        });
    new StorageRequests(this, engine, uses, prepared, publications, reading).serve(messenger);
    whenApplied(cluster.catalog().version()).join();
  }

  public PreparedChanges prepared() {
    return prepared;
  }

  /** Completes if the masters come back with an older catalog. The node must then stop. */
  public CompletableFuture<WeftException> refusal() {
    return refusal;
  }

  /** Gives a table once it can take rows as of this version. It does not block. */
  public CompletableFuture<Table> whenWritable(long catalogVersion, long tableId) {
    return whenApplied(catalogVersion)
        .thenCompose(_ -> whenBuilt(List.of(tableId)))
        .thenApply(
            _ -> {
              uses.requireNotFailed(tableId);
              return applied
                  .storedTable(tableId)
                  .orElseThrow(
                      () ->
                          new WeftException(
                              ErrorCode.ABORTED,
                              "The table was dropped or truncated while the statement ran. No row was written"));
            });
  }

  /**
   * Completes once some tables are as the applied version has them, or have failed. It does not
   * block.
   */
  public CompletableFuture<Void> whenBuilt(Collection<Long> tableIds) {
    return lanes.whenBuilt(tableIds);
  }

  /** The node's buckets of a table, in the version that it applied last. */
  public List<Integer> buckets(Table table) {
    return applied.bucketsOn(node, table);
  }

  /** Completes once the node has begun to apply this version or a later one. It does not block. */
  public CompletableFuture<Void> whenApplied(long catalogVersion) {
    if (applied.version() >= catalogVersion) {
      return CompletableFuture.completedFuture(null);
    }
    return started
        .thenAcceptAsync(
            applier -> {
              if (applied.version() < catalogVersion) {
                apply(applier, cluster.catalogSince(catalogVersion), true);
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
  public CompletableFuture<BucketLease> enter(long catalogVersion) {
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
   * Makes the buckets that are on their way here in a catalog version. Each step first checks in
   * its table's lane that the version is still the newest, so a request that comes late cannot
   * replace a bucket that has arrived.
   *
   * @param fetch gives another node's parts, or null if the object store has them
   * @return the id of the node's data folder
   */
  public CompletableFuture<String> adopt(
      MoveRequest.Adopt request,
      Function<MoveRequest.Source, @Nullable List<? extends Part.Writer>> fetch) {
    Supplier<Catalog> current =
        () -> {
          Catalog catalog = applied;
          if (catalog.version() != request.catalogVersion()) {
            throw new WeftException(ErrorCode.ABORTED, "The move was given up");
          }
          return catalog;
        };
    CompletableFuture<?> done =
        CompletableFuture.supplyAsync(this::latestVersion, reading)
            .thenCompose(this::whenApplied)
            .thenApply(_ -> current.get());
    for (MoveRequest.Source source : request.sources()) {
      done =
          done.thenCompose(
              _ -> {
                Table table = current.get().storedTable(source.tableId()).orElseThrow();
                return lanes.run(
                    table,
                    () -> started.join().adopt(current.get(), table, source, fetch.apply(source)));
              });
    }
    return done.thenApply(_ -> bucketStore.folderId());
  }

  /** The broadcast tables that this node could not build. */
  public List<Table> failedCopies() {
    Set<Long> failed = uses.failedIds();
    return failed.isEmpty()
        ? List.of()
        : applied.storedTables().stream()
            .filter(
                table ->
                    failed.contains(table.id())
                        && table.distribution() instanceof Distribution.Broadcast)
            .toList();
  }

  /**
   * Gives such a table another node's parts, unless it has been built meanwhile.
   *
   * @param first runs before that
   */
  public CompletableFuture<Void> replaceCopy(
      long tableId, List<? extends Part.Writer> parts, Runnable first) {
    return mend(
        tableId,
        (applier, table) -> {
          first.run();
          applier.replaceCopy(table, parts);
        });
  }

  CompletableFuture<Void> acceptLoss(long tableId) {
    return mend(tableId, (applier, table) -> applier.acceptLoss(applied, table));
  }

  private CompletableFuture<Void> mend(long tableId, BiConsumer<CatalogApplier, Table> mending) {
    return started.thenCompose(
        applier ->
            applied
                .storedTable(tableId)
                .map(
                    known ->
                        lanes.build(
                            known,
                            () -> {
                              if (uses.failedIds().contains(tableId)) {
                                Catalog catalog = applied;
                                Table table =
                                    catalog.storedTable(tableId).orElseThrow(TableLatches::gone);
                                mending.accept(applier, table);
                                applier.build(table, catalog.bucketsOn(node, table));
                              }
                            }))
                .orElseThrow(TableLatches::gone));
  }

  /**
   * Call it after {@link #whenBuilt}. It does not block, and fails if a table is gone or damaged.
   */
  public Hold hold(Collection<Long> tableIds) {
    uses.hold(tableIds);
    return holding(List.copyOf(tableIds));
  }

  /** The same, but it takes a table whose loss of rows is in the catalog, and so goes with it. */
  public Hold holdToMove(long tableId) {
    uses.holdToMove(tableId);
    return holding(List.of(tableId));
  }

  private Hold holding(List<Long> held) {
    AtomicBoolean open = new AtomicBoolean(true);
    return () -> {
      if (open.getAndSet(false)) {
        uses.release(held);
      }
    };
  }

  /** The node's buckets of a table that is held. */
  public List<Integer> buckets(BucketLease bucketLease, long tableId) {
    List<Integer> buckets = bucketLease.catalog().bucketsOn(node, uses.require(tableId));
    if (buckets.isEmpty()) {
      throw BucketLease.changedHands();
    }
    return buckets;
  }

  /** A bucket that is not here would pass for an empty one. */
  public void requireOwned(long tableId, int bucket) {
    if (applied
        .storedTable(tableId)
        .filter(table -> applied.bucketsOn(node, table).contains(bucket))
        .isEmpty()) {
      throw TableLatches.gone();
    }
  }

  private void apply(CatalogApplier applier, Catalog catalog, boolean inLanes) {
    bucketStore.advance(catalog);
    applier.apply(catalog, inLanes);
    applied = catalog;
  }

  private void repeat(TaskGroup threads, String purpose, Duration interval, Runnable work) {
    threads.repeat(
        purpose,
        interval,
        () -> {
          try {
            work.run();
          } catch (WeftException failure) {
            if (failure.code() != ErrorCode.METADATA_MISMATCH) {
              throw failure;
            }
            refusal.complete(failure);
          }
        });
  }

  /** Work in progress ends when the engine is closed. */
  @Override
  public void close() {
    applying.shutdownNow();
    cleaning.shutdownNow();
    reading.shutdown();
  }
}
