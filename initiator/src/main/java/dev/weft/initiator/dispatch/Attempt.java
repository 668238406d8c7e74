package dev.weft.initiator.dispatch;

import dev.weft.plan.message.NodeAddress;
import java.util.Set;

/**
 * One attempt at a query.
 *
 * @param avoided the nodes that did not answer after the previous attempt
 */
public record Attempt(int number, Set<NodeAddress> avoided) {
  public static final Attempt FIRST = new Attempt(0, Set.of());
}
