package dev.weft.storage.change;

import dev.weft.block.Block;
import dev.weft.block.concurrent.Pools;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.KeyRequest;
import dev.weft.plan.message.QueryReply;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.buckets.NodeStorage;
import dev.weft.storage.ingest.Ingest;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Answers {@link ChangeRequest}s and {@link KeyRequest}s. */
public record NodeChanges(Ingest ingest, NodeStorage storage) {
  public void serve(Messenger messenger) {
    messenger.handle(
        ChangeRequest.Begin.class,
        request ->
            storage
                .whenWritable(request.catalogVersion(), request.tableId())
                .thenApplyAsync(
                    table -> {
                      var change =
                          (RunningChange)
                              ingest.register(
                                  request.change(),
                                  table.id(),
                                  () ->
                                      new RunningChange(request.change(), table, ingest, storage));
                      return new QueryReply.Time(change.begin(request.time()));
                    },
                    Pools.BLOCKING));
    messenger.handle(
        ChangeRequest.Lookup.class,
        request -> step(request.change(), change -> change.lookUp(request)));
    messenger.handle(
        ChangeRequest.Fetch.class,
        request -> step(request.change(), change -> change.fetch(request)));
    KeySearches keys = new KeySearches(ingest);
    messenger.handle(
        KeyRequest.Find.class,
        request ->
            storage
                .whenWritable(request.catalogVersion(), request.tableId())
                .thenApplyAsync(table -> keys.find(table, request), Pools.BLOCKING));
    messenger.handle(
        KeyRequest.Remove.class,
        request ->
            storage
                .whenWritable(request.catalogVersion(), request.tableId())
                .thenApplyAsync(table -> keys.remove(table, request), Pools.BLOCKING));
    messenger.handle(
        ChangeRequest.Copy.class,
        request -> step(request.change(), change -> change.copy(request.what())));
    messenger.handle(
        ChangeRequest.Alter.class,
        request -> step(request.change(), change -> change.alter(request.bucket())));
    messenger.handle(
        ChangeRequest.CatchUp.class,
        request -> step(request.change(), change -> change.catchUp(request.last())));
  }

  /**
   * Hands on the rows that a request asks for, in the order of their inserts. It blocks.
   *
   * @param columns a select list
   */
  public void read(ChangeRequest.Resend request, String columns, Consumer<Block> sink) {
    ((RunningChange) ingest.find(CommitLog.insertId(request.transaction(), request.tableId())))
        .read(request, columns, sink);
  }

  private <R> CompletableFuture<R> step(String change, Function<RunningChange, R> work) {
    return CompletableFuture.supplyAsync(
        () -> work.apply((RunningChange) ingest.find(change)), Pools.BLOCKING);
  }
}
