package dev.weft.catalog.store;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.weft.block.collation.Collation;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.DroppedTable;
import dev.weft.catalog.Placement;
import dev.weft.catalog.RebalanceState;
import dev.weft.catalog.ResourceGroup;
import dev.weft.catalog.SqlFunction;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Accounts;
import dev.weft.plan.outside.Source;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The part of a catalog that one ZooKeeper node holds. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = CatalogEntry.OfDatabase.class, name = "database"),
  @JsonSubTypes.Type(value = CatalogEntry.OfTable.class, name = "table"),
  @JsonSubTypes.Type(value = CatalogEntry.OfView.class, name = "view"),
  @JsonSubTypes.Type(value = CatalogEntry.OfPlacement.class, name = "placement"),
  @JsonSubTypes.Type(value = CatalogEntry.OfNode.class, name = "node"),
  @JsonSubTypes.Type(value = CatalogEntry.OfLayout.class, name = "layout"),
  @JsonSubTypes.Type(value = CatalogEntry.OfCluster.class, name = "cluster"),
  @JsonSubTypes.Type(value = CatalogEntry.OfAccount.class, name = "account"),
  @JsonSubTypes.Type(value = CatalogEntry.OfGlobal.class, name = "global"),
  @JsonSubTypes.Type(value = CatalogEntry.OfGroup.class, name = "group"),
  @JsonSubTypes.Type(value = CatalogEntry.OfDerivation.class, name = "derivation"),
  @JsonSubTypes.Type(value = CatalogEntry.OfFunction.class, name = "function"),
  @JsonSubTypes.Type(value = CatalogEntry.OfTrash.class, name = "trash"),
  @JsonSubTypes.Type(value = CatalogEntry.OfLosses.class, name = "losses")
})
sealed interface CatalogEntry {
  record OfDatabase(String name, @Nullable Source source, Collation collation)
      implements CatalogEntry {
    /** Format 1 has no collation. */
    public OfDatabase {
      collation = Objects.requireNonNullElse(collation, Collation.SERVER);
    }
  }

  record OfTable(Table table) implements CatalogEntry {}

  record OfView(String database, View view) implements CatalogEntry {}

  record OfDerivation(String database, String name, Derivation derivation)
      implements CatalogEntry {}

  record OfFunction(SqlFunction function) implements CatalogEntry {}

  record OfPlacement(Placement placement) implements CatalogEntry {}

  record OfNode(String name, String storageId) implements CatalogEntry {}

  /** A catalog without one has {@link RebalanceState#INITIAL}. */
  record OfLayout(RebalanceState layout) implements CatalogEntry {}

  record OfCluster(AttachedCluster cluster) implements CatalogEntry {}

  /** A catalog without any has {@link Accounts#INITIAL}. */
  record OfAccount(Account account) implements CatalogEntry {}

  record OfGlobal(String name, String text) implements CatalogEntry {}

  /** A built-in group has one only once it is altered. */
  record OfGroup(ResourceGroup group) implements CatalogEntry {}

  /** The tables that one statement dropped. They keep their own entries, so this one is small. */
  record OfTrash(Set<Long> tableIds, long droppedMillis, long untilMillis)
      implements CatalogEntry {}

  record OfLosses(Map<Long, String> byOrigin) implements CatalogEntry {}

  static Set<Long> trashed(Collection<CatalogEntry> entries) {
    return trashByTable(entries).keySet();
  }

  private static Map<Long, OfTrash> trashByTable(Collection<CatalogEntry> entries) {
    Map<Long, OfTrash> byTable = new HashMap<>();
    for (CatalogEntry entry : entries) {
      if (entry instanceof OfTrash trash) {
        trash.tableIds().forEach(id -> byTable.put(id, trash));
      }
    }
    return byTable;
  }

  static List<CatalogEntry> ofTrash(List<DroppedTable> trash) {
    return trash.stream()
        .collect(
            Collectors.groupingBy(
                dropped -> List.of(dropped.droppedMillis(), dropped.untilMillis()),
                Collectors.mapping(dropped -> dropped.table().id(), Collectors.toSet())))
        .entrySet()
        .stream()
        .<CatalogEntry>map(
            group ->
                new OfTrash(group.getValue(), group.getKey().getFirst(), group.getKey().getLast()))
        .toList();
  }

  /** This entry, with any outside source that it has changed. */
  default CatalogEntry mapSource(UnaryOperator<Source> change) {
    return switch (this) {
      case OfDatabase(String name, Source source, Collation collation) when source != null ->
          new OfDatabase(name, change.apply(source), collation);
      case OfTable(Table table) -> new OfTable(table.kind().mapSource(table, change));
      case OfDerivation(String database, String name, Derivation derivation) ->
          new OfDerivation(database, name, derivation.mapSource(change));
      default -> this;
    };
  }

