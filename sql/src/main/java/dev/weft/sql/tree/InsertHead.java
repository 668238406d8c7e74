package dev.weft.sql.tree;

import java.util.List;

/**
 * An INSERT, up to its rows.
 *
 * @param columns empty for all
 * @param clauses the settings before the rows, and those that end a SELECT
 * @param dataStart the offset in the text where the rows, or the SELECT, begin
 */
public record InsertHead(
    Expression.Name table, List<String> columns, Clauses clauses, Source source, int dataStart) {
  public sealed interface Source {
    record Values() implements Source {}

    record Format(String name) implements Source {}

    record Select(Statement.Select select) implements Source {}
  }

  /** Whether rows follow the head, and not a query. */
  public boolean hasData() {
    return !(source instanceof Source.Select);
  }
}
