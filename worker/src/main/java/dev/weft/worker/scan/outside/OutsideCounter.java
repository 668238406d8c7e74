package dev.weft.worker.scan.outside;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.outside.SourceReader;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.outside.SourceRead;
import dev.weft.shuffle.Messenger;
import java.util.concurrent.CompletableFuture;

/** Counts the rows of outside tables for a master's statistics. */
public record OutsideCounter(Engine engine) {
  public void serve(Messenger messenger) {
    messenger.handle(
        StorageRequest.MeasureOutside.class,
        request -> CompletableFuture.supplyAsync(() -> count(request.read()), Pools.BLOCKING));
  }

  private StorageReply.RowCount count(SourceRead read) {
    try {
      return new StorageReply.RowCount(SourceReader.rows(engine, read));
    } catch (WeftException failure) {
      throw read.source().explain(failure, read.shownName());
    }
  }
}
