package dev.weft.catalog;

import static java.util.Objects.requireNonNull;

import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One version of the catalog.
 *
 * @param placements by bucket count
 * @param nodes every node that has joined, live or not: its name, and the id of its data folder.
 *     Each of them holds a copy of every broadcast table. An attached node has the name of its
 *     server in place of the id
 * @param attached null if the nodes hold the tables themselves
 */
public record Catalog(
    long version,
    Map<String, Database> databases,
    Map<Integer, Placement> placements,
    Map<String, String> nodes,
    @Nullable AttachedCluster attached) {
  public static final String DEFAULT_DATABASE = "default";

  public Catalog(
      long version, Map<String, Database> databases, Map<Integer, Placement> placements) {
    this(version, databases, placements, Map.of());
  }

  public Catalog(
      long version,
      Map<String, Database> databases,
      Map<Integer, Placement> placements,
      Map<String, String> nodes) {
    this(version, databases, placements, nodes, null);
  }

  /** Whether a name is that of one of ClickHouse's own databases. */
  public static boolean isSystem(String database) {
    return database.equalsIgnoreCase("system") || database.equalsIgnoreCase("information_schema");
  }

  public List<Table> tables() {
    return databases.values().stream()
        .flatMap(database -> database.tables().values().stream())
        .toList();
  }

  /** The buckets of a table that a node holds. */
  public List<Integer> bucketsOn(String node, Table table) {
    return switch (table.distribution()) {
      case Distribution.Hash(_, int buckets) -> ownedBy(node, buckets);
      case Distribution.Random(int buckets) -> ownedBy(node, buckets);
      case Distribution.Sharded _, Distribution.Local _ -> List.of();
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

  private List<Integer> ownedBy(String node, int buckets) {
    List<String> owners = placement(buckets).owners();
    return IntStream.range(0, buckets)
        .filter(bucket -> owners.get(bucket).equals(node))
        .boxed()
        .toList();
  }

  public Database database(String name) {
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

  public Table table(String databaseName, String name) {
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
