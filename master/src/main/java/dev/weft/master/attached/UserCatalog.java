package dev.weft.master.attached;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.UserSettings;
import dev.weft.master.PlanningSnapshot;
import dev.weft.master.statistics.MeasuredStatistics;
import dev.weft.master.statistics.Measurements;
import dev.weft.plan.message.Measurand;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.Colocation;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The catalog and the statistics as one user may know them. ClickHouse says what that user can see,
 * and measures tables as that user, so no plan, estimate or error tells more.
 */
final class UserCatalog {
  /** A revoked grant hides a name this much later at most. It stops scans at once. */
  private static final Duration FRESH = Duration.ofSeconds(5);

  /**
   * Listing 30,000 columns took a server 38 ms of processor time, so a large listing is kept
   * longer.
   */
  private static final Duration FRESH_FOR_COLUMN = Duration.ofNanos(200_000);

  private static final AtomicLong STAMPS = new AtomicLong();

  private record Visible(Set<String> databases, SetMultimap<ObjectName, String> columns) {}

  private final Servers servers;
  private final Login login;
  private final MeasuredStatistics statistics;
  private final Map<Colocation, Catalog> views = new EnumMap<>(Colocation.class);
  private final BroadcastCopyChecker copies;

  /** The broadcast tables whose copies differed when they were last compared. */
  private final Set<Long> diverged = new HashSet<>();

  private volatile Visible visible = new Visible(Set.of(), HashMultimap.create());

  /** The keys of the profile's {@code additional_table_filters}. */
  private volatile Set<String> filtered = Set.of();

  private long catalogVersion = -1;
  private long askedNanos;
  private boolean doubted;
  private long stamp;

  UserCatalog(Servers servers, Login login, Engine engine, Executor threads) {
    this.servers = servers;
    this.login = login;
    copies = new BroadcastCopyChecker(servers, login);
    statistics = new MeasuredStatistics(_ -> this::measure, engine, threads);
  }

  MeasuredStatistics statistics() {
    return statistics;
  }

  synchronized PlanningSnapshot of(Catalog catalog, SessionState session) {
    Colocation colocation = session.settings().get(Settings.COLOCATION);
    Set<String> filteredNow = servers.onAny(server -> servers.profile(server, login)).filtered();
    Visible now = visible;
    if (doubted
        || catalog.version() != catalogVersion
        || System.nanoTime() - askedNanos
            > Math.max(FRESH.toNanos(), FRESH_FOR_COLUMN.toNanos() * now.columns().size())) {
      now = ask(catalog);
      doubted = false;
      askedNanos = System.nanoTime();
    }
    if (catalog.version() != catalogVersion
        || !now.equals(visible)
        || !filteredNow.equals(filtered)) {
      views.clear();
      stamp = STAMPS.incrementAndGet();
    }
    visible = now;
    filtered = filteredNow;
    catalogVersion = catalog.version();
    return new PlanningSnapshot(
        views.computeIfAbsent(colocation, _ -> restricted(catalog, colocation)),
        statistics,
        List.of(stamp, statistics.version()),
        (sql, settings) ->
            servers.onAny(server -> analyze(server, session.database(), sql, settings)));
  }

  /**
   * Whether a plan is right about which of its broadcast tables have equal copies. If not, the next
   * look is. One whose copies differ is read on one server, as ClickHouse would read it.
   */
  boolean copiesHold(PhysicalPlan plan, Catalog catalog) {
    Set<String> read =
        ColocationChecker.scanned(plan)
            .filter(table -> !table.sharded())
            .map(SqlTemplate.ServerTable::shownName)
            .collect(Collectors.toSet());
    boolean hold = true;
    for (Table table : read.isEmpty() ? List.<Table>of() : catalog.tables()) {
      if (table.distribution() instanceof Distribution.Broadcast
          && read.contains(table.shownName())) {
        hold &=
            note(
                table.id(),
                copies.agree(
                    narrowed(
                        table,
                        visible.columns().get(new ObjectName(table.database(), table.name())))));
      }
    }
    return hold;
  }

  /** Tells whether the copies agree, and were known to. */
  private synchronized boolean note(long tableId, boolean agree) {
    boolean changed = agree ? diverged.remove(tableId) : diverged.add(tableId);
    if (changed) {
      views.clear();
      stamp = STAMPS.incrementAndGet();
    }
    return agree && !changed;
  }

  /** Has the next look ask again, since a grant may be new. */
  synchronized void doubt() {
    doubted = true;
  }

