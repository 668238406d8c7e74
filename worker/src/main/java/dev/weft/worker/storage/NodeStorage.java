package dev.weft.worker.storage;

import dev.weft.block.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.message.StorageRequest;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a node's buckets in step with the catalog, and answers {@link StorageRequest}s. */
public final class NodeStorage implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeStorage.class);
  private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(30);

  /** Keeps some tables' buckets from being dropped. Closing it twice is harmless. */
  public interface Hold extends AutoCloseable {
    @Override
    void close();
  }

  private final Messenger messenger;
  private final String node;
  private final Engine engine;
  private final ZooKeeperCluster cluster;
  private final TableUses uses = new TableUses();
  private final CompletableFuture<CatalogApplier> started = new CompletableFuture<>();
  private final ScheduledExecutorService applying =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().name("catalog-applier").daemon().factory());
  private final ExecutorService reading =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("storage-", 0).daemon().factory());

  private volatile long applied = -1;
  private volatile boolean whole = true;

  public NodeStorage(Messenger messenger, Engine engine, ZooKeeperCluster cluster) {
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
    Membership.join(node, engine, cluster.store());
    CatalogApplier applier = new CatalogApplier(node, new Buckets(engine, settle), uses);
    apply(applier, cluster.latestCatalog());
    started.complete(applier);
    cluster.onCatalogChange(
        () -> {
          if (!applying.isShutdown()) {
            var _ = whenApplied(cluster.catalog().version());
          }
        });
    repeat(SWEEP_INTERVAL, applier::sweep);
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
    if (applied >= catalogVersion) {
      return CompletableFuture.completedFuture(null);
    }
    return started
        .thenAcceptAsync(
            applier -> {
              if (applied < catalogVersion) {
                Catalog seen = cluster.catalog();
                apply(applier, seen.version() >= catalogVersion ? seen : cluster.latestCatalog());
              }
            },
            applying)
        // What the caller does next must not hold up the next version.
        .whenCompleteAsync((_, _) -> {}, reading);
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
  public List<Integer> buckets(long tableId) {
    return cluster.catalog().bucketsOn(node, uses.require(tableId));
  }

  private void apply(CatalogApplier applier, Catalog catalog) {
    whole = applier.apply(catalog);
    applied = catalog.version();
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
        StorageRequest.Apply.class,
        request ->
            whenApplied(request.catalogVersion())
                .thenApply(
                    _ -> {
                      // A table's id is the version that made it.
                      uses.requireNotFailed(request.catalogVersion());
                      return Reply.DONE;
                    }));
    messenger.handle(
        StorageRequest.Measure.class,
        request ->
            using(
                request.catalogVersion(),
                request.tableId(),
                local -> local.measure(request.columns())));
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

  private <R> CompletableFuture<R> using(
      long catalogVersion, long tableId, Function<LocalRows, R> work) {
    return whenApplied(catalogVersion)
        .thenApplyAsync(
            _ -> {
              Table table = uses.require(tableId);
              try (Hold _ = hold(List.of(tableId))) {
                Catalog catalog = cluster.catalog();
                if (catalog.tables().stream().noneMatch(current -> current.id() == tableId)) {
                  throw TableUses.gone();
                }
                return work.apply(new LocalRows(engine, table, catalog.bucketsOn(node, table)));
              } catch (WeftException failure) {
                throw BucketTables.hideNames(failure, table.shownName());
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
