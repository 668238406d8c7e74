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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a node's buckets match a catalog, each table in its own lane. It compares states and
 * replays no log, so it does not matter how many versions the node has missed, or where it was
 * killed.
 */
final class CatalogApplier {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogApplier.class);

  private final String node;
  private final Buckets buckets;
  private final TableLatches uses;
  private final OwnershipChecker ownership;
  private final TableLanes lanes;

  /** What each table was last asked to be. Only {@link #apply} uses it. */
  private Map<Long, Wanted> asked = Map.of();

  /** The catalog in which no bucket was left that the node does not own; null if some may be. */
  private volatile @Nullable Catalog swept;

  private record Wanted(List<Integer> buckets, int revision) {}

  CatalogApplier(
      String node,
      Buckets buckets,
      TableLatches uses,
      OwnershipChecker ownership,
      TableLanes lanes) {
    this.lanes = lanes;
    this.ownership = ownership;
    this.node = node;
    this.buckets = buckets;
    this.uses = uses;
  }

  /**
   * Begins to apply a catalog, for one thread. A table that is slow or cannot be built delays or
   * fails its own users, and no others.
   *
   * @param inLanes false to do all on this thread, before the node serves
   */
  void apply(Catalog catalog, boolean inLanes) {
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
    Map<Long, Wanted> next = new HashMap<>();
    for (Table table : catalog.storedTables()) {
      Wanted wanted = new Wanted(catalog.bucketsOn(node, table), table.amendments().size());
      next.put(table.id(), wanted);
      Wanted before = asked.get(table.id());
      if (lanes.isBuilding(table.id()) && wanted.equals(before)) {
        continue;
      }
      if (!table.hasBuckets()
          || (before != null
              && before.revision == wanted.revision
              && !lanes.isBuilding(table.id())
              && isWhole(table, wanted.buckets))) {
        uses.markReady(table);
      } else if (inLanes) {
        var _ = lanes.build(table, () -> build(table, wanted.buckets));
      } else {
        build(table, wanted.buckets);
      }
    }
    asked = next;
  }

  /**
   * Drops the buckets that have moved away, or whose move here was given up. The supplier gives the
   * catalog that was applied last.
   */
  void dropStrays(Supplier<Catalog> applied) {
    Catalog catalog = applied.get();
    Catalog last = swept;
    if ((last != null
            && last.layout().equals(catalog.layout())
            && last.nodes().equals(catalog.nodes()))
        || ownership.isReadBefore(catalog.layout().epoch())) {
      return;
    }
    swept = catalog;
    for (Table table : catalog.storedTables()) {
      if (!strays(catalog, table).isEmpty()) {
        var _ =
            lanes
                .run(table, () -> dropStrays(applied.get(), table))
                .whenComplete((_, _) -> swept = null);
      }
    }
  }

  private void dropStrays(Catalog catalog, Table table) {
    if (catalog.storedTable(table.id()).isPresent()
        && !ownership.isReadBefore(catalog.layout().epoch())) {
      strays(catalog, table).forEach(bucket -> buckets.drop(table.id(), bucket));
    }
  }

  private Set<Integer> strays(Catalog catalog, Table table) {
    Set<Integer> strays = new HashSet<>(buckets.of(table.id()));
    catalog.bucketsOn(node, table).forEach(strays::remove);
    catalog.layout().arriving(node, table).forEach(strays::remove);
    return strays;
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
      Catalog catalog,
      Table table,
      MoveRequest.Source source,
      @Nullable List<? extends Part.Writer> parts) {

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
    swept = null;
  }

  private boolean isWhole(Table table, List<Integer> owned) {
    return uses.isReady(table.id()) && buckets.of(table.id()).containsAll(owned);
  }

  /** Call it in the table's lane. */
  void build(Table table, List<Integer> owned) {
    try {
      if (!isWhole(table, owned)) {
        buckets.build(table, owned);
      }
      buckets.amend(table, owned);
      uses.markReady(table);
    } catch (RuntimeException failure) {
      WeftException reason = explained(table, WeftException.from(failure));
      if (uses.markFailed(table.id(), reason)) {
        LOG.error("{}", reason.getMessage());
      }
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
