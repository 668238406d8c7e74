package dev.weft.catalog.store;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.DroppedTable;
import dev.weft.catalog.Move;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Placement;
import dev.weft.catalog.RebalanceState;
import dev.weft.catalog.ResourceGroup;
import dev.weft.catalog.SqlFunction;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.catalog.access.Account;
import dev.weft.plan.outside.Source;
import dev.weft.plan.physical.Stage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.jspecify.annotations.Nullable;

/** The next version of a catalog, while it is being written. Names here match exactly. */
public final class CatalogDraft {
  private final Catalog base;
  private final Set<CatalogEntry> entries;
  private final List<CuratorOp> operations = new ArrayList<>();

  private int adopted;

  CatalogDraft(Catalog base) {
    this.base = base;
    this.entries = CatalogEntry.split(base);
  }

  /** The newest version, without any edit. */
  public Catalog base() {
    return base;
  }

  /** The catalog with the edits so far. */
  public Catalog catalog() {
    return CatalogEntry.join(base.version() + 1, entries);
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

  /**
   * The id for another of the outside tables that a version adds. No table with buckets has a
   * negative one.
   */
  public long newOutsideId() {
    return -newAdoptedId();
  }

  public void attach(AttachedCluster cluster) {
    entries.removeIf(CatalogEntry.OfCluster.class::isInstance);
    entries.add(new CatalogEntry.OfCluster(cluster));
  }

  public void addNode(String name, String storageId) {
    entries.removeIf(
        entry -> entry instanceof CatalogEntry.OfNode node && node.name().equals(name));
    entries.add(new CatalogEntry.OfNode(name, storageId));
  }

  /** The node must own no bucket. */
  public void removeNode(String name) {
    entries.removeIf(
        entry -> entry instanceof CatalogEntry.OfNode node && node.name().equals(name));
    RebalanceState layout = catalog().layout();
    put(layout.withDraining(Sets.difference(layout.draining(), Set.of(name))));
    beginEpoch();
  }

  /** Gives a bucket to the node that it was on its way to. */
  public void complete(Move move) {
    Placement before = catalog().placement(move.buckets());
    List<String> owners = new ArrayList<>(before.owners());
    owners.set(move.bucket(), move.to());
    entries.remove(new CatalogEntry.OfPlacement(before));
    entries.add(new CatalogEntry.OfPlacement(new Placement(owners, base.version() + 1)));
    beginEpoch();
  }

  private void beginEpoch() {
    RebalanceState layout = catalog().layout();
    put(layout.withEpoch(base.version() + 1));
  }

  public void put(RebalanceState layout) {
    entries.removeIf(CatalogEntry.OfLayout.class::isInstance);
    if (!layout.equals(RebalanceState.INITIAL)) {
      entries.add(new CatalogEntry.OfLayout(layout));
    }
  }

  /** Replaces all users and roles. */
  public void setAccounts(Collection<Account> accounts) {
    entries.removeIf(CatalogEntry.OfAccount.class::isInstance);
    accounts.forEach(account -> entries.add(new CatalogEntry.OfAccount(account)));
  }

  public void changeGlobals(Set<String> removed, Map<String, String> added) {
    entries.removeIf(
        entry ->
            entry instanceof CatalogEntry.OfGlobal(String name, _)
                && (removed.contains(name) || added.containsKey(name)));
    added.forEach((name, text) -> entries.add(new CatalogEntry.OfGlobal(name, text)));
  }

  public void put(ResourceGroup group) {
    removeGroup(group.name());
    if (!ResourceGroup.BUILT_IN.containsValue(group)) {
      entries.add(new CatalogEntry.OfGroup(group));
    }
  }

  public void removeGroup(String name) {
    entries.removeIf(
        entry ->
            entry instanceof CatalogEntry.OfGroup(ResourceGroup group)
                && group.name().equals(name));
  }

  public void addDatabase(String name) {
    addDatabase(name, null, Collation.SERVER);
  }

  public void addDatabase(String name, @Nullable Source source, Collation collation) {
    entries.add(new CatalogEntry.OfDatabase(name, source, collation));
  }

  public void removeDatabase(Database database) {
    entries.remove(
        new CatalogEntry.OfDatabase(database.name(), database.source(), database.collation()));
    entries.removeIf(
        entry ->
            entry instanceof CatalogEntry.OfDerivation(String owner, _, _)
                && owner.equals(database.name()));
    Set<Long> trashed = CatalogEntry.trashed(entries);
    database.tables().values().stream()
        .filter(table -> !trashed.contains(table.id()))
        .forEach(table -> entries.remove(new CatalogEntry.OfTable(table)));
    database
        .views()
        .values()
        .forEach(view -> entries.remove(new CatalogEntry.OfView(database.name(), view)));
  }

  /** Adds a table, in place of any table or view of its name. That name keeps its derivation. */
  public void put(Table table) {
    vacate(table.database(), table.name());
    entries.add(new CatalogEntry.OfTable(table));
  }

  public void put(String database, View view) {
    remove(database, view.name());
    entries.add(new CatalogEntry.OfView(database, view));
  }

  /** Call it after the table or the view of that name is put. */
  public void derive(ObjectName name, Derivation derivation) {
    underive(name.database(), name.name());
    entries.add(new CatalogEntry.OfDerivation(name.database(), name.name(), derivation));
  }

  private void underive(String database, String name) {
    entries.removeIf(
        entry ->
            entry instanceof CatalogEntry.OfDerivation derived
                && derived.database().equals(database)
                && derived.name().equals(name));
  }

  public void put(SqlFunction function) {
    removeFunction(function.name());
    entries.add(new CatalogEntry.OfFunction(function));
  }

  public void removeFunction(String name) {
    entries.removeIf(
        entry ->
            entry instanceof CatalogEntry.OfFunction(SqlFunction function)
                && function.name().equals(name));
  }

  /** Removes a table, for good, or a view; and any derivation of its name. */
  public void remove(String database, String name) {
    vacate(database, name);
    underive(database, name);
  }

  private void vacate(String database, String name) {
    Set<Long> trashed = CatalogEntry.trashed(entries);
    entries.removeIf(
        entry ->
            (entry instanceof CatalogEntry.OfTable(Table table)
                    && !trashed.contains(table.id())
                    && table.database().equals(database)
                    && table.name().equals(name))
                || (entry instanceof CatalogEntry.OfView(String owner, View view)
                    && owner.equals(database)
                    && view.name().equals(name)));
  }

  /** Moves tables to the trash, and so frees their names. */
  public void trash(Collection<Table> tables, long nowMillis, long untilMillis) {
    for (Table table : tables) {
      if (table.redistribution().isPresent() && entries.remove(new CatalogEntry.OfTable(table))) {
        entries.add(new CatalogEntry.OfTable(table.withRedistribution(null)));
      }
    }
    entries.add(
        new CatalogEntry.OfTrash(
            tables.stream().map(Table::id).collect(Collectors.toSet()), nowMillis, untilMillis));
  }

  /** Removes tables from the trash, for good unless they are put back. */
  public void purge(Predicate<DroppedTable> unwanted) {
    List<DroppedTable> trash = catalog().trash();
    entries.removeIf(CatalogEntry.OfTrash.class::isInstance);
    trash.stream()
        .filter(unwanted)
        .forEach(dropped -> entries.remove(new CatalogEntry.OfTable(dropped.table())));
    entries.addAll(CatalogEntry.ofTrash(trash.stream().filter(unwanted.negate()).toList()));
  }

  /** Has tables fail until their loss is accepted. */
  public void lose(Collection<Table> tables, String node) {
    Map<Long, String> losses = new HashMap<>(catalog().losses());
    tables.forEach(
        table -> losses.merge(table.origin(), node, (first, second) -> first + " and " + second));
    setLosses(losses);
  }

  public void acceptLoss(Table table) {
    setLosses(Maps.filterKeys(catalog().losses(), origin -> origin != table.origin()));
  }

  private void setLosses(Map<Long, String> losses) {
    entries.removeIf(CatalogEntry.OfLosses.class::isInstance);
    if (!losses.isEmpty()) {
      entries.add(new CatalogEntry.OfLosses(Map.copyOf(losses)));
    }
  }

  /**
   * Adds operations to the version's transaction. If one of them fails, nothing commits, and the
   * error is ABORTED.
   */
  public void commitWith(List<CuratorOp> more) {
    operations.addAll(more);
  }

  List<CuratorOp> operations() {
    return operations;
  }

  /** The entries, with a placement for exactly the bucket counts that are in use. */
  Set<CatalogEntry> finish() {
    Catalog whole = catalog();
    // The trash never takes the room that a new entry needs.
    if (entries.size() > CatalogStore.MOST_ENTRIES) {
      purge(
          whole.trash().stream()
                  .limit(entries.size() - CatalogStore.MOST_ENTRIES)
                  .collect(Collectors.toSet())
              ::contains);
    }
    Set<Long> origins =
        whole.storedTables().stream().map(Table::origin).collect(Collectors.toSet());
    setLosses(Maps.filterKeys(whole.losses(), origins::contains));

    Set<Integer> counts = new HashSet<>();
    Catalog edited = catalog();
    for (Table table : edited.storedTables()) {
      if (table.hasBuckets()
          && table.distribution().placement() instanceof Stage.Placement.Buckets(int buckets)) {
        counts.add(buckets);
      }
    }
    entries.removeIf(CatalogEntry.OfPlacement.class::isInstance);
    for (int buckets : counts) {
      Placement existing = edited.placements().get(buckets);
      entries.add(new CatalogEntry.OfPlacement(existing == null ? place(buckets) : existing));
    }
    return entries;
  }

  private Placement place(int buckets) {
    List<String> nodes = base.activeNodes();
    if (nodes.isEmpty()) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR, "No node has joined the cluster, so a table has nowhere to lie");
    }
    List<String> owners =
        IntStream.range(0, buckets).mapToObj(bucket -> nodes.get(bucket % nodes.size())).toList();
    return new Placement(owners, base.version() + 1);
  }
}
