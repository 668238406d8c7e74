package dev.weft.catalog;

/**
 * A table in the trash. Queries cannot name it, but its buckets are kept and moved like any
 * table's, so UNDROP TABLE can restore it.
 */
public record DroppedTable(Table table, long droppedMillis, long untilMillis) {}
