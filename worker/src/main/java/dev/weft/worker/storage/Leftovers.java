package dev.weft.worker.storage;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.store.Retirements;
import dev.weft.catalog.store.Retirements.Retirement;
import dev.weft.worker.parts.Vault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops the buckets of the tables that have left the catalog, for one thread. It takes the record
 * of the DROP or the change, so a bucket that a catalog merely does not mention stays.
 */
final class Leftovers {
  private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);

  /** Lets a query that was planned just before a table was replaced still start on it. */
  private static final Duration GRACE = Duration.ofSeconds(3);

  private final Buckets buckets;
  private final TableUses uses;
  private final Vault vault;
  private final Retirements retirements;

  /** The tables that have left the catalog, and since when. */
  private final Map<Long, Stopwatch> leaving = new HashMap<>();

  private final Set<Long> unexplained = new HashSet<>();
  private final List<Retirement> records = new ArrayList<>();
  private long readThrough = -1;

  Leftovers(Buckets buckets, TableUses uses, Vault vault, Retirements retirements) {
    this.buckets = buckets;
    this.uses = uses;
    this.vault = vault;
    this.retirements = retirements;
  }

  void keepOnly(Set<Long> wanted) {
    leaving.keySet().removeAll(wanted);
    for (long id : Sets.difference(Sets.union(buckets.tableIds(), uses.tableIds()), wanted)) {
      leaving.putIfAbsent(id, Stopwatch.createStarted());
    }
  }

  /** Given the catalog that was applied last. */
  void sweep(Catalog catalog) {
    if (!vault.isShared() && catalog.version() > readThrough) {
      records.addAll(retirements.read(readThrough, catalog.version()));
      readThrough = catalog.version();
    }
    for (long id :
        List.copyOf(
            Maps.filterValues(leaving, since -> since.elapsed().compareTo(GRACE) >= 0).keySet())) {
      if (!uses.retire(id)) {
        continue;
      }
      if (vault.isShared() || buckets.of(id).isEmpty() || isRecorded(id, catalog)) {
        buckets.drop(id);
      } else if (unexplained.add(id)) {
        LOG.warn(
            "The buckets t{}_* belong to no table, and are kept, since no DROP of them is on record",
            id);
      }
      leaving.remove(id);
    }

    Set<Long> here = buckets.tableIds();
    List<Retirement> done =
        records.stream().filter(record -> Collections.disjoint(record.tableIds(), here)).toList();
    if (!done.isEmpty()) {
      vault.tidy(catalog);
      done.forEach(record -> retirements.leave(record, vault.folderId(), catalog));
      records.removeAll(Set.copyOf(done));
    }
  }

  private boolean isRecorded(long id, Catalog catalog) {
    return records.stream().anyMatch(record -> record.tableIds().contains(id))
        || catalog.storedTables().stream().anyMatch(table -> table.lineage().contains(id));
  }
}
