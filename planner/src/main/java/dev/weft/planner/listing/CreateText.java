package dev.weft.planner.listing;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.DerivationText;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableText;
import dev.weft.catalog.View;
import dev.weft.catalog.mysql.MySqlCreateText;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.TableClause;
import java.util.stream.Collectors;

/** The statements that would make a table or a view again, in the dialect of whoever asks. */
final class CreateText {
  private CreateText() {}

  static String of(Table table, Dialect dialect) {
    if (dialect == Dialect.MYSQL) {
      return "CREATE TABLE "
          + SqlPrinter.name(table.name(), dialect)
          + " "
          + MySqlCreateText.definition(table);
    }
    return "CREATE TABLE "
        + name(table.database(), table.name(), dialect)
        + "\n"
        + TableText.whole(table);
  }

  static String comment(Table table) {
    return Parser.definition(table.definition())
        .clause(TableClause.Comment.class)
        .map(TableClause.Comment::text)
        .orElse("");
  }

  /** The query is shown as it was written. */
  static String of(String database, View view, Dialect dialect) {
    String columns =
        view.columns().stream()
            .map(column -> SqlPrinter.name(column.name(), dialect))
            .collect(Collectors.joining(", "));
    return "CREATE VIEW %s%s AS %s"
        .formatted(
            name(database, view.name(), dialect),
            columns.isEmpty() ? "" : " (" + columns + ")",
            view.sql());
  }

  private static String name(String database, String name, Dialect dialect) {
    return (dialect == Dialect.MYSQL ? "" : SqlPrinter.name(database, dialect) + ".")
        + SqlPrinter.name(name, dialect);
  }

  static String of(ObjectName name, Derivation derivation, Catalog catalog) {
    return new DerivationText(name, false)
        .of(derivation, DerivationText.definition(catalog.database(name.database()), name.name()));
  }
}
