package dev.weft.storage.buckets;

import com.google.common.collect.Multiset;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A statement's hold on the buckets that one catalog version gives this node. While it is open they
 * are not dropped, even if they move to another node. It must be closed exactly once.
 */
public final class BucketLease implements AutoCloseable {
  private final Catalog catalog;
  private final Multiset<Long> open;

  /** {@code open} counts the open leases by their placement epochs. */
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
        ErrorCode.UNEXPECTED_CLUSTER,
        "Buckets moved to another node as the statement began; run it again");
  }

  /** Those of some tables that its catalog no longer has. */
  public Set<Long> missing(Set<Long> tableIds) {
    return tableIds.stream()
        .filter(id -> catalog.storedTable(id).isEmpty())
        .collect(Collectors.toSet());
  }

  public static WeftException tableGone() {
    return TableLatches.gone();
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
