package dev.weft.planner.listing;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.TableKey;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rows that information_schema has of one table's keys and checks.
 *
 * @param keys as {@link ListedKeys} gives them
 */
record ListedConstraints(
    String database,
    String table,
    List<TableColumn> columns,
    List<TableKey> keys,
    MySqlTable declared) {
  private static final String CATALOG = DescribedTable.CATALOG;

  /** What SHOW COLUMNS says of a column. */
  static String mark(String column, List<TableKey> keys) {
    if (keys.stream()
        .anyMatch(key -> key.kind() == TableKey.Kind.PRIMARY && key.columns().contains(column))) {
      return "PRI";
    }
    return keys.stream().anyMatch(key -> key.unique() && key.columns().equals(List.of(column)))
        ? "UNI"
        : keys.stream().anyMatch(key -> key.columns().getFirst().equals(column)) ? "MUL" : "";
  }

  List<List<Value>> statistics() {
    return ofParts(
        keys.stream().filter(key -> key.kind() != TableKey.Kind.FOREIGN),
        (key, index) -> {
          TableKey.Part part = key.parts().get(index);
          boolean nullable =
              columns.stream()
                  .anyMatch(
                      column -> column.name().equals(part.column()) && column.type().allowsNull());
          return Listing.row(
              CATALOG,
              database,
              table,
              key.unique() ? 0 : 1,
              database,
              key.name(),
              index + 1,
              part.column(),
              "A",
              null,
              part.prefix() == 0 ? null : part.prefix(),
              null,
              nullable ? "YES" : "",
              key.kind() == TableKey.Kind.FULLTEXT ? "FULLTEXT" : "BTREE",
              "",
              "",
              "YES",
              null);
        });
  }

  List<List<Value>> keyColumns() {
    return ofParts(
        constraining(),
        (key, index) -> {
          TableKey.Reference to = key.reference();
          return Listing.row(
              CATALOG,
              database,
              key.name(),
              CATALOG,
              database,
              table,
              key.columns().get(index),
              index + 1,
              to == null ? null : index + 1,
              to == null ? null : databaseOf(to),
              to == null ? null : to.table(),
              to == null ? null : to.columns().get(index));
        });
  }

  /** ClickHouse's primary key is not enforced either. */
  List<List<Value>> constraints() {
    return Stream.concat(
            constraining()
                .map(
                    key ->
                        Listing.row(
                            CATALOG,
                            database,
                            key.name(),
                            database,
                            table,
                            key.kind() == TableKey.Kind.UNIQUE ? "UNIQUE" : key.kind() + " KEY",
                            declared.uniqueKeys().contains(key) ? "YES" : "NO")),
            declared.checks().stream()
                .map(
                    check ->
                        Listing.row(
                            CATALOG, database, check.name(), database, table, "CHECK", "YES")))
        .toList();
  }

  List<List<Value>> references() {
    return keys.stream()
        .filter(key -> key.reference() != null)
        .map(
            key -> {
              TableKey.Reference to = requireNonNull(key.reference());
              return Listing.row(
                  CATALOG,
                  database,
                  key.name(),
                  CATALOG,
                  databaseOf(to),
                  TableKey.PRIMARY_NAME,
                  "NONE",
                  to.onUpdate().sql(),
                  to.onDelete().sql(),
                  table,
                  to.table());
            })
        .toList();
  }

  List<List<Value>> checks() {
    return declared.checks().stream()
        .map(check -> Listing.row(CATALOG, database, check.name(), check.condition()))
        .toList();
  }

  private Stream<TableKey> constraining() {
    return keys.stream().filter(key -> key.unique() || key.kind() == TableKey.Kind.FOREIGN);
  }

  private String databaseOf(TableKey.Reference reference) {
    return reference.database().isEmpty() ? database : reference.database();
  }

  private static List<List<Value>> ofParts(
      Stream<TableKey> keys, BiFunction<TableKey, Integer, List<Value>> row) {
    return keys.flatMap(
            key -> IntStream.range(0, key.parts().size()).mapToObj(index -> row.apply(key, index)))
        .toList();
  }
}
