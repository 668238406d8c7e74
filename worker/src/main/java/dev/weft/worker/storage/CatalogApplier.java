package dev.weft.worker.storage;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.Alteration;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.plan.message.MoveRequest;
import dev.weft.worker.parts.Part;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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
  private final Ownership ownership;

  /** The tables that have left the catalog, and since when. */
  private final Map<Long, Stopwatch> leaving = new HashMap<>();

  CatalogApplier(String node, Buckets buckets, TableUses uses, Ownership ownership) {
    this.ownership = ownership;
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

  /** Drops the buckets that nothing can need any more, given the catalog that was applied last. */
  void sweep(Catalog catalog) {
    if (!ownership.isReadBefore(catalog.layout().epoch())) {
      for (Table table : catalog.tables()) {
        Set<Integer> strays = new HashSet<>(buckets.of(table.id()));
        catalog.bucketsOn(node, table).forEach(strays::remove);
        catalog.layout().arriving(node, table).forEach(strays::remove);
        strays.forEach(bucket -> buckets.drop(table.id(), bucket));
      }
    }
    for (Map.Entry<Long, Stopwatch> table : List.copyOf(leaving.entrySet())) {
      if (table.getValue().elapsed().compareTo(GRACE) >= 0 && uses.retire(table.getKey())) {
        buckets.drop(table.getKey());
        leaving.remove(table.getKey());
      }
    }
  }

  /**
   * Makes a bucket that is on its way here, in place of any that was left from an earlier time.
   *
   * @param parts null to take them from the vault
   */
  void adopt(
      Catalog catalog, MoveRequest.Source source, @Nullable List<? extends Part.Writer> parts) {
    Table table = catalog.table(source.tableId()).orElseThrow();
    List<Long> old =
        Stream.concat(Stream.of(table.id()), table.alterations().stream().map(Alteration::fromId))
            .filter(id -> buckets.of(id).contains(source.bucket()))
            .toList();
    if (!old.isEmpty() && ownership.isReadBefore(catalog.layout().epoch())) {
      throw new WeftException(
          ErrorCode.ABORTED,
          "A query on " + node + " still reads the bucket as it was when it left there");
    }
    old.forEach(id -> buckets.drop(id, source.bucket()));
    if (parts == null) {
      buckets.build(table, source.bucket(), source.node());
    } else {
      buckets.receive(table, source.bucket(), parts);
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
