package dev.weft.initiator.dispatch;

import com.google.common.collect.Streams;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.shuffle.Messenger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Sends one request to all live nodes. */
public final class Broadcast {
  private Broadcast() {}

  /**
   * Waits for the replies, and throws the first error. A node that has left the cluster by then has
   * no reply.
   */
  public static <R extends Reply> Map<NodeAddress, R> toLiveNodes(
      Messenger messenger, ClusterView cluster, Request<R> request) {
    List<NodeAddress> nodes = cluster.liveNodes();
    Map<NodeAddress, R> replies = new LinkedHashMap<>();
    Streams.forEachPair(
        nodes.stream(),
        messenger.sendAll(nodes, request).stream(),
        (node, reply) -> {
          try {
            replies.put(node, Waiting.on(reply));
          } catch (WeftException failure) {
            if (!Messenger.lostContact(failure) || cluster.liveNodes().contains(node)) {
              throw failure;
            }
          }
        });
    return replies;
  }
}
