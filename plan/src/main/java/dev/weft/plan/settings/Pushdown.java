package dev.weft.plan.settings;

/** How much of a query may be pushed down to ClickHouse. Each level includes the ones before it. */
public enum Pushdown {
  SCAN,
  AGGREGATE,
  JOIN
}
