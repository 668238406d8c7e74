package dev.weft.catalog.mysql;

import dev.weft.catalog.Table;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.List;
import java.util.stream.Stream;

/** The keys that MySQL's tools are told of. */
public final class ListedKeys {
  private ListedKeys() {}

  /**
   * Those that were declared. A table of ClickHouse's has its sorting key's plain columns, up to
   * the first expression.
   */
  public static List<TableKey> of(Table table) {
    TableDefinition definition = Parser.definition(table.definition());
    if (table.isOfMySql() && definition.key(TableClause.Key.Kind.PRIMARY).isEmpty()) {
      return table.mySql().keys();
    }
    List<String> columns =
        Parser.sortingKey(String.join(", ", table.sortingKey())).stream()
            .map(key -> key.descending() ? "" : key.key().bare().simpleName().orElse(""))
            .takeWhile(
                name -> table.columns().stream().anyMatch(column -> column.name().equals(name)))
            .distinct()
            .toList();
    // To those tools PRIMARY means unique, so only a key that the table calls so is.
    boolean primary =
        columns.size() == table.sortingKey().size()
            && definition
                .key(TableClause.Key.Kind.PRIMARY)
                .filter(key -> columns.stream().allMatch(key::mentions))
                .isPresent();
    TableKey sorting =
        new TableKey(
            primary ? TableKey.Kind.PRIMARY : TableKey.Kind.INDEX,
            primary ? TableKey.PRIMARY_NAME : TableKey.SORTING_NAME,
            columns.stream().map(name -> new TableKey.Part(name, 0)).toList(),
            null);
    return Stream.concat(
            Stream.of(sorting).filter(_ -> !columns.isEmpty()), table.mySql().keys().stream())
        .toList();
  }
}
