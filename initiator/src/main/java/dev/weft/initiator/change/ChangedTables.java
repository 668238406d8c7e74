package dev.weft.initiator.change;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TableExpression;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Cuts MySQL's DELETE or UPDATE of several tables into one statement for each, all of the same
 * join.
 */
record ChangedTables(Ddl.Mutation statement, String database, Catalog catalog) {
  /** Empty if the statement changes only the table that its tree names. */
  List<String> split() {
    if (statement.span().dialect() != Dialect.MYSQL || !statement.hasJoin()) {
      return List.of();
    }
    String first = print(statement.sources().getFirst());
    String where = statement.where() == null ? "" : " WHERE " + print(statement.where());
    if (statement.assignments().isEmpty()) {
      return statement.alsoFrom().isEmpty()
          ? List.of()
          : Stream.concat(Stream.of(statement.alias()), statement.alsoFrom().stream())
              .map(alias -> "DELETE " + quoted(alias) + " FROM " + first + where)
              .toList();
    }
    Map<String, List<Ddl.ColumnValue>> byTable =
        statement.assignments().stream()
            .collect(
                Collectors.groupingBy(
                    this::owner,
                    () -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER),
                    Collectors.toList()));
    if (byTable.size() == 1 && byTable.containsKey(statement.alias())) {
      return List.of();
    }
    String others =
        statement.sources().size() == 1 ? "" : " FROM " + print(statement.sources().getLast());
    return byTable.entrySet().stream()
        .map(
            table ->
                table.getValue().stream()
                    .map(
                        each ->
                            quoted(table.getKey())
                                + "."
                                + quoted(each.column())
                                + " = "
                                + print(each.value()))
                    .collect(Collectors.joining(", ", "UPDATE " + first + " SET ", others + where)))
        .toList();
  }

  /**
   * The alias of the table whose column is set. Where that is not clear, planning the first table
   * says why.
   */
  private String owner(Ddl.ColumnValue assignment) {
    if (assignment.alias() != null) {
      return assignment.alias();
    }
    List<TableExpression.Item> owners =
        statement
            .sources()
            .getFirst()
            .items()
            .filter(item -> has(item, assignment.column()))
            .toList();
    return owners.size() == 1 ? owners.getFirst().qualifier() : statement.alias();
  }

  private boolean has(TableExpression.Item item, String column) {
    return item.source() instanceof Expression.Name name
        && ObjectName.of(name, database)
            .find(catalog)
            .map(found -> catalog.database(found.database()).tables().get(found.name()))
            .filter(table -> !Names.matches(column, table.columns(), TableColumn::name).isEmpty())
            .isPresent();
  }

  private static String print(Node node) {
    return new SqlPrinter(Dialect.MYSQL).print(node.span());
  }

  private static String quoted(String name) {
    return SqlPrinter.name(name, Dialect.MYSQL);
  }
}
