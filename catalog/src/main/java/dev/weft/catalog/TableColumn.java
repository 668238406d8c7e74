package dev.weft.catalog;

import dev.weft.block.type.Type;

/**
 * A column of a table, as ClickHouse describes it.
 *
 * @param defaultExpression ClickHouse's SQL for the value, or empty
 */
public record TableColumn(
    String name, Type type, Kind kind, String defaultExpression, String comment) {
  public enum Kind {
    ORDINARY,
    DEFAULT,
    MATERIALIZED,
    ALIAS,
    EPHEMERAL
  }
}
