package dev.weft.catalog;

/** What depends on whether a cluster's nodes hold its tables, or ClickHouse servers do. */
public interface ClusterKind {
  /** The name by which ON CLUSTER reaches its servers; empty if it has none. */
  String name();

  /** Whether users and grants are those of the catalog, so that Weft must check them itself. */
  boolean keepsAccounts();

  /** Refuses a node that would store buckets. */
  default void requireBuckets(String node) {}
}
