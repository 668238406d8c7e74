package dev.weft.catalog;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * The cluster's drains and bucket moves in progress, and its kind of storage.
 *
 * @param epoch the last version that gave a bucket to another node, or removed a node
 * @param shared how {@link Catalog#storage} is stored: true for an object store
 * @param draining the nodes that are to own no bucket
 * @param moves the moves that the next version completes or aborts. Meanwhile no write to a table
 *     that they concern begins, and no DDL commits
 */
public record RebalanceState(long epoch, boolean shared, Set<String> draining, List<Move> moves) {
  public static final RebalanceState INITIAL = new RebalanceState(0, false, Set.of(), List.of());

  /** How long statements wait for other nodes to take over the buckets of a node that is down. */
  public static final Duration LONGEST_TAKEOVER = Duration.ofSeconds(30);

  /** That of a new cluster, whose first node decides its kind of storage. */
  public static RebalanceState initial(StorageKind storage) {
    return new RebalanceState(0, storage instanceof ObjectStorage, Set.of(), List.of());
  }

  StorageKind storage() {
    return shared ? new ObjectStorage() : new DiskStorage();
  }

  public RebalanceState withEpoch(long version) {
    return new RebalanceState(version, shared, draining, moves);
  }

  @JsonIgnore
  public boolean isSettled() {
    return moves.isEmpty();
  }

  /** Whether a bucket of a table, or its copy, is on its way to another node. */
  public boolean isMoving(Table table) {
    return moves.stream().anyMatch(move -> move.concerns(table));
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

  /**
   * Whether a move takes this bucket from its owner. Never true of a broadcast table, whose source
   * keeps its copy.
   */
  public boolean isLeaving(Table table, int bucket) {
    return moves.stream()
        .anyMatch(move -> !move.isJoining() && move.concerns(table) && move.bucket() == bucket);
  }
}
