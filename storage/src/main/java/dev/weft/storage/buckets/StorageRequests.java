package dev.weft.storage.buckets;

import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.message.WatchReply;
import dev.weft.plan.message.WatchRequest;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * Answers {@link StorageRequest}s.
 *
 * @param reading threads that may block
 */
record StorageRequests(
    NodeStorage storage,
    Engine engine,
    TableLatches uses,
    PreparedChanges prepared,
    Publications publications,
    Executor reading) {
  private static final Duration MOVE_PATIENCE = Duration.ofSeconds(10);

  void serve(Messenger messenger) {
    messenger.handle(
        WatchRequest.Buckets.class,
        _ ->
            CompletableFuture.supplyAsync(
                () -> {
                  publications.flush();
                  return new WatchReply.Buckets(LocalRows.sizes(engine), uses.problems());
                },
                reading));
    messenger.handle(
        StorageRequest.Apply.class,
        request ->
            whenBuilt(request.catalogVersion(), request.made())
                .thenApplyAsync(
                    _ -> {
                      request.made().forEach(this::requireBuilt);
                      return Reply.DONE;
                    },
                    reading));
    messenger.handle(
        StorageRequest.Measure.class,
        request ->
            using(
                request.catalogVersion(),
                request.tableId(),
                local -> local.measure(request.columns())));
    messenger.handle(
        StorageRequest.Abandon.class,
        request ->
            CompletableFuture.runAsync(() -> prepared.abandon(request.change()), reading)
                .thenApply(_ -> Reply.DONE));
    messenger.handle(
        StorageRequest.AcceptLoss.class,
        request ->
            storage
                .whenApplied(request.catalogVersion())
                .thenCompose(_ -> storage.acceptLoss(request.tableId()))
                .thenApplyAsync(_ -> requireBuilt(request.tableId()), reading));
    messenger.handle(
        StorageRequest.Optimize.class,
        request ->
            using(
                request.catalogVersion(),
                request.tableId(),
                local -> {
                  local.optimize(request.clauses());
                  return Reply.DONE;
                }));
  }

  private CompletableFuture<Void> whenBuilt(long catalogVersion, List<Long> tableIds) {
    return storage.whenApplied(catalogVersion).thenCompose(_ -> storage.whenBuilt(tableIds));
  }

  /**
   * One of a new table's buckets may have begun to move before it was built here, and then the
   * version that ends the move mends it.
   */
  private Reply.Done requireBuilt(long tableId) {
    uses.awaitMove(tableId, MOVE_PATIENCE);
    uses.requireNotFailed(tableId);
    return Reply.DONE;
  }

  private <R> CompletableFuture<R> using(
      long catalogVersion, long tableId, Function<LocalRows, R> work) {
    return whenBuilt(catalogVersion, List.of(tableId))
        .thenCompose(_ -> storage.enter(catalogVersion))
        .thenApplyAsync(
            tenure -> {
              String name =
                  tenure.catalog().storedTable(tableId).map(Table::shownName).orElse("the table");
              try (tenure;
                  NodeStorage.Hold _ = storage.hold(List.of(tableId))) {
                Table table = tenure.catalog().storedTable(tableId).orElseThrow(TableLatches::gone);
                publications.flush(tableId);
                return work.apply(new LocalRows(engine, table, storage.buckets(tenure, tableId)));
              } catch (WeftException failure) {
                throw BucketTables.hideNames(failure, name);
              }
            },
            reading);
  }
}
