package dev.weft.catalog;

import java.util.Optional;

/**
 * What depends on where a cluster keeps its buckets, as far as masters and initiators need to know.
 * A node's side of it is its {@code BucketStore}.
 */
public interface StorageKind {
  /** For the console. */
  String label();

  /** Why a node with another kind of storage cannot join. */
  String objectionToOthers();

  /**
   * Whether other nodes take over the buckets of a node whose lease has expired. A node must then
   * confirm its lease before it reads, and a statement may wait for the takeover.
   */
  boolean allowsTakeover();

  /** Whether a node gets a bucket, or a broadcast table's copy, as parts that another one sends. */
  boolean sendsParts();

  /** The id of the data folder with which a member's rows would be lost, if there is one. */
  Optional<String> folder(Catalog catalog, String node);
}
