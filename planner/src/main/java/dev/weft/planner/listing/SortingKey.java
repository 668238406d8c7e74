package dev.weft.planner.listing;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableText;
import dev.weft.sql.lexer.Phrase;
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
        table.sortingKey().stream()
            .map(Phrase::of)
            .map(key -> key.size() == 3 && key.has(0, "(") ? key.slice(1, 2) : key)
            .takeWhile(
                key ->
                    key.size() == 1
                        && table.columns().stream().anyMatch(column -> key.mentions(column.name())))
            .map(key -> key.at(0).text())
            .distinct()
            .toList();
    return new SortingKey(
        columns,
        !columns.isEmpty()
            && columns.size() == table.sortingKey().size()
            && TableText.clauses(table).stream()
                .anyMatch(
                    clause ->
                        clause.has(0, "PRIMARY") && columns.stream().allMatch(clause::mentions)));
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
