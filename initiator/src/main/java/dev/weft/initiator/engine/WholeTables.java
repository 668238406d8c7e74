package dev.weft.initiator.engine;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.NodeAddress;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the query by which one node's ClickHouse reads a table from all nodes. ClickHouse passes
 * each the columns and conditions that it needs.
 */
public final class WholeTables {
  /**
   * The database of a node's bucket port: {@code weft_node.t12_7} is that node's share of the table
   * with id 12, in placement epoch 7. The epoch is there because queries share the views, and a
   * view of another epoch than a query's pins would leave buckets out.
   */
  public static final String DATABASE = "weft_node";

  /**
   * ClickHouse hands settings on to the nodes, and has no use for this one in a query, so it
   * carries the id of the query's pins.
   */
  public static final String PIN_SETTING = "insert_deduplication_token";

  private final ClusterView cluster;
  private final Messenger messenger;
  private final BucketPorts ports;

  WholeTables(Engine engine, ClusterView cluster, Messenger messenger) {
    this.cluster = cluster;
    this.messenger = messenger;
    ports = new BucketPorts(engine, cluster, messenger);
  }

  /** The names of what a query that has come to a bucket port reads there. */
  public static Stream<Expression.Name> servedIn(Node query) {
    return Query.tablesIn(query).filter(name -> name.databaseOr("").equals(DATABASE));
  }

  /** The modifiers, such as FINAL, reach every bucket. */
  String select(Catalog catalog, Table table, List<TableColumn> columns, String modifiers) {
    String names =
        columns.stream()
            .map(column -> SqlText.identifier(column.name()))
            .collect(Collectors.joining(", "));
    List<String> holders =
        table.distribution() instanceof Distribution.Broadcast
            ? List.of(messenger.address().name())
            : catalog.holders(table);
    return holders.stream()
        .map(
            holder ->
                "SELECT %s FROM %s %s"
                    .formatted(names, share(holder, table, catalog.layout().epoch()), modifiers))
        .collect(Collectors.joining(" UNION ALL "));
  }

  private String share(String holder, Table table, long epoch) {
    NodeAddress node =
        cluster.liveNodes().stream()
            .filter(live -> live.name().equals(holder))
            .findFirst()
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.ALL_REPLICAS_LOST,
                        "The query needs rows of %s that are on %s, which is not running"
                            .formatted(table.shownName(), holder)));
    return ports.table(node, "t" + table.id() + "_" + epoch);
  }

  /**
   * A subquery that reads one of this node's {@link ServedFiles}. Without it ClickHouse would send
   * the port a whole query, joins included.
   */
  public String served(String name) {
    return "(SELECT * FROM " + ports.table(messenger.address(), name) + ")";
  }
}
