package dev.weft.master.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Server;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.attached.Capabilities;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.Topology;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableElement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads one server's system tables, naming only the columns that it has. */
record InventoryQueries(Servers servers, Server server, Capabilities has) {
  /** Databases that stand for another system are left out, since listing one asks that system. */
  private static final String DATABASES =
      "FROM system.databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated', 'Shared', 'Memory', 'Overlay') AND lower(name) NOT IN ('system', 'information_schema')";

  static final String OF_USERS = "database IN (SELECT name " + DATABASES + ")";
  private static final String TABLES =
      "FROM system.tables WHERE " + OF_USERS + " AND NOT startsWith(name, '.')";

  /** More names than this are not listed in a statement, which then reads all tables. */
  private static final int MOST_NAMED = 500;

  InventoryQueries(Servers servers, Server server) {
    this(servers, server, servers.capabilities(server));
  }

  /**
   * A summary of the schema, for which the server reads no definition.
   *
   * @param digest of all but the tables' definitions, and of the times at which those were written
   * @param lastWritten the latest of those times, in the server's seconds
   */
  record Summary(String digest, long lastWritten, long now) {}

  Summary summary() {
    List<String> digests =
        List.of(
            digest("macro, substitution", "FROM system.macros"),
            digest("name, engine, " + has.columnOr("databases", "engine_full", "''"), DATABASES),
            digest("cluster, shard_num, shard_weight, host_name, port", "FROM system.clusters"),
            // Such a database keeps no times.
            digest(
                "database, name, create_table_query",
                "FROM system.tables WHERE database IN (SELECT name "
                    + DATABASES
                    + " AND engine = 'Memory')"));

    List<Value> row =
        ask("SELECT toString((count(), groupBitXor(%s), %s)), toUInt32(max(metadata_modification_time)), toUInt32(now()) %s"
                .formatted(stamp(), String.join(", ", digests), TABLES))
            .getFirst();
    return new Summary(
        row.getFirst() + has.zone(), Value.whole(row.get(1)), Value.whole(row.get(2)));
  }

  private static String digest(String columns, String from) {
    return "(SELECT groupBitXor(sipHash64(" + columns + ")) " + from + ")";
  }

  private String stamp() {
    return "sipHash64(database, name, toUInt32(metadata_modification_time), toString("
        + has.columnOr("tables", "uuid", "''")
        + "))";
  }

  /**
   * @param hash differs once a table was replaced or altered, unless that was within the second of
   *     {@code written}
   */
  record Stamp(Value hash, long written) {}

  Map<ObjectName, Stamp> stamps() {
    return ask(
            "SELECT database, name, "
                + stamp()
                + ", toUInt32(metadata_modification_time) "
                + TABLES)
        .stream()
        .collect(
            Collectors.toMap(
                InventoryQueries::name,
                row -> new Stamp(row.get(2), Value.whole(row.get(3))),
                (first, _) -> first));
  }

  /** The definitions of at least these tables, as far as they still exist. */
  Map<ObjectName, ServerInventory.Found> tables(Set<ObjectName> names) {
    if (names.isEmpty()) {
      return Map.of();
    }
    ListMultimap<ObjectName, TableColumn> columns = ArrayListMultimap.create();
    for (List<Value> row :
        ask(
            "SELECT database, table, name, type, default_kind, default_expression, comment FROM system.columns WHERE "
                + OF_USERS
                + among("table", names)
                + (has.hasColumn("columns", "position") ? " ORDER BY position" : ""))) {
      columns.put(name(row), TableColumn.described(row.subList(2, row.size())));
    }
    // A materialized view counts rows only if it has a table of its own.
    String query =
        """
      SELECT database, name, engine, engine_full, sorting_key, %s, %s, if(position(create_table_query, 'PROJECTION ') > 0, create_table_query, ''),
        engine NOT IN ('View', 'Dictionary', 'Distributed', 'Merge', 'Null') AND (engine != 'MaterializedView' OR %s IS NOT NULL) %s"""
            .formatted(
                has.columnOr("tables", "as_select", "'' AS no_query"),
                has.columnOr("tables", "comment", "'' AS no_comment"),
                has.columnOr("tables", "total_rows", "0"),
                TABLES + among("name", names));
    Map<ObjectName, ServerInventory.Found> tables = new HashMap<>();
    for (List<Value> row : ask(query)) {
      List<String> texts = row.stream().limit(8).map(SqlText::printed).toList();
      if (columns.containsKey(name(row))) {
        tables.put(
            name(row),
            new ServerInventory.Found(
                texts.get(2),
                texts.get(3),
                texts.get(4),
                texts.get(5),
                projections(texts.get(7)),
                texts.get(6),
                Value.whole(row.getLast()) != 0,
                List.copyOf(columns.get(name(row)))));
      }
    }
    return tables;
  }

  private static String among(String column, Set<ObjectName> names) {
    return names.size() > MOST_NAMED
        ? ""
        : names.stream()
            .map(name -> SqlText.string(name.name()))
            .distinct()
            .collect(Collectors.joining(", ", " AND " + column + " IN (", ")"));
  }

  private static List<String> projections(String creation) {
    return Parser.statement(creation, Dialect.CLICKHOUSE) instanceof Statement.Definition definition
        ? definition
            .ddl()
            .find(TableElement.Projection.class)
            .map(projection -> projection.span().text())
            .toList()
        : List.of();
  }

