package dev.weft.storage.buckets;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.RebalanceState;
import dev.weft.catalog.StorageKind;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.FolderLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.storage.parts.BucketStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
    StorageKind storage = bucketStore.kind();
    String folderId = bucketStore.folderId();
    catalog.kind().requireBuckets(node);
    checkKind(node, catalog, storage);
    bucketStore.admit(draft.base());
    if (!catalog.storage().equals(storage)) {
      draft.put(RebalanceState.initial(storage));
    }
    if (folderId.equals(catalog.nodes().get(node))) {
      return;
    }

    bucketStore
        .objectionToJoining(catalog)
        .ifPresent(
            reason -> {
              throw refusal(node, reason);
            });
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

  /**
   * Replaces a lost folder with this one. An unmounted disk looks like a new folder, so this needs
   * the marker file.
   */
  private void replace(CatalogDraft draft) {
    Catalog catalog = draft.catalog();
    String old = catalog.nodes().get(node);
    if (old == null || !catalog.layout().isSettled()) {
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
  public static void checkKind(String node, Catalog catalog, StorageKind storage) {
    if (!catalog.storage().equals(storage) && !catalog.nodes().isEmpty()) {
      throw refusal(node, catalog.storage().objectionToOthers());
    }
  }

  private static WeftException refusal(String node, String reason) {
    return new WeftException(
        ErrorCode.BAD_ARGUMENTS, "The node " + node + " cannot start: " + reason);
  }
}
