package dev.weft.catalog;

import java.util.Optional;

/** The kind of storage in which all buckets are in an object store, and disks only cache them. */
public record ObjectStorage() implements StorageKind {
  @Override
  public String label() {
    return "Object store";
  }

  @Override
  public String objectionToOthers() {
    return "the cluster keeps its buckets in an object store, so the node needs storage_url";
  }

  @Override
  public boolean allowsTakeover() {
    return true;
  }

  @Override
  public boolean sendsParts() {
    return false;
  }

  @Override
  public Optional<String> folder(Catalog catalog, String node) {
    return Optional.empty();
  }
}
