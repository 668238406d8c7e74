package dev.weft.shuffle;

import dev.weft.block.error.WeftException;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Asynchronous RPC: sends requests to other processes, or to this one, and answers theirs. No
 * request blocks.
 */
public interface Messenger {
  /** Whether a request failed for want of a connection, and not with its handler's error. */
  static boolean lostContact(WeftException failure) {
    return failure.getCause() instanceof ClosedChannelException;
  }

  /** Waits until the requests have succeeded or failed, or until the timeout. */
  static void awaitBriefly(List<? extends CompletableFuture<?>> replies, Duration patience) {
    CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new))
        .handle((_, _) -> true)
        .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  /** This process. */
  NodeAddress address();

  /**
   * Sends a request. The future has the reply, or the handler's error, or a network error that
   * names the node if the connection fails.
   */
  <R extends Reply> CompletableFuture<R> send(NodeAddress to, Request<R> request);

  /** Sends one request to many, encoding it once. The replies are in the order of the nodes. */
  <R extends Reply> List<CompletableFuture<R>> sendAll(List<NodeAddress> to, Request<R> request);

  /**
   * Answers one class of request. The handler runs on a network thread, so it must hand slow work
   * to another.
   */
  <R extends Reply, Q extends Request<R>> void handle(
      Class<Q> kind, Function<Q, CompletableFuture<R>> handler);
}
