package dev.weft.master.attached;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.weft.block.Field;
import dev.weft.block.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Server;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.master.ddl.ObjectName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What one server has, by its system tables.
 *
 * @param databases the engine of each
 * @param guarded the tables that have row policies. An empty name stands for a whole database
 */
record Survey(
    Map<String, String> databases,
    Map<ObjectName, Found> tables,
    Set<ObjectName> guarded,
    Map<String, String> macros) {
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
      (SELECT groupBitXor(sipHash64(name, engine)) %s),
      (SELECT groupBitXor(sipHash64(database, name, uuid, create_table_query)) %s),
      (SELECT groupBitXor(sipHash64(name)) FROM system.row_policies),
      (SELECT groupBitXor(sipHash64(cluster, shard_num, shard_weight, host_name, port)) FROM system.clusters)))"""
          .formatted(DATABASES, TABLES);

  /**
   * A table, a view or a dictionary.
   *
   * @param clause its ENGINE clause, without that word
   * @param query a view's
   */
  record Found(
      String engine,
      String clause,
      String sortingKey,
      String query,
      String comment,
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
        .collect(Collectors.toMap(Survey::name, row -> Value.whole(row.getLast())));
  }

  static Survey of(Servers servers, Server server) {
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
            "SELECT database, name, engine, engine_full, sorting_key, as_select, comment "
                + TABLES)) {
      List<String> texts = row.stream().map(SqlText::printed).toList();
      if (columns.containsKey(name(row))) {
        tables.put(
            name(row),
            new Found(
                texts.get(2),
                texts.get(3),
                texts.get(4),
                texts.get(5),
                texts.get(6),
                List.copyOf(columns.get(name(row)))));
      }
    }
    return new Survey(
        pairs(servers.ask(server, "SELECT name, engine " + DATABASES)),
        tables,
        servers.ask(server, "SELECT database, table FROM system.row_policies").stream()
            .map(Survey::name)
            .collect(Collectors.toSet()),
        pairs(servers.ask(server, "SELECT macro, substitution FROM system.macros")));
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
