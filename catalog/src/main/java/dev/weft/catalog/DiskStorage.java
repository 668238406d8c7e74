package dev.weft.catalog;

import static java.util.Objects.requireNonNull;

import java.util.Optional;

/** The kind of storage in which each bucket is only on its owner's disk. */
public record DiskStorage() implements StorageKind {
  @Override
  public String label() {
    return "Local disks";
  }

  @Override
  public String objectionToOthers() {
    return "the cluster keeps its buckets on its nodes' disks, so storage_url cannot be used; BACKUP and RESTORE can bring a database to a new cluster";
  }

  @Override
  public boolean allowsTakeover() {
    return false;
  }

  @Override
  public boolean sendsParts() {
    return true;
  }

  @Override
  public Optional<String> folder(Catalog catalog, String node) {
    return Optional.of(requireNonNull(catalog.nodes().get(node)));
  }
}
