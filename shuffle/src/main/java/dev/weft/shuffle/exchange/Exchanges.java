package dev.weft.shuffle.exchange;

import dev.weft.block.type.Type;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.TaskId;
import java.util.List;

/**
 * Opens the two ends of the exchanges on one node, in either order. Between tasks of one node
 * blocks pass by reference. Nothing here blocks.
 */
public interface Exchanges {
  /** A task that receives, and its node. */
  record Receiver(TaskId task, NodeAddress node) {}

  /** A task that sends, and its node. */
  record Sender(TaskId task, NodeAddress node) {}

  ExchangeProducer producer(TaskId sender, List<Receiver> receivers, List<Type> types);

  /** Opens the end from which a task reads the output of one stage. */
  ExchangeConsumer consumer(TaskId receiver, List<Sender> senders, List<Type> types);

  /**
   * Drops all that this node holds of a query's exchanges, and all that still arrives for them.
   * Only the client's consumer, which the initiator closes, is spared.
   */
  void release(String query);
}
