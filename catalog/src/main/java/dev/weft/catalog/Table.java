package dev.weft.catalog;

import java.util.List;

/**
 * A table as users see it.
 *
 * @param id never used again, so it names the bucket tables
 * @param definition ClickHouse's own text of the CREATE statement after the table's name, without
 *     Weft's settings
 * @param sortingKey ClickHouse's SQL for each expression of the key
 */
public record Table(
    long id,
    String database,
    String name,
    List<TableColumn> columns,
    String engine,
    String definition,
    List<String> sortingKey,
    Distribution distribution) {}
