package dev.weft.worker.storage;

import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Layout;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * Ties a data folder to one node of one cluster. Without that, a node given another cluster's
 * catalog would drop all its buckets, and one that lost its folder would answer from empty ones.
 *
 * <p>The folder's stamp is the comment of the buckets' database: {@code FORMAT CLUSTER STORAGE}.
 */
public final class Membership {
  /** Covers the names of the bucket tables, and the bucket function. */
  static final int FORMAT = 1;

  private Membership() {}

  /**
   * Gives the id of the data folder. A node that needs copies of broadcast tables is not yet a
   * member afterwards.
   *
   * @param shared whether the node has an object store
   */
  static String join(String node, Engine engine, CatalogStore store, boolean shared) {
    List<String> stamp = stamp(engine, store.clusterId());
    if (!stamp.getFirst().equals(Integer.toString(FORMAT))) {
      throw refusal(
          node,
          "its data is stored in format %s, and this release of Weft reads format %d; run the newer release"
              .formatted(stamp.getFirst(), FORMAT));
    }
    if (!stamp.get(1).equals(store.clusterId())) {
      throw refusal(node, "its data folder belongs to another cluster, or the catalog was lost");
    }
    // With a store, the folder holds nothing that another could not fetch.
    String storageId = shared ? "" : stamp.get(2);
    store.update(draft -> enter(draft, node, storageId, shared));
    return storageId;
  }

  private static List<String> stamp(Engine engine, String clusterId) {
    String fresh = FORMAT + " " + clusterId + " " + UUID.randomUUID();
    engine.execute(
        EngineCall.internal(),
        "CREATE DATABASE IF NOT EXISTS %s ENGINE = Atomic COMMENT %s"
            .formatted(BucketTables.DATABASE, SqlText.string(fresh)));
    String query =
        "SELECT comment FROM system.databases WHERE name = "
            + SqlText.string(BucketTables.DATABASE);
    return List.of(
        engine.rows(EngineCall.internal(), query).getFirst().getFirst().toString().split(" ", -1));
  }

  private static void enter(CatalogDraft draft, String node, String storageId, boolean shared) {
    Catalog catalog = draft.catalog();
    if (catalog.attached() != null) {
      throw refusal(
          node,
          "the cluster is attached to ClickHouse servers, so the node needs clickhouse_server");
    }
    checkKind(node, catalog, shared);
    if (catalog.layout().shared() != shared) {
      draft.put(new Layout(0, true, Set.of(), List.of()));
    }
    if (storageId.equals(catalog.nodes().get(node))) {
      return;
    }
    catalog
        .nodes()
        .forEach(
            (other, otherId) -> {
              if (!shared && otherId.equals(storageId)) {
                throw refusal(node, "its data folder belongs to the node " + other);
              }
            });
    for (Table table : catalog.tables()) {
      if (!catalog.bucketsOn(node, table).isEmpty()
          || !catalog.layout().arriving(node, table).isEmpty()) {
        throw refusal(
            node, "its rows of " + table.shownName() + " are in another data folder than this one");
      }
    }
    if (catalog.layout().isSettled()
        && catalog.tables().stream()
            .noneMatch(table -> table.distribution() instanceof Distribution.Broadcast)) {
      draft.addNode(node, storageId);
    }
  }

  /** The first node settles where a cluster keeps its buckets. */
  public static void checkKind(String node, Catalog catalog, boolean shared) {
    if (catalog.layout().shared() != shared && !catalog.nodes().isEmpty()) {
      throw refusal(
          node,
          shared
              ? "the cluster keeps its buckets on its nodes' disks, so storage_url cannot be used; BACKUP and RESTORE can bring a database to a new cluster"
              : "the cluster keeps its buckets in an object store, so the node needs storage_url");
    }
  }

  private static WeftException refusal(String node, String reason) {
    return new WeftException(
        ErrorCode.BAD_ARGUMENTS, "The node " + node + " cannot start: " + reason);
  }
}
