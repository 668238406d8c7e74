package dev.weft.bench.workload;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.ckbridge.EngineSql;
import java.util.List;
import java.util.Optional;

/**
 * A table's definition and its rows.
 *
 * @param hashKey the column that spreads it over nodes, or none if every node has all of it
 * @param blocks generated anew each time they are iterated
 */
public record WorkloadTable(
    String name,
    List<Field> fields,
    List<String> primaryKey,
    Optional<String> hashKey,
    long estimatedRows,
    Iterable<Block> blocks) {

  /** Plain ClickHouse DDL, for a table whose name is already quoted. */
  public String createStatement(String table) {
    return "CREATE TABLE %s (%s) ENGINE = MergeTree ORDER BY (%s)"
        .formatted(table, EngineSql.structure(fields), String.join(", ", primaryKey));
  }

  /** The value of Weft's table setting {@code distribution}. */
  public String distribution() {
    return hashKey.map(key -> "hash(" + key + ")").orElse("broadcast");
  }
}
