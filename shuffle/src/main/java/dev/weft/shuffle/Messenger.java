package dev.weft.shuffle;

import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Sends requests to other processes, or to this one, and answers theirs. Nothing here blocks. */
public interface Messenger {
  /** This process. */
  NodeAddress address();

  /**
   * The reply; or the handler's error; or, if the connection fails or is lost, a network error that
   * names the node.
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
