package dev.weft.planner.listing;

import dev.weft.catalog.Table;
import dev.weft.catalog.TableText;
import dev.weft.catalog.View;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import java.util.stream.Collectors;

/** The statements that would make a table or a view again, in the dialect of whoever asks. */
final class CreateText {
  private CreateText() {}

  static String of(Table table, Dialect dialect) {
    if (dialect == Dialect.MYSQL) {
      return MySqlCreateText.of(table);
    }
    return "CREATE TABLE "
        + name(table.database(), table.name(), dialect)
        + "\n"
        + TableText.whole(table);
  }

  static String comment(Table table) {
    Phrase last = TableText.clauses(table).getLast();
    return last.has(0, "COMMENT") ? last.at(1).text() : "";
  }

  /** The query is shown as it was written. */
  static String of(String database, View view, Dialect dialect) {
    String columns =
        view.columns().stream()
            .map(column -> Phrase.quoted(column.name(), dialect))
            .collect(Collectors.joining(", "));
    return "CREATE VIEW %s (%s) AS %s"
        .formatted(name(database, view.name(), dialect), columns, view.sql());
  }

  private static String name(String database, String name, Dialect dialect) {
    return (dialect == Dialect.MYSQL ? "" : Phrase.quoted(database, dialect) + ".")
        + Phrase.quoted(name, dialect);
  }
}
