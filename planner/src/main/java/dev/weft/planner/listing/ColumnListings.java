package dev.weft.planner.listing;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.TableText;
import dev.weft.sql.lexer.Phrase;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The columns of a table, a view or a query, in the shapes that ClickHouse's clients know. */
final class ColumnListings {
  private ColumnListings() {}

  static Listing describe(DescribedTable described) {
    Table table = described.table();
    List<Phrase> declarations = table == null ? List.of() : TableText.declarations(table);
    List<List<Value>> rows = new ArrayList<>();
    for (TableColumn column : described.columns()) {
      Phrase declaration = declarations.isEmpty() ? Phrase.of("") : declarations.get(rows.size());
      rows.add(
          Listing.row(
              column.name(),
              column.type().sql(),
              kind(column),
              column.defaultExpression(),
              column.comment(),
              codec(declaration),
              ttl(declaration)));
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

  private static String codec(Phrase declaration) {
    return after(declaration, "CODEC")
        .map(rest -> rest.slice(1, rest.find(")").getFirst()).sql())
        .orElse("");
  }

  private static String ttl(Phrase declaration) {
    return after(declaration, "TTL")
        .map(
            rest ->
                rest.slice(0, rest.find("SETTINGS").stream().findFirst().orElse(rest.size())).sql())
        .orElse("");
  }

  /** ClickHouse prints a keyword in capitals. */
  private static Optional<Phrase> after(Phrase declaration, String keyword) {
    return declaration.find(keyword).stream()
        .filter(
            index ->
                declaration.at(index).text().equals(keyword)
                    && (keyword.equals("TTL") || declaration.has(index + 1, "(")))
        .findFirst()
        .map(index -> declaration.from(index + 1));
  }
}
