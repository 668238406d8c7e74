/**
 * The front end of the dialect {@code clickhouse}. The master's ClickHouse resolves a query's names
 * and types over empty stand-ins for its tables, and its query tree is then bound to a logical
 * plan.
 */
@NullMarked
package dev.weft.planner.clickhouse;

import org.jspecify.annotations.NullMarked;