  /** All the rest, around some tables. */
  ServerInventory inventory(Map<ObjectName, ServerInventory.Found> tables) {
    Map<String, String> macros = pairs(ask("SELECT macro, substitution FROM system.macros"));
    return new ServerInventory(
        Map.copyOf(
            Maps.transformValues(
                pairs(
                    ask(
                        "SELECT name, "
                            + has.columnOr("databases", "engine_full", "engine")
                            + " "
                            + DATABASES)),
                engine -> keeperPath(engine, macros))),
        tables,
        replicas(tables),
        guarded(),
        macros,
        has.zone(),
        ask(Topology.CIRCULAR).stream()
            .map(row -> row.getFirst().toString())
            .collect(Collectors.toSet()),
        has.release());
  }

  /** See {@link ServerInventory#guarded}. */
  Set<ObjectName> guarded() {
    return has.hasRowPolicies()
        ? ask("SELECT database, table FROM system.row_policies").stream()
            .map(InventoryQueries::name)
            .collect(Collectors.toSet())
        : Set.of();
  }

  private static String keeperPath(String databaseEngine, Map<String, String> macros) {
    if (!databaseEngine.matches("(?s)(Replicated|Shared)\\b.*")) {
      return "";
    }
    return "/"
        + ServerInventory.expand(
            Parser.engine(databaseEngine).arguments().stream()
                .findFirst()
                .flatMap(Expression::string)
                .orElse(""),
            macros);
  }

  /** Changes when a table gains or loses its place in Keeper. */
  String replicasDigest() {
    return ask("SELECT "
            + digest("database, table, zookeeper_path, is_readonly", "FROM system.replicas"))
        .getFirst()
        .getFirst()
        .toString();
  }

  /** Listing a table's replicas asks Keeper, so that is left out where the path names the shard. */
  private Map<ObjectName, Replication.Replica> replicas(
      Map<ObjectName, ServerInventory.Found> tables) {
    Map<ObjectName, List<Value>> rows = new HashMap<>();
    ask("SELECT database, table, %s, zookeeper_path, replica_name FROM system.replicas"
            .formatted(has.columnOr("replicas", "zookeeper_name", "''")))
        .forEach(row -> rows.put(name(row), row));
    rows.keySet().retainAll(tables.keySet());
    Map<ObjectName, Set<String>> known =
        knownReplicas(
            Maps.filterKeys(
                rows, name -> !requireNonNull(tables.get(name)).clause().contains("{shard}")));
    Map<ObjectName, Replication.Replica> replicas = new HashMap<>();
    rows.forEach(
        (name, row) ->
            replicas.put(
                name,
                new Replication.Replica(
                    row.get(2).toString() + row.get(3),
                    row.get(4).toString(),
                    known.getOrDefault(name, Set.of()))));
    // A table that is still starting is not listed.
    tables.forEach(
        (name, table) -> {
          if (table.engine().matches("(Replicated|Shared).*MergeTree")) {
            replicas.putIfAbsent(
                name, new Replication.Replica("shard " + server.shard(), server.name(), Set.of()));
          }
        });
    return replicas;
  }

  private Map<ObjectName, Set<String>> knownReplicas(Map<ObjectName, List<Value>> rows) {
    Map<ObjectName, Set<String>> known = new HashMap<>();
    if (!has.hasColumn("replicas", "replica_is_active")) {
      rows.forEach((name, row) -> known.put(name, inKeeper(row.get(3) + "/replicas")));
    } else if (!rows.isEmpty()) {
      ask("SELECT database, table, mapKeys(replica_is_active) FROM system.replicas WHERE 1"
              + among("table", rows.keySet()))
          .forEach(
              row ->
                  known.put(
                      name(row),
                      ((Value.Items) row.getLast())
                          .items().stream().map(Value::toString).collect(Collectors.toSet())));
    }
    return known;
  }

  /** None if Keeper is out of the server's reach. */
  private Set<String> inKeeper(String path) {
    try {
      return ask("SELECT name FROM system.zookeeper WHERE path = " + SqlText.string(path)).stream()
          .map(row -> row.getFirst().toString())
          .collect(Collectors.toSet());
    } catch (WeftException failure) {
      if (failure.code() == ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      return Set.of();
    }
  }

  /** The rows of those of some tables that keep count. */
  Map<ObjectName, Long> sizes(Set<ObjectName> names) {
    String query =
        has.hasColumn("tables", "total_rows")
            ? "SELECT database, name, total_rows "
                + TABLES
                + among("name", names)
                + " AND total_rows IS NOT NULL"
            : "SELECT database, table, sum(rows) FROM system.parts WHERE active"
                + among("table", names)
                + " GROUP BY database, table";
    return names.isEmpty()
        ? Map.of()
        : ask(query).stream()
            .collect(Collectors.toMap(InventoryQueries::name, row -> Value.whole(row.getLast())));
  }

  private List<List<Value>> ask(String sql) {
    return servers.ask(server, sql);
  }

  private static ObjectName name(List<Value> row) {
    return new ObjectName(row.get(0).toString(), row.get(1).toString());
  }

  private static Map<String, String> pairs(List<List<Value>> rows) {
    return rows.stream()
        .collect(
            Collectors.toMap(row -> row.getFirst().toString(), row -> row.getLast().toString()));
  }
}
