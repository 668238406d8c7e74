package dev.weft.initiator.dispatch;

import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.PingRequest;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Detects lost processes by pinging them, which is faster than waiting for their leases to expire.
 */
final class FailureDetector {
  /** A ping is answered on a network thread, so even a busy process needs far less. */
  static final Duration PATIENCE = Duration.ofMillis(1500);

  private FailureDetector() {}

  /** Pings processes, and returns those that are dead, frozen, cut off or stopping. */
  static Set<NodeAddress> silent(Messenger messenger, List<NodeAddress> asked) {
    List<CompletableFuture<Reply.Done>> replies = messenger.sendAll(asked, new PingRequest());
    Messenger.awaitBriefly(replies, PATIENCE);
    return IntStream.range(0, asked.size())
        .filter(index -> replies.get(index).state() != Future.State.SUCCESS)
        .mapToObj(asked::get)
        .collect(Collectors.toSet());
  }
}
