package dev.weft.master.balance;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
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
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** The SYSTEM statements, which drain or remove a node, or empty the trash. */
public record SystemStatements(CatalogChanges changes, Balancer balancer) {
  private static final Duration LOOK = Duration.ofMillis(100);

  /** False if the statement is none of them. */
  public boolean execute(String sql, SessionState session, Runnable guard) {
    TokenCursor cursor = new TokenCursor(sql, session.settings().get(Settings.SQL_DIALECT));
    if (!cursor.accept("SYSTEM")) {
      return false;
    }
    guard.run();
    if (cursor.accept("EMPTY", "TRASH")) {
      cursor.expectEnd();
      changes.commit(draft -> draft.purge(_ -> true));
    } else if (cursor.accept("REMOVE", "NODE")) {
      String node = node(cursor);
      boolean forced = cursor.accept("FORCE");
      cursor.expectEnd();
      remove(node, forced);
    } else if (cursor.accept("DRAIN", "NODE")) {
      String node = node(cursor);
      cursor.expectEnd();
      changes.commit(draft -> mark(draft, node, true));
      await(node);
    } else if (cursor.accept("UNDRAIN", "NODE")) {
      String node = node(cursor);
      cursor.expectEnd();
      changes.commit(draft -> mark(draft, node, false));
    } else {
      throw cursor.unexpected("DRAIN NODE, UNDRAIN NODE, REMOVE NODE or EMPTY TRASH");
    }
    return true;
  }

  private static String node(TokenCursor cursor) {
    if (cursor.peek().kind() != Token.Kind.STRING) {
      throw cursor.unexpected("a node's name in quotes");
    }
    return cursor.next().text();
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
    ZooKeeperCluster cluster = changes.cluster();
    var _ = balancer.takeObstacle();
    for (Catalog catalog = cluster.catalog();
        catalog.ownsBuckets(node);
        catalog = cluster.catalog()) {
      List<String> live = cluster.liveNodes().stream().map(NodeAddress::name).toList();
      if (!catalog.layout().draining().contains(node)) {
        throw new WeftException(ErrorCode.ABORTED, "The drain of " + node + " was taken back");
      }
      if (cluster.follows()
          || Collections.disjoint(live, catalog.activeNodes())
          || !(live.contains(node) || catalog.layout().shared())) {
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
      Uninterruptibles.sleepUninterruptibly(LOOK);
    }
  }
}
