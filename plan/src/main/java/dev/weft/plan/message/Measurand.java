package dev.weft.plan.message;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;

/**
 * What statistics are collected of: a column, or an expression over a table's columns.
 *
 * @param sql as ClickHouse reads it
 * @param stored whether it is a column. Of an expression, only the distinct values are counted
 */
public record Measurand(String sql, Type type, boolean stored) {
  public static Measurand column(String name, Type type) {
    return new Measurand(SqlText.identifier(name), type, true);
  }
}
