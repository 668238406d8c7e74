package dev.weft.sql;

/**
 * Settles what standard SQL leaves open: double quotes, where NULLs sort, and functions with two
 * meanings.
 */
public enum Dialect {
  MYSQL,
  CLICKHOUSE
}
