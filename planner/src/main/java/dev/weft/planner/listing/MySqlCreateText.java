package dev.weft.planner.listing;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.TableText;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * CREATE TABLE in MySQL's layout and types, which tools read by the line. Where those do not say
 * all, a column's ENGINE_ATTRIBUTE holds ClickHouse's declaration, so that the text runs again.
 */
final class MySqlCreateText {
  private MySqlCreateText() {}

  static String of(Table table) {
    TableDefinition definition = Parser.definition(table.definition());
    List<TableElement.Column> declarations = definition.columns();
    List<String> lines = new ArrayList<>();
    table.columns().forEach(column -> lines.add(column(column, declarations.get(lines.size()))));
    SortingKey key = SortingKey.of(table);
    if (!key.columns().isEmpty()) {
      lines.add(
          (key.primary() ? "PRIMARY KEY" : "KEY " + name(key.name()))
              + key.columns().stream()
                  .map(MySqlCreateText::name)
                  .collect(Collectors.joining(",", " (", ")")));
    }
    definition.elements().stream()
        .skip(declarations.size())
        .map(new DdlPrinter(Dialect.MYSQL)::print)
        .forEach(lines::add);
    return "CREATE TABLE %s (\n  %s\n) %s"
        .formatted(
            name(table.name()),
            String.join(",\n  ", lines),
            definition.clauses().stream()
                .filter(
                    clause ->
                        !(key.primary()
                            && clause instanceof TableClause.Key written
                            && written.kind() == TableClause.Key.Kind.PRIMARY))
                .map(clause -> TableText.printed(table, clause, Dialect.MYSQL))
                .collect(Collectors.joining(" ")));
  }

  private static String column(TableColumn column, TableElement.Column declaration) {
    Optional<ColumnDefault> initial =
        ColumnDefault.of(column).filter(found -> found.kind() != ColumnDefault.Kind.EXPRESSION);
    boolean exact =
        MySqlType.isExact(column.type())
            && (initial.isPresent() || column.kind() == TableColumn.Kind.ORDINARY)
            && declaration.attributes().stream()
                .allMatch(
                    attribute ->
                        attribute.kind().computes()
                            || attribute.kind() == TableElement.Attribute.Kind.COMMENT);
    return name(column.name())
        + " "
        + MySqlType.of(column.type()).declared()
        + (column.type().allowsNull() ? "" : " NOT NULL")
        + initial
            .map(
                found ->
                    " DEFAULT "
                        + (found.kind() == ColumnDefault.Kind.CONSTANT
                            ? MySqlType.quoted(found.text())
                            : found.text()))
            .orElse("")
        + (column.comment().isEmpty() ? "" : " COMMENT " + MySqlType.quoted(column.comment()))
        + (exact
            ? ""
            : " ENGINE_ATTRIBUTE "
                + MySqlType.quoted(DdlPrinter.FOR_CLICKHOUSE.declaration(declaration)));
  }

  private static String name(String name) {
    return SqlPrinter.name(name, Dialect.MYSQL);
  }
}
