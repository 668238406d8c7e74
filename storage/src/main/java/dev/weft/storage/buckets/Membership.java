package dev.weft.storage.buckets;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.RebalanceState;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.FolderLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.storage.parts.BucketStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ties a data folder to one node of a cluster. Without that, a node that lost its folder would
 * answer from empty buckets.
 */
public final class Membership {
  /** The marker file by which an operator lets a new data folder replace the node's lost one. */
  private static final String REPLACE = "replace";

  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

  private final String node;
  private final BucketStore bucketStore;
  private final FolderLog folders;
  private final boolean replacing;

  private Membership(String node, BucketStore bucketStore, FolderLog folders, boolean replacing) {
    this.node = node;
    this.bucketStore = bucketStore;
    this.folders = folders;
    this.replacing = replacing;
  }

  /**
   * Joins the cluster, or refuses to start. Call it before any staged insert or bucket is touched.
   * A node that still needs copies of broadcast tables is not yet a member afterwards.
   */
  public static void join(
      String node, Path dataFolder, BucketStore bucketStore, ZooKeeperCluster cluster)
      throws IOException {
    Path marker = dataFolder.resolve(REPLACE);
    cluster
        .store()
        .update(
            new Membership(
                    node, bucketStore, new FolderLog(cluster.curator()), Files.exists(marker))
                ::enter);
    Files.deleteIfExists(marker);
  }

  private void enter(CatalogDraft draft) {
    Catalog catalog = draft.catalog();
    boolean shared = bucketStore.isShared();
    String folderId = bucketStore.folderId();
    if (catalog.attached() != null) {
      throw refusal(
          node,
          "the cluster is attached to ClickHouse servers, so the node needs clickhouse_server");
    }
    checkKind(node, catalog, shared);
    bucketStore.admit(draft.base());
    if (catalog.layout().shared() != shared) {
      draft.put(new RebalanceState(0, true, Set.of(), List.of()));
    }
    if (folderId.equals(catalog.nodes().get(node))) {
      return;
    }

    if (!shared) {
      requireFree(catalog);
    }
    if (catalog.storedTables().stream()
        .anyMatch(
            table ->
                !catalog.bucketsOn(node, table).isEmpty()
                    || !catalog.layout().arriving(node, table).isEmpty())) {
      replace(draft);
    } else if (catalog.layout().isSettled()
        && catalog.storedTables().stream()
            .noneMatch(table -> table.distribution() instanceof Distribution.Broadcast)) {
      draft.addNode(node, folderId);
    }
  }

  private void requireFree(Catalog catalog) {
    catalog
        .nodes()
        .forEach(
            (other, otherId) -> {
              if (otherId.equals(bucketStore.folderId())) {
                throw refusal(node, "its data folder belongs to the node " + other);
              }
            });
    if (folders.isRemoved(bucketStore.folderId())) {
      throw refusal(
          node,
          "its data folder was given up as lost, and joining would delete the rows in it; give the node an empty one");
    }
  }

  /**
   * Replaces a lost folder with this one. An unmounted disk looks like a new folder, so this needs
   * the marker file.
   */
  private void replace(CatalogDraft draft) {
    Catalog catalog = draft.catalog();
    String old = catalog.nodes().get(node);
    if (old == null || bucketStore.isShared() || !catalog.layout().isSettled()) {
      throw refusal(
          node,
          "buckets are moving, and some may be in another data folder than this one; try again");
    }
    List<Table> lost = folders.onlyOn(catalog, node);
    if (!replacing) {
      throw refusal(
          node,
          "its buckets are in another data folder than this one. If that is lost, put an empty file named %s in this one, or run SYSTEM REMOVE NODE %s. Either way, %s"
              .formatted(REPLACE, SqlText.string(node), catalog.describeLoss(lost)));
    }

    for (Table table : catalog.storedTables()) {
      if (table.distribution() instanceof Distribution.Broadcast && catalog.nodes().size() > 1) {
        // The folder then lacks rows of the table, and so fetches another node's copy.
        folders.setWritten(bucketStore.folderId(), table, 1);
      }
    }
    folders.markRemoved(old);
    draft.addNode(node, bucketStore.folderId());
    draft.lose(lost, node);
    LOG.warn("The data folder takes the place of the lost one, and {}", catalog.describeLoss(lost));
  }

  /**
   * Refuses a node whose kind of storage differs from the cluster's, which its first node decided.
   */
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
