package dev.weft.worker.storage;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import dev.weft.block.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a node's buckets match a catalog, for one thread. It compares states and replays no log, so
 * it does not matter how many versions the node has missed, or where it was killed.
 */
final class CatalogApplier {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogApplier.class);

  /** Lets a query that was planned just before a table was replaced still start on it. */
  private static final Duration GRACE = Duration.ofSeconds(3);

  private final String node;
  private final Buckets buckets;
  private final TableUses uses;

  /** The tables that have left the catalog, and since when. */
  private final Map<Long, Stopwatch> leaving = new HashMap<>();

  CatalogApplier(String node, Buckets buckets, TableUses uses) {
    this.node = node;
    this.buckets = buckets;
    this.uses = uses;
  }

  /**
   * A table that cannot be built fails those who use it, and leaves the others be.
   *
   * @return whether every table was built
   */
  boolean apply(Catalog catalog) {
    Set<Long> wanted = new HashSet<>();
    boolean whole = true;
    for (Table table : catalog.tables()) {
      wanted.add(table.id());
      if (!build(table, catalog.bucketsOn(node, table))) {
        whole = false;
        table.alterations().forEach(step -> wanted.add(step.fromId()));
      }
    }
    leaving.keySet().removeAll(wanted);
    for (long id : Sets.union(buckets.tableIds(), uses.tableIds())) {
      if (!wanted.contains(id)) {
        leaving.putIfAbsent(id, Stopwatch.createStarted());
      }
    }
    return whole;
  }

  /** Drops the buckets that nothing can need any more. */
  void sweep() {
    for (Map.Entry<Long, Stopwatch> table : List.copyOf(leaving.entrySet())) {
      if (table.getValue().elapsed().compareTo(GRACE) >= 0 && uses.retire(table.getKey())) {
        buckets.drop(table.getKey());
        leaving.remove(table.getKey());
      }
    }
  }

  private boolean build(Table table, List<Integer> owned) {
    try {
      buckets.build(table, owned);
      uses.markReady(table);
      return true;
    } catch (WeftException failure) {
      LOG.warn("Cannot build the buckets of {}: {}", table.shownName(), failure.getMessage());
      String cause = BucketTables.hideNames(failure, table.shownName()).getMessage();
      uses.markFailed(
          table.id(),
          new WeftException(
              failure.code(),
              "The node %s could not apply the last change to %s, and will try again: %s"
                  .formatted(node, table.shownName(), cause)));
      return false;
    }
  }
}
