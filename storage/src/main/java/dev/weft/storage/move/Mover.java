package dev.weft.storage.move;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.MoveReply;
import dev.weft.plan.message.MoveRequest;
import dev.weft.plan.message.QueryReply;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.ingest.Ingest;
import dev.weft.storage.snapshot.Timeline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Answers {@link MoveRequest}s. */
public final class Mover implements AutoCloseable {
  private static final Duration SWEEP_PERIOD = Duration.ofSeconds(10);
  private static final Duration REPAIR_PERIOD = Duration.ofMillis(500);

  private final TaskGroup threads = TaskGroup.parallel(Pools.BLOCKING);
  private final TaskGroup sweeper = TaskGroup.serial(Pools.BLOCKING);

  /**
   * @param folder on the disk of the engine's own, for hard links
   */
  public Mover(
      Messenger messenger,
      Engine engine,
      ClusterView cluster,
      NodeStorage storage,
      Ingest ingest,
      Timeline timeline,
      Path folder) {
    PartExports offers = new PartExports(engine, timeline, folder.resolve("offered"));
    PartDownloads fetches = new PartDownloads(messenger, folder.resolve("fetched"));
    messenger.handle(
        MoveRequest.Fetch.class,
        request -> run(() -> new MoveReply.Fetched(fetches.fetchAll(request.sources()))));
    messenger.handle(
        MoveRequest.Offer.class,
        request ->
            storage
                .whenApplied(request.tableId())
                .thenCompose(_ -> storage.whenBuilt(List.of(request.tableId())))
                .thenApplyAsync(
                    _ -> {
                      try (NodeStorage.Hold _ = storage.holdToMove(request.tableId())) {
                        storage.requireOwned(request.tableId(), request.bucket());
                        return offers.offer(request.tableId(), request.bucket());
                      }
                    },
                    threads));
    messenger.handle(MoveRequest.Read.class, request -> run(() -> offers.read(request)));
    messenger.handle(
        MoveRequest.Yield.class,
        request ->
            storage
                .whenApplied(request.catalogVersion())
                .thenApplyAsync(
                    _ -> {
                      ingest.settle(moving(cluster));
                      return new QueryReply.Time(timeline.now());
                    },
                    threads));
    messenger.handle(
        MoveRequest.YieldTable.class,
        request ->
            run(
                () -> {
                  ingest.settle(request.tableId());
                  return new QueryReply.Time(timeline.now());
                }));
    messenger.handle(
        MoveRequest.Adopt.class,
        request ->
            // What is staged from an earlier time as the owner must not go into the new bucket.
            storage
                .whenApplied(request.catalogVersion())
                .thenRunAsync(() -> ingest.settle(moving(cluster)), threads)
                .thenCompose(
                    _ ->
                        storage.adopt(
                            request,
                            source ->
                                !cluster.catalog().storage().sendsParts()
                                    ? null
                                    : source.address() == null ? List.of() : fetches.fetch(source)))
                .thenApplyAsync(
                    storageId -> {
                      timeline.advanceTo(request.time());
                      fetches.clear();
                      return new MoveReply.Adopted(storageId);
                    },
                    threads));
    sweeper.repeat("delete old exported parts", Duration.ZERO, SWEEP_PERIOD, offers::sweep);
    sweeper.repeat("delete old downloaded parts", Duration.ZERO, SWEEP_PERIOD, fetches::sweep);

    BroadcastRepair repairs =
        new BroadcastRepair(
            messenger,
            cluster,
            storage,
            ingest,
            timeline,
            new PartDownloads(messenger, folder.resolve("repaired")));
    repairs.repairAll();
    sweeper.repeat("repair broadcast tables", Duration.ZERO, REPAIR_PERIOD, repairs::repairAll);
  }

  /** Tells the ids of the tables whose buckets are moving. Inserts into the others go on. */
  private static LongPredicate moving(ClusterView cluster) {
    Catalog catalog = cluster.catalog();
    Set<Long> ids =
        catalog.storedTables().stream()
            .filter(catalog.layout()::isMoving)
            .flatMap(table -> table.lineage().stream())
            .collect(Collectors.toSet());
    return ids::contains;
  }

  private <R> CompletableFuture<R> run(Supplier<R> work) {
    return CompletableFuture.supplyAsync(work, threads);
  }

  @Override
  public void close() {
    sweeper.shutdownNow();
    threads.shutdownNow();
  }
}
