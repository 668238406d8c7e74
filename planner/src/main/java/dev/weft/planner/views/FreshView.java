package dev.weft.planner.views;

import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import java.util.Set;

/**
 * A refreshable view whose rows are what its query would give now.
 *
 * @param table holds its rows
 * @param basis the ids of the tables that the query may read for that to be so
 * @param fingerprint differs whenever a table or a view that the query names does
 */
public record FreshView(
    ObjectName name,
    MaterializedView definition,
    Table table,
    long rows,
    Set<Long> basis,
    String fingerprint) {}
