package dev.weft.catalog.store;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Placement;
import dev.weft.catalog.ResourceGroup;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.catalog.access.Account;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The next version of a catalog, while it is being written. Names here match exactly. */
public final class CatalogDraft {
  private final Catalog base;
  private final Set<Entry> entries;
  private final List<Long> unlocked = new ArrayList<>();

  private int adopted;

  CatalogDraft(Catalog base) {
    this.base = base;
    this.entries = Entry.split(base);
  }

  /** The catalog with the edits so far. */
  public Catalog catalog() {
    return Entry.join(base.version() + 1, entries);
  }

  /** The id for the one table that a version may add: that version's number. */
  public long newTableId() {
    return base.version() + 1;
  }

  /**
   * The id for another of the tables that a version adopts, of which none is stored under its id.
   */
  public long newAdoptedId() {
    return newTableId() * CatalogStore.MOST_ENTRIES + adopted++;
  }

  public void attach(AttachedCluster cluster) {
    entries.removeIf(Entry.OfCluster.class::isInstance);
    entries.add(new Entry.OfCluster(cluster));
  }

  public void addNode(String name, String storageId) {
    entries.removeIf(entry -> entry instanceof Entry.OfNode node && node.name().equals(name));
    entries.add(new Entry.OfNode(name, storageId));
  }

  /** Replaces all users and roles. */
  public void setAccounts(Collection<Account> accounts) {
    entries.removeIf(Entry.OfAccount.class::isInstance);
    accounts.forEach(account -> entries.add(new Entry.OfAccount(account)));
  }

  public void changeGlobals(Set<String> removed, Map<String, String> added) {
    entries.removeIf(
        entry ->
            entry instanceof Entry.OfGlobal(String name, _)
                && (removed.contains(name) || added.containsKey(name)));
    added.forEach((name, text) -> entries.add(new Entry.OfGlobal(name, text)));
  }

  public void put(ResourceGroup group) {
    removeGroup(group.name());
    if (!ResourceGroup.BUILT_IN.containsValue(group)) {
      entries.add(new Entry.OfGroup(group));
    }
  }

  public void removeGroup(String name) {
    entries.removeIf(
        entry -> entry instanceof Entry.OfGroup(ResourceGroup group) && group.name().equals(name));
  }

  public void addDatabase(String name) {
    entries.add(new Entry.OfDatabase(name));
  }

  public void removeDatabase(Database database) {
    entries.remove(new Entry.OfDatabase(database.name()));
    database.tables().values().forEach(table -> entries.remove(new Entry.OfTable(table)));
    database
        .views()
        .values()
        .forEach(view -> entries.remove(new Entry.OfView(database.name(), view)));
  }

  /** Adds a table, in place of any table or view of its name. */
  public void put(Table table) {
    remove(table.database(), table.name());
    entries.add(new Entry.OfTable(table));
  }

  public void put(String database, View view) {
    remove(database, view.name());
    entries.add(new Entry.OfView(database, view));
  }

  /** Removes a table or a view. */
  public void remove(String database, String name) {
    entries.removeIf(
        entry ->
            (entry instanceof Entry.OfTable(Table table)
                    && table.database().equals(database)
                    && table.name().equals(name))
                || (entry instanceof Entry.OfView(String owner, View view)
                    && owner.equals(database)
                    && view.name().equals(name)));
  }

  /** Commits this version only if the table is still locked, and ends the lock with it. */
  public void unlock(long tableId) {
    unlocked.add(tableId);
  }

  List<Long> unlocked() {
    return unlocked;
  }

  /** The entries, with a placement for exactly the bucket counts that are in use. */
  Set<Entry> finish() {
    Set<Integer> counts = new HashSet<>();
    for (Table table : catalog().tables()) {
      if (table.adoption() != null) {
        continue;
      }
      switch (table.distribution()) {
        case Distribution.Hash(_, int buckets) -> counts.add(buckets);
        case Distribution.Random(int buckets) -> counts.add(buckets);
        case Distribution.Broadcast _, Distribution.Sharded _, Distribution.Local _ -> {}
      }
    }
    entries.removeIf(Entry.OfPlacement.class::isInstance);
    for (int buckets : counts) {
      Placement existing = base.placements().get(buckets);
      entries.add(new Entry.OfPlacement(existing == null ? place(buckets) : existing));
    }
    return entries;
  }

  private Placement place(int buckets) {
    List<String> nodes = base.nodes().keySet().stream().sorted().toList();
    if (nodes.isEmpty()) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR, "No node has joined the cluster, so a table has nowhere to lie");
    }
    List<String> owners =
        IntStream.range(0, buckets).mapToObj(bucket -> nodes.get(bucket % nodes.size())).toList();
    return new Placement(owners, base.version() + 1);
  }
}
