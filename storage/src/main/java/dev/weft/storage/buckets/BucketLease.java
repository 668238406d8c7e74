package dev.weft.storage.buckets;

import com.google.common.collect.Multiset;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;

/**
 * Keeps the buckets that a catalog gives this node from being dropped when they go to another. It
 * is closed once.
 */
public final class BucketLease implements AutoCloseable {
  private final Catalog catalog;
  private final Multiset<Long> open;

  /** The set counts those that are open, by their epochs. */
  BucketLease(Catalog catalog, Multiset<Long> open) {
    this.catalog = catalog;
    this.open = open;
    open.add(catalog.layout().epoch());
  }

  Catalog catalog() {
    return catalog;
  }

  static WeftException changedHands() {
    return new WeftException(
        ErrorCode.UNEXPECTED_CLUSTER, "Buckets changed hands as the statement began; run it again");
  }

  public void requireEpoch(long epoch) {
    if (epoch != catalog.layout().epoch()) {
      throw changedHands();
    }
  }

  public BucketLease share() {
    return new BucketLease(catalog, open);
  }

  @Override
  public void close() {
    open.remove(catalog.layout().epoch());
  }
}
