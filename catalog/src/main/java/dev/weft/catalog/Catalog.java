package dev.weft.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableMap;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.access.Accounts;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.plan.trust.Login;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of the catalog.
 *
 * @param placements the owners of buckets, by bucket count
 * @param nodes every node that has joined, live or not: its name, and the id of its data folder.
 *     Each of them holds a copy of every broadcast table. An attached node has the name of its
 *     server in place of the id
 * @param attached null if the nodes hold the tables themselves
 * @param accounts unused on an attached cluster, which has ClickHouse's users
 * @param globals the settings that SET GLOBAL has changed
 * @param trash the dropped tables that can still be brought back, oldest first
 * @param losses for each table that has lost rows, by its origin id, the node that had them
 * @param reader the user whose grants this catalog was filtered by; null if it is unfiltered
 */
public record Catalog(
    long version,
    Map<String, Database> databases,
    Map<Integer, Placement> placements,
    Map<String, String> nodes,
    RebalanceState layout,
    @Nullable AttachedCluster attached,
    Accounts accounts,
    Map<String, String> globals,
    Map<String, ResourceGroup> groups,
    List<DroppedTable> trash,
    Map<Long, String> losses,
    Map<String, SqlFunction> functions,
    @Nullable Rights reader) {
  public static final String DEFAULT_DATABASE = "default";

  /** By identity, since a record can have no field for it. */
  private static final LoadingCache<Catalog, ImmutableMap<Long, Table>> BY_ID =
      CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(Catalog::index));

  public Catalog(
      long version, Map<String, Database> databases, Map<Integer, Placement> placements) {
    this(version, databases, placements, Map.of());
  }

  public Catalog(
      long version,
      Map<String, Database> databases,
      Map<Integer, Placement> placements,
      Map<String, String> nodes) {
    this(
        version,
        databases,
        placements,
        nodes,
        RebalanceState.INITIAL,
        null,
        Accounts.INITIAL,
        Map.of(),
        ResourceGroup.BUILT_IN,
        List.of(),
        Map.of(),
        Map.of(),
        null);
  }

  public Catalog withDatabases(Map<String, Database> others) {
    return new Catalog(
        version,
        others,
        placements,
        nodes,
        layout,
        attached,
        accounts,
        globals,
        groups,
        trash,
        losses,
        functions,
        reader);
  }

  /**
   * Returns this catalog with only the tables and views that the user may read. For embedded
   * clusters.
   */
  public Catalog readableBy(Login login) {
    return readableBy(accounts.rights(login));
  }

  public Catalog readableBy(Rights rights) {
    if (rights.readsAll()) {
      return this;
    }
    Map<String, Database> known = new HashMap<>();
    for (Database database : databases.values()) {
      if (rights.knows(database.name())) {
        known.put(
            database.name(),
            database.only(name -> rights.has(Privilege.SELECT, new Scope(database.name(), name))));
      }
    }
    return new Catalog(
        version,
        known,
        placements,
        nodes,
        layout,
        attached,
        accounts,
        globals,
        groups,
        trash,
        losses,
        functions,
        rights);
  }

  public ClusterKind kind() {
    return attached == null ? new EmbeddedCluster() : attached;
  }

  public StorageKind storage() {
    return layout.storage();
  }

  /** Whether a user may see, and stop, what other users run. */
  public boolean seesAllClients(String user) {
    return kind().keepsAccounts()
        && accounts
            .user(user)
            .map(accounts::rights)
            .filter(rights -> rights.has(Privilege.PROCESS, Scope.ALL))
            .isPresent();
  }

  /** Whether a name is that of one of ClickHouse's own databases. */
  public static boolean isSystem(String database) {
    return database.equalsIgnoreCase("system") || database.equalsIgnoreCase("information_schema");
  }

  /** The names of the databases, without those of temporary tables. */
  public Stream<String> listedDatabases() {
    return databases.keySet().stream().filter(name -> !TemporaryDatabases.is(name));
  }

  public List<Table> tables() {
    return databases.values().stream()
        .flatMap(database -> database.tables().values().stream())
        .toList();
  }

  public Optional<Table> table(long id) {
    return storedTable(id)
        .filter(
            table ->
                Optional.ofNullable(databases.get(table.database()))
                    .map(home -> home.tables().get(table.name()))
                    .filter(named -> named.id() == id)
                    .isPresent());
  }

  /**
   * All tables, including those in the trash and the successors of those that are being
   * redistributed.
   */
  public List<Table> storedTables() {
    return BY_ID.getUnchecked(this).values().asList();
  }

  private ImmutableMap<Long, Table> index() {
    ImmutableMap.Builder<Long, Table> byId = ImmutableMap.builder();
    for (Table table : tables()) {
      byId.put(table.id(), table);
      table.successor().ifPresent(next -> byId.put(next.id(), next));
    }
    trash.forEach(dropped -> byId.put(dropped.table().id(), dropped.table()));
    return byId.buildKeepingLast();
  }

  public Optional<Table> storedTable(long id) {
    return Optional.ofNullable(BY_ID.getUnchecked(this).get(id));
  }

  /**
   * Returns a clause for a message, naming the tables that lose rows. Tables in the trash are left
   * out.
   */
  public String describeLoss(List<Table> lost) {
    List<String> names =
        lost.stream().filter(Set.copyOf(tables())::contains).map(Table::shownName).toList();
    return names.isEmpty()
        ? "no table loses rows"
        : "these tables lose rows: " + String.join(", ", names);
  }

  /** The nodes that may be given buckets, in order. */
  public List<String> activeNodes() {
    return nodes.keySet().stream()
        .filter(node -> !layout.draining().contains(node))
        .sorted()
        .toList();
  }

  public boolean ownsBuckets(String node) {
    return placements.values().stream().anyMatch(placement -> placement.owners().contains(node));
  }

  /** The buckets of a table that a node holds. */
  public List<Integer> bucketsOn(String node, Table table) {
    return switch (table.distribution()) {
      case Distribution.Hash(_, int buckets, _) -> ownedBy(node, buckets);
      case Distribution.Random(int buckets) -> ownedBy(node, buckets);
      case Distribution.Unbucketed _ -> List.of();
      case Distribution.Broadcast _ ->
          nodes.containsKey(node) ? List.of(BucketTables.COPY) : List.of();
    };
  }

  /** The names of the nodes that hold some of a table's rows, in order. */
  public List<String> holders(Table table) {
    return nodes.keySet().stream()
        .filter(node -> !bucketsOn(node, table).isEmpty())
        .sorted()
        .toList();
  }

  /** The names of the nodes that hold one bucket of a table. */
  public Collection<String> holders(Table table, int bucket) {
    return switch (table.distribution()) {
      case Distribution.Hash(_, int buckets, _) -> List.of(placement(buckets).owners().get(bucket));
      case Distribution.Random(int buckets) -> List.of(placement(buckets).owners().get(bucket));
      default -> holders(table);
    };
  }

  private List<Integer> ownedBy(String node, int buckets) {
    // There is no placement once the last table with this bucket count has been dropped.
    Placement placement = placements.get(buckets);
    return IntStream.range(0, buckets)
        .filter(bucket -> placement != null && placement.owners().get(bucket).equals(node))
        .boxed()
        .toList();
  }

  public Database database(String name) {
    if (reader != null && !isSystem(name) && Names.find(name, databases).isEmpty()) {
      reader.requireKnown(name);
    }
    return Names.find(name, databases)
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "Unknown database "
                        + SqlText.string(name)
                        + (isSystem(name)
                            ? "; ClickHouse's system tables are there under use_mpp_engine = 0"
                            : Names.suggestion(name, databases.keySet()))));
  }

  /**
   * Throws an access error if a name is absent from a filtered catalog and a missing grant could be
   * the reason.
   */
  public void requireReadable(String databaseName, String name) {
    if (reader != null && !isSystem(databaseName)) {
      Optional<Database> database = Names.find(databaseName, databases);
      if (database.stream()
          .allMatch(found -> Names.matches(name, found.names(), Function.identity()).isEmpty())) {
        reader.require(
            new Scope(database.map(Database::name).orElse(databaseName), name), Privilege.SELECT);
      }
    }
  }

  public Table table(String databaseName, String name) {
    requireReadable(databaseName, name);
    Database database = database(databaseName);
    return Names.find(name, database.tables())
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.UNKNOWN_TABLE,
                    "Table "
                        + database.name()
                        + "."
                        + name
                        + " doesn't exist"
                        + Names.suggestion(name, database.tables().keySet())));
  }

  public Placement placement(int buckets) {
    return requireNonNull(placements.get(buckets));
  }
}
