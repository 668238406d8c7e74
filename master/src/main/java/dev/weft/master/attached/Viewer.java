package dev.weft.master.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.weft.block.SqlText;
import dev.weft.catalog.Adoption;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.TableSampler;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.ShardStream;
import dev.weft.master.Perspective;
import dev.weft.master.ddl.ObjectName;
import dev.weft.master.statistics.MeasuredStatistics;
import dev.weft.master.statistics.Measurements;
import dev.weft.plan.message.Login;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.settings.Colocation;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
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
final class Viewer {
  /** A revoked grant hides a name this much later at most. It stops scans at once. */
  private static final Duration FRESH = Duration.ofSeconds(5);

  private static final AtomicLong STAMPS = new AtomicLong();

  private record Visible(Set<String> databases, SetMultimap<ObjectName, String> columns) {}

  private final Servers servers;
  private final Login login;
  private final MeasuredStatistics statistics;
  private final Map<Colocation, Catalog> views = new EnumMap<>(Colocation.class);
  private Visible visible = new Visible(Set.of(), HashMultimap.create());
  private long catalogVersion = -1;
  private long askedNanos;
  private long stamp;

  Viewer(Servers servers, Login login, Engine engine, Executor threads) {
    this.servers = servers;
    this.login = login;
    statistics = new MeasuredStatistics(this::measure, engine, threads);
  }

  MeasuredStatistics statistics() {
    return statistics;
  }

  synchronized Perspective of(Catalog catalog, Colocation colocation) {
    if (catalog.version() != catalogVersion || System.nanoTime() - askedNanos > FRESH.toNanos()) {
      Visible now = servers.onAny(this::ask);
      if (catalog.tables().stream()
          .anyMatch(
              table -> requireNonNull(table.adoption()).problem().startsWith(Adoption.MISSING))) {
        // That server may be one of those that lack it.
        servers.cluster().servers().stream()
            .filter(servers::answers)
            .forEach(server -> now.columns().putAll(ask(server).columns()));
      }
      if (catalog.version() != catalogVersion || !now.equals(visible)) {
        views.clear();
        stamp = STAMPS.incrementAndGet();
      }
      visible = now;
      catalogVersion = catalog.version();
      askedNanos = System.nanoTime();
    }
    return new Perspective(
        views.computeIfAbsent(colocation, _ -> restricted(catalog, colocation)),
        statistics,
        List.of(stamp, statistics.version()));
  }

  /** Has the next look ask again, since a grant may be new. */
  synchronized void doubt() {
    askedNanos = System.nanoTime() - 2 * FRESH.toNanos();
  }

  /** Every user may read these two tables, and finds there only what their grants show. */
  private Visible ask(Server server) {
    EngineCall call = new EngineCall("visibility", login, ShardStream.WHOLE_RESULTS, List.of());
    Engine engine = servers.engine(server);
    SetMultimap<ObjectName, String> columns = HashMultimap.create();
    engine
        .rows(call, "SELECT database, table, name FROM system.columns WHERE " + Survey.OF_USERS)
        .forEach(row -> columns.put(Survey.name(row), row.getLast().toString()));
    return new Visible(
        engine.rows(call, "SELECT name FROM system.databases").stream()
            .map(row -> row.getFirst().toString())
            .collect(Collectors.toSet()),
        columns);
  }

  private Catalog restricted(Catalog catalog, Colocation colocation) {
    Map<String, Database> databases = new HashMap<>();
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
                    tables.put(name, narrowed(Colocations.under(colocation, table), columns));
                  }
                });
        databases.put(
            database.name(),
            new Database(
                database.name(),
                tables,
                Maps.filterValues(database.views(), view -> shows(database, view))));
      }
    }
    return catalog.withDatabases(databases);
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
   * is not measured.
   */
  private Measurements measure(Table table, List<TableColumn> columns) {
    Adoption adoption = requireNonNull(table.adoption());
    if (!table.engine().matches(".*MergeTree|.*Log|Memory|Dictionary|Distributed")) {
      return new Measurements(List.of(), 1);
    }
    boolean whole =
        table.distribution() instanceof Distribution.Broadcast
            || table.distribution() instanceof Distribution.Local;
    Servers.Visit<StorageReply.Measured> sample =
        server ->
            new TableSampler(
                    servers.engine(server),
                    login,
                    SqlText.qualified(adoption.database(), adoption.table()))
                .measure(columns);
    return new Measurements(
        whole
            ? List.of(servers.onAny(sample))
            : Servers.atOnce(
                IntStream.range(0, servers.cluster().shards()).boxed().toList(),
                shard -> servers.onShard(shard, sample)),
        1);
  }
}
