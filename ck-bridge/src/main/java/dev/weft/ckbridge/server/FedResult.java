package dev.weft.ckbridge.server;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.ReadCounts;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** A server's result, which a thread copies into a feed of the node's engine. */
public final class FedResult implements AutoCloseable {
  private static final int BUFFER_BYTES = 256 << 10;

  private final ServerStream source;
  private final LocalEngine.Feed feed;
  private final CompletableFuture<Boolean> copied = new CompletableFuture<>();

  FedResult(ServerStream source, LocalEngine.Feed feed) {
    this.source = source;
    this.feed = feed;
    Pools.BLOCKING.execute(this::copy);
  }

  /** The table expression to select from. */
  public String table() {
    return feed.table();
  }

  public ReadCounts read() {
    return source.read();
  }

  private void copy() {
    byte[] buffer = new byte[BUFFER_BYTES];
    try {
      int count = source.readRaw(buffer);
      while (count >= 0 && feed.write(ByteBuffer.wrap(buffer, 0, count))) {
        count = source.readRaw(buffer);
      }
      copied.complete(count < 0);
    } catch (RuntimeException | Error failure) {
      copied.completeExceptionally(failure);
    } finally {
      feed.finish();
    }
  }

  /**
   * Throws if the server has failed, which the engine takes for the end of the data. Call it after
   * each block that the engine gives.
   */
  public void check() {
    if (copied.isCompletedExceptionally()) {
      throw WeftException.from(copied.exceptionNow());
    }
  }

  /** The server's error, if that is what the engine has failed on; otherwise the engine's. */
  public WeftException explain(WeftException failure) {
    return switch (copied.state()) {
      case FAILED -> WeftException.from(copied.exceptionNow());
      case SUCCESS -> copied.resultNow() ? source.explain(failure) : failure;
      case RUNNING, CANCELLED -> failure;
    };
  }

  @Override
  public void close() {
    feed.close();
    source.close();
  }
}
