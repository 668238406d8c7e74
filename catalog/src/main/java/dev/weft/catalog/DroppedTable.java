package dev.weft.catalog;

/**
 * A table in the trash. It has no name that a query could use, but its buckets are kept and moved
 * like any table's, so UNDROP TABLE can bring it back.
 */
public record DroppedTable(Table table, long droppedMillis, long untilMillis) {}
