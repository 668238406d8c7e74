package dev.weft.storage.buckets;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.RebalanceState;
import dev.weft.catalog.store.ZooKeeperCluster;

/**
 * Tells whether the buckets here are still the ones to read. They can change hands in two ways. In
 * a move, this node is told before, and asks ZooKeeper for each query until the move has ended. In
 * a takeover, its lease has ended before, so what it has confirmed within half a lease still holds.
 * Safe for many threads.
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
    RebalanceState layout = cluster.catalog().layout();
    return layout.isSettled() && (!layout.shared() || confirmedUntil - System.nanoTime() > 0);
  }

  /** It blocks. */
  void confirm() {
    long start = System.nanoTime();
    boolean leased = cluster.catalog().layout().shared() && cluster.hasLease(node);
    var _ = cluster.latestCatalog();
    if (leased) {
      confirmedUntil = start + cluster.lease().toNanos() / 2;
    }
  }

  /** For a statement that placed its work by a version which has been applied here. */
  synchronized BucketLease enter(long catalogVersion) {
    Catalog catalog = cluster.catalog();
    if (catalog.layout().epoch() > catalogVersion || !catalog.nodes().containsKey(node)) {
      throw BucketLease.changedHands();
    }
    return new BucketLease(catalog, tenures);
  }

  /** Whether a statement may still read what this node owned before an epoch that it knows of. */
  synchronized boolean isReadBefore(long epoch) {
    return tenures.elementSet().stream().anyMatch(held -> held < epoch);
  }
}
