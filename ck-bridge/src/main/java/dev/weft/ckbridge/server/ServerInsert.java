package dev.weft.ckbridge.server;

import dev.weft.block.concurrent.Pools;
import dev.weft.ckbridge.InsertStream;
import dev.weft.plan.message.ReadCounts;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.concurrent.CompletableFuture;

/**
 * An INSERT over HTTP. The client library wants to call the writer, so a thread waits inside the
 * request and lends its body to the caller.
 */
final class ServerInsert implements InsertStream {
  private final ServerCall call;
  private final CompletableFuture<OutputStream> body = new CompletableFuture<>();
  private final CompletableFuture<Boolean> complete = new CompletableFuture<>();
  private final CompletableFuture<ReadCounts> stored = new CompletableFuture<>();

  ServerInsert(ServerCall call, String head, String format) {
    this.call = call;
    Pools.BLOCKING.execute(
        () -> {
          try {
            stored.complete(call.insert(head, format, this::lend));
          } catch (Exception | Error failure) {
            body.completeExceptionally(failure);
            stored.completeExceptionally(failure);
          }
        });
  }

  private void lend(OutputStream output) throws IOException {
    body.complete(output);
    if (!complete.join()) {
      // The client would end the body properly, and the server take it for whole.
      call.cut();
      throw new IOException("The INSERT was abandoned");
    }
  }

  @Override
  public void write(ByteBuffer data) {
    call.run(
        () -> {
          try {
            return Channels.newChannel(body.get()).write(data);
          } catch (IOException broken) {
            complete.complete(false);
            throw broken;
          }
        });
  }

  @Override
  public void finish() {
    call.run(
        () -> {
          complete.complete(true);
          return stored.get();
        });
  }

  @Override
  public void close() {
    if (complete.complete(false)) {
      var _ = stored.exceptionally(_ -> ReadCounts.NONE).join();
    }
    call.close();
  }
}
