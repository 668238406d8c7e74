package dev.weft.planner.listing;

import dev.weft.catalog.Table;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.TableClause;
import java.util.List;

/**
 * A table's sorting key as an index.
 *
 * @param columns the key's plain columns, up to its first expression
 * @param primary whether the table declares just these as its PRIMARY KEY. To MySQL's tools that
 *     means unique, so no other sorting key is called so
 */
record SortingKey(List<String> columns, boolean primary) {
  static final SortingKey NONE = new SortingKey(List.of(), false);

  static SortingKey of(Table table) {
    List<String> columns =
        Parser.sortingKey(String.join(", ", table.sortingKey())).stream()
            .map(key -> key.descending() ? "" : key.key().bare().simpleName().orElse(""))
            .takeWhile(
                name -> table.columns().stream().anyMatch(column -> column.name().equals(name)))
            .distinct()
            .toList();
    return new SortingKey(
        columns,
        !columns.isEmpty()
            && columns.size() == table.sortingKey().size()
            && Parser.definition(table.definition())
                .key(TableClause.Key.Kind.PRIMARY)
                .filter(key -> columns.stream().allMatch(key::mentions))
                .isPresent());
  }

  String name() {
    return primary ? "PRIMARY" : "sorting_key";
  }

  /** What SHOW COLUMNS says of a column. */
  String mark(String column) {
    int position = columns.indexOf(column);
    return primary && position >= 0 ? "PRI" : position == 0 ? "MUL" : "";
  }
}
