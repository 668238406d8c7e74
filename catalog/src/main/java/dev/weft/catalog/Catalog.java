package dev.weft.catalog;

import static java.util.Objects.requireNonNull;

import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One version of the catalog.
 *
 * @param placements by bucket count
 * @param nodes every node that has joined, live or not: its name, and the id of its data folder.
 *     Each of them holds a copy of every broadcast table
 */
public record Catalog(
    long version,
    Map<String, Database> databases,
    Map<Integer, Placement> placements,
    Map<String, String> nodes) {
  public static final String DEFAULT_DATABASE = "default";

  public Catalog(
      long version, Map<String, Database> databases, Map<Integer, Placement> placements) {
    this(version, databases, placements, Map.of());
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
                        + Names.suggestion(name, databases.keySet())));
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
