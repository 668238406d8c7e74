package dev.weft.initiator.dispatch;

import dev.weft.plan.message.NodeAddress;
import java.util.Set;

/**
 * One of the tries at a query.
 *
 * @param avoided the nodes that were silent after the last
 */
public record Attempt(int number, Set<NodeAddress> avoided) {
  public static final Attempt FIRST = new Attempt(0, Set.of());
}
