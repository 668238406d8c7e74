package dev.weft.initiator.dispatch;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import java.util.List;

/** Asks a live master. */
public final class MasterClient {
  private final Messenger messenger;
  private final ClusterView cluster;

  public MasterClient(Messenger messenger, ClusterView cluster) {
    this.messenger = messenger;
    this.cluster = cluster;
  }

  /** Waits for the reply. Interrupting the thread ends the wait, but not the master's work. */
  public <R extends Reply> R send(MasterRequest<R> request) {
    List<NodeAddress> masters = cluster.liveMasters();
    if (masters.isEmpty()) {
      throw new WeftException(ErrorCode.NETWORK_ERROR, "No master is running");
    }
    return Waiting.on(messenger.send(masters.getFirst(), request));
  }
}