  /** The analysis is of use only if it has all its settings. */
  private List<List<Value>> analyze(
      Server server, String database, String sql, Map<String, String> settings) {
    UserSettings user = servers.profile(server, login).settings();
    Set<String> unattainable = user.unattainable(settings);
    if (!unattainable.isEmpty()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Only %s can analyze this query, and there the user cannot have the settings %s"
              .formatted(server.name(), String.join(", ", unattainable)));
    }
    return servers
        .engine(server)
        .rows(new EngineCall("analysis", login, database, user.sendable(settings), List.of()), sql);
  }

  private Visible ask(Catalog catalog) {
    Visible seen = servers.onAny(this::ask);
    if (catalog.tables().stream().anyMatch(table -> AttachedStorage.of(table).partial())) {
      // That server may be one of those that lack it.
      servers.cluster().servers().stream()
          .filter(servers::answers)
          .forEach(server -> seen.columns().putAll(ask(server).columns()));
    }
    return seen;
  }

  /**
   * Every user may read these two tables, and finds there only what their grants show. One row
   * passes any cap on a result's rows.
   */
  private Visible ask(Server server) {
    List<Value> row =
        servers
            .engine(server)
            .rows(
                servers.call(server, login, Map.of()),
                "SELECT groupArray((database, table, name)), (SELECT groupArray(name) FROM system.databases) FROM system.columns WHERE "
                    + InventoryQueries.OF_USERS)
            .getFirst();
    SetMultimap<ObjectName, String> columns = HashMultimap.create();
    for (Value column : ((Value.Items) row.getFirst()).items()) {
      List<Value> names = ((Value.Items) column).items();
      columns.put(
          new ObjectName(names.get(0).toString(), names.get(1).toString()),
          names.get(2).toString());
    }
    return new Visible(
        ((Value.Items) row.getLast())
            .items().stream().map(Value::toString).collect(Collectors.toSet()),
        columns);
  }

  private Catalog restricted(Catalog catalog, Colocation colocation) {
    Map<String, Database> databases = new HashMap<>();
    int filteredViews = 0;
    for (Database database : catalog.databases().values()) {
      if (visible.databases().contains(database.name())) {
        Map<String, Table> tables = new HashMap<>();
        database
            .tables()
            .forEach(
                (name, table) -> {
                  Set<String> columns =
                      visible.columns().get(new ObjectName(database.name(), name));
                  if (!columns.isEmpty()) {
                    tables.put(name, narrowed(asRead(table, colocation), columns));
                  }
                });
        Map<String, View> planned = new HashMap<>();
        for (View view : database.views().values()) {
          if (!shows(database, view)) {
            continue;
          }
          if (view.adopted() && isFiltered(database.name(), view.name())) {
            tables.put(
                view.name(), asTable(database.name(), view, Long.MAX_VALUE - ++filteredViews));
          } else {
            planned.put(view.name(), view);
          }
        }
        databases.put(database.name(), new Database(database.name(), tables, planned));
      }
    }
    return catalog.withDatabases(databases);
  }

  /**
   * ClickHouse applies a profile's filter only to a query that names the table, so such a one is.
   */
  private Table asRead(Table table, Colocation colocation) {
    return isFiltered(table) || diverged.contains(table.id())
        ? table.laidOut(
            new Distribution.Local(),
            AttachedStorage.of(table).asNamed(table.database(), table.name()))
        : ColocationChecker.under(colocation, table);
  }

  private boolean isFiltered(Table table) {
    AttachedStorage adoption = AttachedStorage.of(table);
    return isFiltered(table.database(), table.name())
        || isFiltered(adoption.database(), adoption.table());
  }

  /** Whether a filter may name the table. One without a database holds only in the current one. */
  private boolean isFiltered(String database, String table) {
    return filtered.contains(table) || filtered.contains(database + "." + table);
  }

  private static Table asTable(String database, View view, long id) {
    List<TableColumn> columns =
        view.columns().stream()
            .map(
                field ->
                    new TableColumn(field.name(), field.type(), TableColumn.Kind.ORDINARY, "", ""))
            .toList();
    return new Table(
        id,
        database,
        view.name(),
        columns,
        "View",
        Adopter.definition(columns, "View"),
        List.of(),
        new Distribution.Local(),
        List.of(),
        new AttachedStorage(
            database, view.name(), null, "", Map.of(), "", false, false, false, false));
  }

  /**
   * ClickHouse has no grant on a view of Weft's own, so one shows to those who see all the tables
   * beside it.
   */
  private boolean shows(Database database, View view) {
    return view.adopted()
        ? seesAll(database.name(), view.name(), view.columns().size())
        : database.tables().values().stream()
            .allMatch(table -> seesAll(database.name(), table.name(), table.columns().size()));
  }

  private boolean seesAll(String database, String name, int columns) {
    return visible.columns().get(new ObjectName(database, name)).size() >= columns;
  }

  private static Table narrowed(Table table, Set<String> shown) {
    List<TableColumn> columns =
        table.columns().stream().filter(column -> shown.contains(column.name())).toList();
    return columns.size() == table.columns().size()
        ? table
        : table.withColumns(columns, Adopter.definition(columns, table.engine()));
  }

  /**
   * Counting a table that is not stored, such as a view, could take as long as the query; so that
   * is not measured. Nor is one with a filter, which may hold only in the session's database.
   */
  private Measurements measure(Table table, List<Measurand> columns) {
    if (isFiltered(table)
        || !table.engine().matches(".*MergeTree|.*Log|Memory|Dictionary|Distributed")) {
      return new Measurements(List.of(), 1);
    }
    boolean whole =
        table.distribution() instanceof Distribution.Broadcast
            || table.distribution() instanceof Distribution.Local;
    Servers.Visit<StorageReply.Measured> sample =
        server -> new ServerSampler(servers, server, login).measure(table, columns);
    return new Measurements(
        whole
            ? List.of(servers.onAny(sample))
            : Servers.atOnce(
                IntStream.range(0, servers.cluster().shards()).boxed().toList(),
                shard -> servers.onShard(shard, sample)),
        1);
  }
}
