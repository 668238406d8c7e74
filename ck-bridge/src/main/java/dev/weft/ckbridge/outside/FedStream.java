package dev.weft.ckbridge.outside;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.plan.message.ReadCounts;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A statement over a feed that threads of this process fill. ClickHouse takes a writer that fails
 * for the end of its data, so that is asked after each block.
 */
record FedStream(BlockStream rows, LocalEngine.Feed feed, CompletableFuture<WeftException> stopped)
    implements BlockStream {
  @FunctionalInterface
  interface Writer {
    /** The cancellation comes when another writer fails, or the statement is closed. */
    void run(Cancellation cancellation) throws IOException;
  }

  /** {@code opener} is given the feed's table. */
  // The action only wakes a writer.
  @SuppressWarnings("FutureReturnValueIgnored")
  static FedStream open(
      LocalEngine.Feed feed, List<Writer> writers, Function<String, BlockStream> opener) {
    FedStream stream;
    try {
      stream = new FedStream(opener.apply(feed.table()), feed, new CompletableFuture<>());
    } catch (RuntimeException failure) {
      feed.close();
      throw failure;
    }
    CompletableFuture<WeftException> stopped = stream.stopped();
    AtomicInteger running = new AtomicInteger(writers.size());
    for (Writer writer : writers) {
      Cancellation cancellation = new Cancellation();
      stopped.thenAccept(cancellation::cancel);
      Pools.BLOCKING.execute(
          () -> {
            try {
              writer.run(cancellation);
              if (running.decrementAndGet() == 0) {
                feed.finish();
              }
            } catch (IOException | RuntimeException | Error failure) {
              stopped.complete(WeftException.from(failure));
              feed.close();
            }
          });
    }
    return stream;
  }

  @Override
  public @Nullable Block next() {
    try {
      Block block = rows.next();
      if (!stopped.isDone()) {
        return block;
      }
    } catch (WeftException failure) {
      throw stopped.getNow(failure);
    }
    throw stopped.join();
  }

  @Override
  public List<Field> fields() {
    return rows.fields();
  }

  @Override
  public ReadCounts read() {
    return rows.read();
  }

  @Override
  public void close() {
    stopped.complete(EngineErrors.cancelled());
    feed.close();
    rows.close();
  }
}
