package dev.weft.master.attached;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Server;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.attached.ServerZones;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableElement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What one server has, by its system tables.
 *
 * @param databases the Keeper path of each; empty unless it is Replicated
 * @param replicas those of its tables that are replicated
 * @param guarded the tables that have row policies. An empty name stands for a whole database
 */
record ServerInventory(
    Map<String, String> databases,
    Map<ObjectName, Found> tables,
    Map<ObjectName, Replication.Replica> replicas,
    Set<ObjectName> guarded,
    Map<String, String> macros,
    String zone) {
  /** Databases that stand for another system are left out, since listing one asks that system. */
  private static final String DATABASES =
      "FROM system.databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated', 'Shared', 'Memory', 'Overlay') AND lower(name) NOT IN ('system', 'information_schema')";

  static final String OF_USERS = "database IN (SELECT name " + DATABASES + ")";
  private static final String TABLES =
      "FROM system.tables WHERE " + OF_USERS + " AND NOT startsWith(name, '.')";

  /** Equal for as long as a survey would be, and the cluster's definition stays. */
  private static final String DIGEST =
      """
    SELECT toString((
      serverTimezone(),
      (SELECT groupBitXor(sipHash64(database, table, zookeeper_path, is_readonly)) FROM system.replicas),
      (SELECT groupBitXor(sipHash64(macro, substitution)) FROM system.macros),
      (SELECT groupBitXor(sipHash64(name, engine, engine_full)) %s),
      (SELECT groupBitXor(sipHash64(database, name, uuid, create_table_query)) %s),
      (SELECT groupBitXor(sipHash64(name)) FROM system.row_policies),
      (SELECT groupBitXor(sipHash64(cluster, shard_num, shard_weight, host_name, port)) FROM system.clusters)))"""
          .formatted(DATABASES, TABLES);

  /** A materialized view counts rows only if it has a table of its own. */
  private static final String HOLDS_ROWS =
      "engine NOT IN ('View', 'Dictionary', 'Distributed', 'Merge', 'Null') AND (engine != 'MaterializedView' OR total_rows IS NOT NULL)";

  /**
   * A table, a view or a dictionary.
   *
   * @param clause its ENGINE clause, without that word
   * @param query a view's
   * @param projections the declaration of each
   */
  record Found(
      String engine,
      String clause,
      String sortingKey,
      String query,
      List<String> projections,
      String comment,
      boolean holdsRows,
      List<TableColumn> columns) {
    List<Field> fields() {
      return columns.stream().map(column -> new Field(column.name(), column.type())).toList();
    }
  }

  static String digest(Servers servers, Server server) {
    return servers.ask(server, DIGEST).getFirst().getFirst().toString();
  }

  /** The rows of each table that keeps count. */
  static Map<ObjectName, Long> sizes(Servers servers, Server server) {
    return servers
        .ask(server, "SELECT database, name, total_rows " + TABLES + " AND total_rows IS NOT NULL")
        .stream()
        .collect(Collectors.toMap(ServerInventory::name, row -> Value.whole(row.getLast())));
  }

  static ServerInventory of(Servers servers, Server server) {
    ListMultimap<ObjectName, TableColumn> columns = ArrayListMultimap.create();
    for (List<Value> row :
        servers.ask(
            server,
            "SELECT database, table, name, type, default_kind, default_expression, comment FROM system.columns WHERE "
                + OF_USERS
                + " ORDER BY position")) {
      columns.put(name(row), TableColumn.described(row.subList(2, row.size())));
    }
    Map<ObjectName, Found> tables = new HashMap<>();
    for (List<Value> row :
        servers.ask(
            server,
            "SELECT database, name, engine, engine_full, sorting_key, as_select, comment, if(position(create_table_query, 'PROJECTION ') > 0, create_table_query, ''), "
                + HOLDS_ROWS
                + " "
                + TABLES)) {
      List<String> texts = row.stream().limit(8).map(SqlText::printed).toList();
      if (columns.containsKey(name(row))) {
        tables.put(
            name(row),
            new Found(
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
    Map<String, String> macros =
        pairs(servers.ask(server, "SELECT macro, substitution FROM system.macros"));
    return new ServerInventory(
        Map.copyOf(
            Maps.transformValues(
                pairs(servers.ask(server, "SELECT name, engine_full " + DATABASES)),
                engine -> keeperPath(engine, macros))),
        tables,
        replicas(servers, server, tables),
        servers.ask(server, "SELECT database, table FROM system.row_policies").stream()
            .map(ServerInventory::name)
            .collect(Collectors.toSet()),
        macros,
        ServerZones.of(servers.engine(server), servers.account()));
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

  private static String keeperPath(String databaseEngine, Map<String, String> macros) {
    if (!databaseEngine.matches("(?s)(Replicated|Shared)\\b.*")) {
      return "";
    }
    return "/"
        + expand(
            Parser.engine(databaseEngine).arguments().stream()
                .findFirst()
                .flatMap(Expression::string)
                .orElse(""),
            macros);
  }

  /** Listing a table's replicas asks Keeper, so that is left out where the path names the shard. */
  private static Map<ObjectName, Replication.Replica> replicas(
      Servers servers, Server server, Map<ObjectName, Found> tables) {
    String query =
        "SELECT database, table, zookeeper_name || zookeeper_path, replica_name, %s FROM system.replicas WHERE (database, table) IN (SELECT database, name %s AND %s position(engine_full, '{shard}'))";
    Map<ObjectName, Replication.Replica> replicas = new HashMap<>();
    for (List<Value> row :
        servers.ask(
            server,
            query.formatted("emptyArrayString()", TABLES, "0 <")
                + " UNION ALL "
                + query.formatted("mapKeys(replica_is_active)", TABLES, "0 ="))) {
      replicas.put(
          name(row),
          new Replication.Replica(
              row.get(2).toString(),
              row.get(3).toString(),
              ((Value.Items) row.get(4))
                  .items().stream().map(Value::toString).collect(Collectors.toSet())));
    }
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

  /** A text with macros filled in. Those that are unknown stay. */
  static String expand(String text, Map<String, String> macros) {
    return Pattern.compile("\\{(\\w+)}")
        .matcher(text)
        .replaceAll(
            macro -> Matcher.quoteReplacement(macros.getOrDefault(macro.group(1), macro.group())));
  }

  static ObjectName name(List<Value> row) {
    return new ObjectName(row.get(0).toString(), row.get(1).toString());
  }

  private static Map<String, String> pairs(List<List<Value>> rows) {
    return rows.stream()
        .collect(
            Collectors.toMap(row -> row.getFirst().toString(), row -> row.getLast().toString()));
  }
}
