package dev.weft.storage.buckets;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.Tombstones;
import dev.weft.catalog.store.Tombstones.Retirement;
import dev.weft.storage.parts.BucketStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops the buckets of the tables that have left the catalog, for one thread. It takes the record
 * of the DROP or the change, so a bucket that a catalog merely does not mention stays.
 */
final class DroppedBucketCleaner {
  private static final Logger LOG = LoggerFactory.getLogger(DroppedBucketCleaner.class);

  /** Lets a query that was planned just before a table was replaced still start on it. */
  private static final Duration GRACE = Duration.ofSeconds(3);

  private final Buckets buckets;
  private final TableLatches uses;
  private final TableLanes lanes;
  private final BucketStore bucketStore;
  private final Tombstones tombstones;
  private final LongSupplier nanoTime;

  /** The tables that have left the catalog, and since when. */
  private final Map<Long, Long> leaving = new HashMap<>();

  private final Set<Long> unexplained = new HashSet<>();
  private final List<Retirement> records = new ArrayList<>();
  private long readThrough = -1;

  /** The version in which every table was built when they were last compared; or -1. */
  private long compared = -1;

  DroppedBucketCleaner(
      Buckets buckets,
      TableLatches uses,
      TableLanes lanes,
      BucketStore bucketStore,
      Tombstones tombstones,
      LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.buckets = buckets;
    this.uses = uses;
    this.lanes = lanes;
    this.bucketStore = bucketStore;
    this.tombstones = tombstones;
  }

  /** A table that is not built yet needs its earlier ids' buckets. */
  private void compare(Catalog catalog) {
    compared = catalog.version();
    Set<Long> wanted = new HashSet<>();
    for (Table table : catalog.storedTables()) {
      wanted.add(table.id());
      if (!uses.isReady(table.id())) {
        wanted.addAll(table.lineage());
        compared = -1;
      }
    }
    // Work that has not ended may yet make buckets of a table that is gone.
    compared = lanes.isIdle() ? compared : -1;
    leaving.keySet().removeAll(wanted);
    for (long id : Sets.difference(Sets.union(buckets.tableIds(), uses.tableIds()), wanted)) {
      leaving.putIfAbsent(id, nanoTime.getAsLong());
    }
  }

  /** Given the catalog that was applied last. */
  void sweep(Catalog catalog) {
    if (catalog.version() != compared) {
      compare(catalog);
    }
    if (!bucketStore.isCache() && catalog.version() > readThrough) {
      records.addAll(tombstones.read(readThrough, catalog.version()));
      readThrough = catalog.version();
    }
    for (long id :
        List.copyOf(
            Maps.filterValues(leaving, since -> nanoTime.getAsLong() - since >= GRACE.toNanos())
                .keySet())) {
      if (lanes.isBusy(id) || !uses.retire(id)) {
        continue;
      }
      if (bucketStore.isCache() || buckets.of(id).isEmpty() || isRecorded(id, catalog)) {
        if (!bucketStore.isCache() && !buckets.of(id).isEmpty()) {
          LOG.info(
              "Deleting the {} buckets here of a dropped or replaced version of t{}_*",
              buckets.of(id).size(),
              id);
        }
        buckets.drop(id);
      } else if (unexplained.add(id)) {
        LOG.warn(
            "The buckets t{}_* belong to no table, and are kept, since no DROP of them is on record",
            id);
      }
      leaving.remove(id);
    }

    Set<Long> here = records.isEmpty() ? Set.of() : buckets.tableIds();
    List<Retirement> done =
        records.stream()
            .filter(
                record ->
                    Collections.disjoint(record.tableIds(), here)
                        && record.tableIds().stream().noneMatch(lanes::isBusy))
            .toList();
    if (!done.isEmpty()) {
      bucketStore.tidy(catalog);
      done.forEach(record -> tombstones.leave(record, bucketStore.folderId(), catalog));
      records.removeAll(Set.copyOf(done));
    }
  }

  private boolean isRecorded(long id, Catalog catalog) {
    return records.stream().anyMatch(record -> record.tableIds().contains(id))
        || catalog.storedTables().stream().anyMatch(table -> table.lineage().contains(id));
  }
}
