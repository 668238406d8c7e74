package dev.weft.plan.settings;

/** How much of a query ClickHouse may take. Each level includes the ones before it. */
public enum Pushdown {
  SCAN,
  AGGREGATE,
  JOIN
}
