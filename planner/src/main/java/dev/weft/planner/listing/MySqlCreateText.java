package dev.weft.planner.listing;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.TableText;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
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
    List<Phrase> declarations = TableText.declarations(table);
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
    declarations.stream()
        .skip(table.columns().size())
        .forEach(other -> lines.add(other.sql(Dialect.MYSQL)));
    return "CREATE TABLE %s (\n  %s\n) %s"
        .formatted(
            name(table.name()),
            String.join(",\n  ", lines),
            TableText.clauses(table).stream()
                .filter(clause -> !(key.primary() && clause.has(0, "PRIMARY")))
                .map(clause -> TableText.printed(table, clause, Dialect.MYSQL))
                .collect(Collectors.joining(" ")));
  }

  private static String column(TableColumn column, Phrase declaration) {
    Optional<ColumnDefault> initial =
        ColumnDefault.of(column).filter(found -> found.kind() != ColumnDefault.Kind.EXPRESSION);
    boolean exact =
        MySqlType.isExact(column.type())
            && (initial.isPresent() || column.kind() == TableColumn.Kind.ORDINARY)
            && declaration.size() == Phrase.of(column.declaration()).size();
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
        + (exact ? "" : " ENGINE_ATTRIBUTE " + MySqlType.quoted(declaration.from(1).sql()));
  }

  private static String name(String name) {
    return Phrase.quoted(name, Dialect.MYSQL);
  }
}
