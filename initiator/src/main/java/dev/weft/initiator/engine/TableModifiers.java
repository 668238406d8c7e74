package dev.weft.initiator.engine;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableExpression;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * A view would silently ignore FINAL and SAMPLE, so a table that has one is replaced by a subquery
 * that passes it on, or else the query is refused.
 */
final class TableModifiers {
  private TableModifiers() {}

  /**
   * @param select gives the query for a table and its modifiers
   */
  static void passOn(
      PrintedQuery query,
      String current,
      Catalog catalog,
      TextEdits edits,
      BiFunction<Table, String, String> select) {
    query
        .tree()
        .find(TableExpression.Item.class)
        .filter(item -> item.merged() || item.sample() != null)
        .forEach(
            item -> {
              Table table =
                  item.source() instanceof Expression.Name name
                          && !query.isCommonTable(name)
                          && catalog.databases().containsKey(name.databaseOr(current))
                      ? catalog.database(name.databaseOr(current)).tables().get(name.last())
                      : null;
              if (table == null) {
                throw new WeftException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "On embedded nodes "
                        + (item.merged() ? "FINAL" : "SAMPLE")
                        + " must follow the name of a table, not a view, a subquery or a function");
              }
              String modifiers =
                  (item.merged() ? "FINAL " : "")
                      + (item.sample() == null ? "" : item.sample().span().text());
              if (modifiers.matches(".*SAMPLE (?!1\\b)[1-9]\\d*(?! /|\\d).*")) {
                throw new WeftException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "On embedded nodes SAMPLE takes a share, such as 1/10, and not a number of rows");
              }
              String columns =
                  item.columns().isEmpty()
                      ? ""
                      : item.columns().stream()
                          .map(SqlPrinter::sql)
                          .collect(Collectors.joining(", ", "(", ")"));
              edits.replace(
                  item.span(),
                  "("
                      + select.apply(table, modifiers)
                      + ") AS "
                      + SqlText.identifier(Objects.requireNonNullElse(item.alias(), table.name()))
                      + columns);
            });
  }
}
