package dev.weft.storage.parts;

import dev.weft.block.concurrent.Pools;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.LocalEngine;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * An INSERT of Native data that casts it in a SELECT, which ClickHouse's own insert stream cannot
 * do.
 */
final class CastingInsert implements InsertStream {
  private final LocalEngine.Feed feed;
  private final CompletableFuture<?> statement;

  CastingInsert(LocalEngine engine, EngineCall call, String head, String casts) {
    LocalEngine.Feed rows = engine.feed("Native", List.of());
    feed = rows;
    statement =
        CompletableFuture.runAsync(
                () -> engine.execute(call, head + " SELECT " + casts + " FROM " + rows.table()),
                Pools.BLOCKING)
            .whenComplete((_, _) -> rows.close());
  }

  @Override
  public void write(ByteBuffer data) {
    if (!feed.write(data)) {
      // Only a failure ends the statement before its data.
      statement.join();
    }
  }

  @Override
  public void finish() {
    feed.finish();
    statement.join();
  }

  @Override
  public void close() {
    feed.close();
    statement.handle((_, _) -> true).join();
  }
}
