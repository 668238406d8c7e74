package dev.weft.catalog;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * What is under way among the nodes.
 *
 * @param epoch the last version that gave a bucket to another node, or removed a node
 * @param shared whether the buckets are kept in an object store
 * @param draining the nodes that are to own no bucket
 * @param moves those that the next version carries out or gives up. Meanwhile no INSERT begins and
 *     no DDL commits
 */
public record RebalanceState(long epoch, boolean shared, Set<String> draining, List<Move> moves) {
  public static final RebalanceState INITIAL = new RebalanceState(0, false, Set.of(), List.of());

  /** Statements wait so long for other nodes to take over the buckets of one that is down. */
  public static final Duration LONGEST_TAKEOVER = Duration.ofSeconds(30);

  @JsonIgnore
  public boolean isSettled() {
    return moves.isEmpty();
  }

  public RebalanceState withMoves(List<Move> others) {
    return new RebalanceState(epoch, shared, draining, others);
  }

  public RebalanceState withDraining(Set<String> nodes) {
    return new RebalanceState(epoch, shared, Set.copyOf(nodes), moves);
  }

  /** The buckets of a table that are on their way to a node. */
  public List<Integer> arriving(String node, Table table) {
    return moves.stream()
        .filter(move -> move.to().equals(node) && move.concerns(table))
        .map(Move::bucket)
        .toList();
  }

  /** A node that hands over a copy of a broadcast table keeps its own. */
  public boolean isLeaving(Table table, int bucket) {
    return moves.stream()
        .anyMatch(move -> !move.isJoining() && move.concerns(table) && move.bucket() == bucket);
  }
}
