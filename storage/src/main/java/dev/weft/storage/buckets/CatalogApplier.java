package dev.weft.storage.buckets;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.plan.message.MoveRequest;
import dev.weft.storage.parts.Part;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a node's buckets match a catalog, for one thread. It compares states and replays no log, so
 * it does not matter how many versions the node has missed, or where it was killed.
 */
final class CatalogApplier {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogApplier.class);

  private final String node;
  private final Buckets buckets;
  private final TableLatches uses;
  private final OwnershipChecker ownership;
  private final DroppedBucketCleaner leftovers;

  CatalogApplier(
      String node,
      Buckets buckets,
      TableLatches uses,
      OwnershipChecker ownership,
      DroppedBucketCleaner leftovers) {
    this.leftovers = leftovers;
    this.ownership = ownership;
    this.node = node;
    this.buckets = buckets;
    this.uses = uses;
  }

  /**
   * Applies a catalog. A table that cannot be built fails its own users, and does not affect the
   * others.
   *
   * @return whether every table was built
   */
  boolean apply(Catalog catalog) {
    Map<Long, WeftException> lost = new HashMap<>();
    for (Table table : catalog.storedTables()) {
      String with = catalog.losses().get(table.origin());
      if (with != null) {
        lost.put(
            table.id(),
            incomplete(
                table, "lost rows with the data folder of " + with + ". Restore it from a backup"));
      }
    }
    uses.setLost(lost);

    Set<Long> wanted = new HashSet<>();
    boolean whole = true;
    for (Table table : catalog.storedTables()) {
      wanted.add(table.id());
      if (!build(table, catalog.bucketsOn(node, table))) {
        whole = false;
        wanted.addAll(table.lineage());
      }
    }
    leftovers.keepOnly(wanted);
    return whole;
  }

  /** Drops the buckets that nothing can need any more, given the catalog that was applied last. */
  void sweep(Catalog catalog) {
    if (!ownership.isReadBefore(catalog.layout().epoch())) {
      for (Table table : catalog.storedTables()) {
        Set<Integer> strays = new HashSet<>(buckets.of(table.id()));
        catalog.bucketsOn(node, table).forEach(strays::remove);
        catalog.layout().arriving(node, table).forEach(strays::remove);
        strays.forEach(bucket -> buckets.drop(table.id(), bucket));
      }
    }
    leftovers.sweep(catalog);
  }

  /** Carries out ACCEPT LOSS: builds a failed table from the rows that are left. */
  void acceptLoss(Catalog catalog, Table table) {
    if (!uses.isReady(table.id())) {
      buckets.salvage(table, catalog.bucketsOn(node, table));
      LOG.warn("{} goes on with the rows that are left", table.shownName());
    }
  }

  /** Replaces this node's damaged copy of a broadcast table with another node's parts. */
  void replaceCopy(Table table, List<? extends Part.Writer> parts) {
    table.lineage().forEach(id -> buckets.drop(id, BucketTables.COPY));
    buckets.receive(table, BucketTables.COPY, parts);
  }

  /**
   * Creates a bucket that is moving here, replacing any stale one from an earlier ownership.
   *
   * @param parts null to take them from the object store
   */
  void adopt(
      Catalog catalog, MoveRequest.Source source, @Nullable List<? extends Part.Writer> parts) {
    Table table = catalog.storedTable(source.tableId()).orElseThrow();
    List<Long> old =
        table.lineage().stream().filter(id -> buckets.of(id).contains(source.bucket())).toList();
    if (!old.isEmpty() && ownership.isReadBefore(catalog.layout().epoch())) {
      throw new WeftException(
          ErrorCode.ABORTED,
          "A query on " + node + " still reads that node's earlier copy of the bucket");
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
      if (table.hasBuckets()
          && !(uses.isReady(table.id()) && buckets.of(table.id()).containsAll(owned))) {
        buckets.build(table, owned);
      }
      uses.markReady(table);
      return true;
    } catch (WeftException failure) {
      WeftException reason = explained(table, failure);
      if (uses.markFailed(table.id(), reason)) {
        LOG.error("{}", reason.getMessage());
      }
      return false;
    }
  }

  private WeftException explained(Table table, WeftException failure) {
    if (failure.code() == ErrorCode.CORRUPTED_DATA) {
      return incomplete(
          table,
          "is damaged on %s: %s. Put the files back and restart the node, or restore the table from a backup"
              .formatted(node, failure.getMessage()));
    }
    return new WeftException(
        failure.code(),
        "The node %s could not apply the last change to %s, and will try again: %s. If it never can, %s"
            .formatted(
                node,
                table.shownName(),
                BucketTables.hideNames(failure, table.shownName()).getMessage(),
                accepting(table) + " leaves the rows for which it fails as they were"));
  }

  private static WeftException incomplete(Table table, String reason) {
    return new WeftException(
        ErrorCode.CORRUPTED_DATA,
        "The table %s %s. To go on with the rows that are left, run %s"
            .formatted(table.shownName(), reason, accepting(table)));
  }

  private static String accepting(Table table) {
    return "ALTER TABLE " + SqlText.qualified(table.database(), table.name()) + " ACCEPT LOSS";
  }
}
