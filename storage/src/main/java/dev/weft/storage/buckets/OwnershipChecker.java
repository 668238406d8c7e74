package dev.weft.storage.buckets;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.store.ZooKeeperCluster;

/**
 * Guards against reading buckets that this node no longer owns. Ownership changes in two ways. In a
 * move, this node is told first, and asks ZooKeeper for each query until the move has ended. In a
 * takeover, its lease has expired first, so what it confirmed within half a lease still holds. Safe
 * for many threads.
 */
final class OwnershipChecker {
  private final String node;
  private final ZooKeeperCluster cluster;
  private final Multiset<Long> tenures = ConcurrentHashMultiset.create();
  private volatile long confirmedUntil = System.nanoTime();

  OwnershipChecker(String node, ZooKeeperCluster cluster) {
    this.node = node;
    this.cluster = cluster;
  }

  /** Whether {@link #enter} may be called without {@link #confirm}. */
  boolean isSure() {
    Catalog catalog = cluster.catalog();
    return catalog.layout().isSettled()
        && (!catalog.storage().allowsTakeover() || confirmedUntil - System.nanoTime() > 0);
  }

  /**
   * Asks ZooKeeper for the newest catalog, and whether this node still has its lease. It blocks.
   */
  void confirm() {
    long start = System.nanoTime();
    boolean leased = cluster.catalog().storage().allowsTakeover() && cluster.hasLease(node);
    var _ = cluster.latestCatalog();
    if (leased) {
      confirmedUntil = start + cluster.lease().toNanos() / 2;
    }
  }

  /**
   * Leases the buckets to a statement whose tasks were placed by {@code catalogVersion}, which must
   * have been applied here. Throws if buckets have moved since.
   */
  synchronized BucketLease enter(long catalogVersion) {
    Catalog catalog = cluster.catalog();
    if (catalog.layout().epoch() > catalogVersion || !catalog.nodes().containsKey(node)) {
      throw BucketLease.changedHands();
    }
    return new BucketLease(catalog, tenures);
  }

  /**
   * Whether a statement still holds a lease from before this epoch, and so may read buckets that
   * have moved away.
   */
  synchronized boolean isReadBefore(long epoch) {
    return tenures.elementSet().stream().anyMatch(held -> held < epoch);
  }
}
