package dev.weft.master.balance;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Names;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.master.ddl.CatalogChanges;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.lexer.TokenCursor;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.Settings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** {@code SYSTEM DRAIN NODE 'name'} and {@code SYSTEM UNDRAIN NODE 'name'}. */
public record Drains(CatalogChanges changes) {
  private static final Duration LOOK = Duration.ofMillis(100);

  /** False if the statement is neither. A drain returns once the node owns no bucket. */
  public boolean execute(String sql, SessionState session, Runnable guard) {
    TokenCursor cursor = new TokenCursor(sql, session.settings().get(Settings.SQL_DIALECT));
    boolean draining = cursor.accept("SYSTEM", "DRAIN", "NODE");
    if (!draining && !cursor.accept("SYSTEM", "UNDRAIN", "NODE")) {
      return false;
    }
    guard.run();
    if (cursor.peek().kind() != Token.Kind.STRING) {
      throw cursor.unexpected("a node's name in quotes");
    }
    String node = cursor.next().text();
    cursor.expectEnd();
    changes.commit(draft -> mark(draft, node, draining));
    if (draining) {
      await(node);
    }
    return true;
  }

  private static void mark(CatalogDraft draft, String node, boolean draining) {
    Catalog catalog = draft.catalog();
    if (!catalog.nodes().containsKey(node)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The cluster has no node "
              + SqlText.string(node)
              + Names.suggestion(node, catalog.nodes().keySet()));
    }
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

  private void await(String node) {
    ZooKeeperCluster cluster = changes.cluster();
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
                + " stays marked, and is emptied as soon as that can be done");
      }
      Uninterruptibles.sleepUninterruptibly(LOOK);
    }
  }
}
