package dev.weft.initiator.dispatch;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks a live master. */
public final class MasterClient {
  // The lease of a master that has just started may take a moment to be seen here.
  private static final int LOOKS = 20;
  private static final int LOOK_MILLIS = 50;

  private final Messenger messenger;
  private final ClusterView cluster;

  public MasterClient(Messenger messenger, ClusterView cluster) {
    this.messenger = messenger;
    this.cluster = cluster;
  }

  /** Waits for the reply. Interrupting the thread ends the wait, but not the master's work. */
  public <R extends Reply> R send(MasterRequest<R> request) {
    return Waiting.on(messenger.send(master(), request));
  }

  private NodeAddress master() {
    for (int look = 0; look < LOOKS; look++) {
      List<NodeAddress> masters = cluster.liveMasters();
      if (!masters.isEmpty()) {
        return masters.getFirst();
      }
      Waiting.on(
          new CompletableFuture<Boolean>()
              .completeOnTimeout(true, LOOK_MILLIS, TimeUnit.MILLISECONDS));
    }
    throw new WeftException(ErrorCode.NETWORK_ERROR, "No master is running");
  }
}
