package dev.weft.initiator.engine;

import dev.weft.block.type.Type;
import dev.weft.catalog.Catalog;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;

/**
 * ClickHouse 26.7 can take the length of a FixedString that comes from a subquery for the constant
 * 0, and every mirrored table is a subquery to it.
 */
final class FixedLengths {
  private FixedLengths() {}

  /**
   * Keeps each {@code length(column)} of such a column from being a constant, under its own name.
   */
  static void protect(PrintedQuery query, Catalog catalog, TextEdits edits) {
    query
        .tree()
        .find(Expression.Call.class)
        .filter(
            call ->
                (call.is("length") || call.is("octet_length"))
                    && call.arguments().size() == 1
                    && call.arguments().getFirst() instanceof Expression.Name name
                    && isFixed(name.last(), query.tree(), catalog))
        .forEach(
            call ->
                query.replaceKeepingName(call, "materialize(" + call.span().text() + ")", edits));
  }

  private static boolean isFixed(String name, Node query, Catalog catalog) {
    return catalog.tables().stream()
        .filter(
            table ->
                table.columns().stream()
                    .anyMatch(
                        column ->
                            column.name().equals(name)
                                && column.type().bare() instanceof Type.FixedString))
        .anyMatch(table -> query.mentions(table.name()));
  }
}
