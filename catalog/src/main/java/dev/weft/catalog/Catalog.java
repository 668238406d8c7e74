package dev.weft.catalog;

import static java.util.Objects.requireNonNull;

import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import java.util.Map;

/**
 * One version of the catalog.
 *
 * @param placements by bucket count
 */
public record Catalog(
    long version, Map<String, Database> databases, Map<Integer, Placement> placements) {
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
