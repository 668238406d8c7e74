package dev.weft.sql;

/** Says what a statement means. Only MySQL's has a syntax of its own. */
public enum Dialect {
  /** What ClickHouse means, under the session's settings: the same rows, types and column names. */
  CLICKHOUSE,
  /** Standard SQL with ClickHouse's syntax and functions. */
  STANDARD,
  /** Standard SQL with MySQL's syntax, functions and coercions. */
  MYSQL
}