  static Set<CatalogEntry> split(Catalog catalog) {
    Set<CatalogEntry> entries = new HashSet<>();
    if (!catalog.accounts().equals(Accounts.INITIAL)) {
      catalog.accounts().byName().values().forEach(account -> entries.add(new OfAccount(account)));
    }
    if (!catalog.layout().equals(RebalanceState.INITIAL)) {
      entries.add(new OfLayout(catalog.layout()));
    }
    if (catalog.attached() != null) {
      entries.add(new OfCluster(catalog.attached()));
    }
    for (Database database : catalog.databases().values()) {
      entries.add(new OfDatabase(database.name(), database.source(), database.collation()));
      database.tables().values().forEach(table -> entries.add(new OfTable(table)));
      database
          .derivations()
          .forEach(
              (name, derivation) ->
                  entries.add(new OfDerivation(database.name(), name, derivation)));
      database.views().values().forEach(view -> entries.add(new OfView(database.name(), view)));
    }
    catalog.trash().forEach(dropped -> entries.add(new OfTable(dropped.table())));
    entries.addAll(ofTrash(catalog.trash()));
    catalog.functions().values().forEach(function -> entries.add(new OfFunction(function)));
    if (!catalog.losses().isEmpty()) {
      entries.add(new OfLosses(catalog.losses()));
    }
    catalog.placements().values().forEach(placement -> entries.add(new OfPlacement(placement)));
    catalog.nodes().forEach((name, storageId) -> entries.add(new OfNode(name, storageId)));
    catalog.globals().forEach((name, text) -> entries.add(new OfGlobal(name, text)));
    catalog.groups().values().stream()
        .filter(group -> !ResourceGroup.BUILT_IN.containsValue(group))
        .forEach(group -> entries.add(new OfGroup(group)));
    return entries;
  }

  static Catalog join(long version, Collection<CatalogEntry> entries) {
    List<OfDatabase> heads = new ArrayList<>();
    Map<String, Map<String, Table>> tables = new HashMap<>();
    Map<String, Map<String, View>> views = new HashMap<>();
    Map<String, Map<String, Derivation>> derivations = new HashMap<>();
    Map<String, SqlFunction> functions = new HashMap<>();
    Map<Integer, Placement> placements = new HashMap<>();
    Map<String, String> nodes = new HashMap<>();
    Map<String, Account> accounts = new HashMap<>();
    Map<String, String> globals = new HashMap<>();
    Map<String, ResourceGroup> groups = new HashMap<>(ResourceGroup.BUILT_IN);
    Map<Long, OfTrash> trashed = trashByTable(entries);
    List<DroppedTable> trash = new ArrayList<>();
    Map<Long, String> losses = Map.of();
    AttachedCluster attached = null;
    RebalanceState layout = RebalanceState.INITIAL;
    for (CatalogEntry entry : entries) {
      switch (entry) {
        case OfLayout(RebalanceState stored) -> layout = stored;
        case OfCluster(AttachedCluster cluster) -> attached = cluster;
        case OfAccount(Account account) -> accounts.put(account.name(), account);
        case OfGlobal(String name, String text) -> globals.put(name, text);
        case OfGroup(ResourceGroup group) -> groups.put(group.name(), group);
        case OfLosses(Map<Long, String> byOrigin) -> losses = byOrigin;
        case OfTrash _ -> {}
        case OfFunction(SqlFunction function) -> functions.put(function.name(), function);
        case OfDerivation(String database, String name, Derivation derivation) ->
            derivations.computeIfAbsent(database, _ -> new HashMap<>()).put(name, derivation);
        case OfDatabase head -> heads.add(head);
        case OfTable(Table table)
            when trashed.get(table.id()) instanceof OfTrash(_, long dropped, long until) ->
            trash.add(new DroppedTable(table, dropped, until));
        case OfTable(Table table) ->
            tables.computeIfAbsent(table.database(), _ -> new HashMap<>()).put(table.name(), table);
        case OfView(String database, View view) ->
            views.computeIfAbsent(database, _ -> new HashMap<>()).put(view.name(), view);
        case OfPlacement(Placement placement) ->
            placements.put(placement.owners().size(), placement);
        case OfNode(String name, String storageId) -> nodes.put(name, storageId);
      }
    }
    Map<String, Database> databases = new HashMap<>();
    for (OfDatabase head : heads) {
      String name = head.name();
      databases.put(
          name,
          new Database(
              name,
              Map.copyOf(tables.getOrDefault(name, Map.of())),
              Map.copyOf(views.getOrDefault(name, Map.of())),
              head.source(),
              Map.copyOf(derivations.getOrDefault(name, Map.of())),
              head.collation()));
    }
    return new Catalog(
        version,
        Map.copyOf(databases),
        Map.copyOf(placements),
        Map.copyOf(nodes),
        layout,
        attached,
        accounts.isEmpty() ? Accounts.INITIAL : new Accounts(Map.copyOf(accounts)),
        Map.copyOf(globals),
        Map.copyOf(groups),
        trash.stream()
            .sorted(
                Comparator.comparingLong(DroppedTable::droppedMillis)
                    .thenComparingLong(dropped -> dropped.table().id()))
            .toList(),
        losses,
        Map.copyOf(functions),
        null);
  }
}
