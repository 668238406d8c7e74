package dev.weft.planner.listing;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The columns of a table, a view or a query, in the shapes that ClickHouse's clients know. */
final class ColumnListings {
  private ColumnListings() {}

  static Listing describe(DescribedTable described) {
    Table table = described.table();
    List<TableElement.Column> declarations =
        table == null ? List.of() : Parser.definition(table.definition()).columns();
    List<List<Value>> rows = new ArrayList<>();
    for (TableColumn column : described.columns()) {
      Optional<TableElement.Column> declaration =
          declarations.isEmpty() ? Optional.empty() : Optional.of(declarations.get(rows.size()));
      rows.add(
          Listing.row(
              column.name(),
              column.type().sql(),
              kind(column),
              column.defaultExpression(),
              column.comment(),
              operands(declaration, TableElement.Attribute.Kind.CODEC),
              operands(declaration, TableElement.Attribute.Kind.TTL)));
    }
    return new Listing(
        "name type default_type default_expression comment codec_expression ttl_expression", rows);
  }

  static Listing show(DescribedTable described, boolean full) {
    Table table = described.table();
    List<String> key = table == null ? List.of() : table.sortingKey();
    List<List<Value>> rows = new ArrayList<>();
    for (TableColumn column : described.columns()) {
      rows.add(
          Listing.row(
              column.name(),
              column.type().sql(),
              column.type().allowsNull() ? "YES" : "NO",
              key.contains(column.name()) || key.contains(SqlText.identifier(column.name()))
                  ? "PRI SOR"
                  : "",
              column.defaultExpression().isEmpty() ? null : column.defaultExpression(),
              column.kind() == TableColumn.Kind.DEFAULT ? "" : kind(column),
              null,
              column.comment(),
              ""));
    }
    Listing all =
        new Listing(
            "field= type= null= key= default= extra= collation= comment= privileges=", rows);
    return full ? all : all.select("field type null key default extra");
  }

  private static String kind(TableColumn column) {
    return column.kind() == TableColumn.Kind.ORDINARY ? "" : column.kind().name();
  }

  private static String operands(
      Optional<TableElement.Column> declaration, TableElement.Attribute.Kind kind) {
    return declaration.flatMap(column -> column.attribute(kind)).stream()
        .flatMap(attribute -> attribute.operands().stream())
        .map(SqlPrinter::sql)
        .collect(Collectors.joining(", "));
  }
}
