package dev.weft.shuffle;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.shuffle.wire.Connection;
import dev.weft.shuffle.wire.Frame;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;

/** Pairs requests with their replies, and with the handlers that answer them. */
final class Requests {
  /** A {@link WeftException} on the wire. */
  private record Failure(int number, String name, String message) {}

  private record Handler(
      Class<?> kind, Function<Request<?>, CompletableFuture<? extends Reply>> answer) {}

  private record Pending(Connection connection, CompletableFuture<Reply> reply) {}

  private final List<Handler> handlers = new CopyOnWriteArrayList<>();
  private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong();
  private final String processName;

  Requests(String processName) {
    this.processName = processName;
  }

  <R extends Reply, Q extends Request<R>> void handle(
      Class<Q> kind, Function<Q, CompletableFuture<R>> handler) {
    handlers.addFirst(new Handler(kind, request -> handler.apply(kind.cast(request))));
  }

  /** Runs the local handler of a request. A failure of the future is a {@link WeftException}. */
  CompletableFuture<Reply> answer(Request<?> request) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    try {
      var _ =
          handlerOf(request)
              .answer()
              .apply(request)
              .whenComplete(
                  (result, failure) -> {
                    if (failure == null) {
                      reply.complete(result);
                    } else {
                      reply.completeExceptionally(WeftException.from(failure));
                    }
                  });
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      reply.completeExceptionally(WeftException.from(failure));
    }
    return reply;
  }

  CompletableFuture<Reply> send(Connection connection, byte[] request) {
    long number = numbers.incrementAndGet();
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    pending.put(number, new Pending(connection, reply));
    var _ = reply.whenComplete((_, _) -> pending.remove(number));
    try {
      var _ =
          write(connection, Frame.Kind.REQUEST, number, request)
              .whenComplete(
                  (_, failure) -> {
                    if (failure != null) {
                      reply.completeExceptionally(failure);
                    }
                  });
    } catch (WeftException tooLarge) {
      reply.completeExceptionally(tooLarge);
    }
    return reply;
  }

  /** Answers a request's frame, having first shown the request to an observer. */
  void serve(Connection connection, ByteBuffer body, Consumer<Request<?>> observer) {
    long number = body.getLong();
    Request<?> request;
    try {
      request = MessageCodec.unpack(body, Request.class);
    } catch (WeftException unreadable) {
      refuse(connection, number, unreadable);
      return;
    }
    observer.accept(request);
    var _ =
        answer(request)
            .thenAccept(
                reply -> {
                  var _ = write(connection, Frame.Kind.REPLY, number, MessageCodec.pack(reply));
                })
            .whenComplete(
                (_, failure) -> {
                  if (failure != null) {
                    refuse(connection, number, WeftException.from(failure));
                  }
                });
  }

  void replied(Frame frame) {
    Pending waiting = pending.get(frame.body().getLong());
    if (waiting == null) {
      return;
    }
    try {
      if (frame.kind() == Frame.Kind.FAILURE) {
        Failure failure = MessageCodec.unpack(frame.body(), Failure.class);
        throw new WeftException(failure.number(), failure.name(), failure.message());
      }
      waiting.reply().complete(MessageCodec.unpack(frame.body(), Reply.class));
    } catch (WeftException failure) {
      waiting.reply().completeExceptionally(failure);
    }
  }

  /** Fails the requests whose replies can no longer come. */
  void failLost() {
    for (Pending waiting : pending.values()) {
      CompletableFuture<WeftException> lost = waiting.connection().lost();
      if (lost.isDone()) {
        waiting.reply().completeExceptionally(lost.join());
      }
    }
  }

  private Handler handlerOf(Request<?> request) {
    for (Handler handler : handlers) {
      if (handler.kind().isInstance(request)) {
        return handler;
      }
    }
    throw new WeftException(
        ErrorCode.NETWORK_ERROR, processName + " is not ready to serve this request");
  }

  private static void refuse(Connection connection, long number, WeftException error) {
    Failure failure =
        new Failure(error.clickHouseNumber(), error.clickHouseName(), error.getMessage());
    var _ = write(connection, Frame.Kind.FAILURE, number, MessageCodec.pack(failure));
  }

  private static CompletableFuture<?> write(
      Connection connection, Frame.Kind kind, long number, byte[] message) {
    return connection.send(
        kind, ByteBuffer.allocate(Long.BYTES).putLong(0, number), ByteBuffer.wrap(message));
  }
}
