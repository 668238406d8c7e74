package dev.weft.master.balance;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.FolderLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.master.ddl.CatalogChanges;
import dev.weft.plan.message.NodeAddress;
import dev.weft.sql.tree.Ddl;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** The SYSTEM statements, which drain or remove a node, or empty the trash. */
public record SystemStatements(CatalogChanges changes, Balancer balancer) {

  public void emptyTrash() {
    changes.commit(draft -> draft.purge(_ -> true));
  }

  public void execute(Ddl.ChangeNode statement) {
    String node = statement.node();
    switch (statement.step()) {
      case REMOVE -> remove(node, statement.forced());
      case UNDRAIN -> changes.commit(draft -> mark(draft, node, false));
      case DRAIN -> {
        changes.commit(draft -> mark(draft, node, true));
        await(node);
      }
    }
  }

  /** Without FORCE, it only names the tables that would lose rows, if there are any. */
  private void remove(String node, boolean forced) {
    ZooKeeperCluster cluster = changes.cluster();
    Catalog catalog = cluster.latestCatalog();
    requireMember(catalog, node);
    if (cluster.hasLease(node)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          node + " is running, so SYSTEM DRAIN NODE can take it out with no loss");
    }
    List<Table> lost = new FolderLog(cluster.curator()).onlyOn(catalog, node);
    if (!forced && !Collections.disjoint(lost, catalog.tables())) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "If %s is removed, %s. Each then fails until it is restored or its loss is accepted. Add FORCE if the node's data folder is gone for good"
              .formatted(node, catalog.describeLoss(lost)));
    }
    balancer.remove(node);
  }

  private static void requireMember(Catalog catalog, String node) {
    if (!catalog.nodes().containsKey(node)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The cluster has no node "
              + SqlText.string(node)
              + Names.suggestion(node, catalog.nodes().keySet()));
    }
  }

  private static void mark(CatalogDraft draft, String node, boolean draining) {
    Catalog catalog = draft.catalog();
    requireMember(catalog, node);
    if (draining && catalog.activeNodes().equals(List.of(node))) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          node + " is the last node that can own buckets; start another first");
    }
    Set<String> marked = catalog.layout().draining();
    draft.put(
        catalog
            .layout()
            .withDraining(
                draining
                    ? Sets.union(marked, Set.of(node))
                    : Sets.difference(marked, Set.of(node))));
  }

  /** Returns once the node owns no bucket. */
  private void await(String node) {
    var _ = balancer.takeObstacle();
    changes.cluster().changes().await(() -> isDrained(node));
  }

  /** Throws if the drain cannot end as things are. */
  private boolean isDrained(String node) {
    ZooKeeperCluster cluster = changes.cluster();
    Catalog catalog = cluster.catalog();
    if (!catalog.ownsBuckets(node)) {
      return true;
    }
    List<String> live = cluster.liveNodes().stream().map(NodeAddress::name).toList();
    if (!catalog.layout().draining().contains(node)) {
      throw new WeftException(ErrorCode.ABORTED, "The drain of " + node + " was taken back");
    }
    if (cluster.follows()
        || Collections.disjoint(live, catalog.activeNodes())
        || !(live.contains(node) || catalog.storage().allowsTakeover())) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "A process that the drain needs is down. "
              + node
              + " stays marked, and is emptied as soon as that can be done. If its data folder is lost, use SYSTEM REMOVE NODE");
    }
    balancer
        .takeObstacle()
        .ifPresent(
            damage -> {
              throw new WeftException(
                  damage.code(),
                  node + " stays marked, but cannot be emptied yet. " + damage.getMessage());
            });
    return false;
  }
}
