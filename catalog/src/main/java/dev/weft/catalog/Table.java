package dev.weft.catalog;

import java.util.List;

/**
 * A table as users see it.
 *
 * @param id never used again, so it names the bucket tables
 * @param definition ClickHouse's own text of the CREATE statement after the table's name, without
 *     Weft's settings
 * @param sortingKey ClickHouse's SQL for each expression of the key
 * @param alterations how its rows came from those of earlier ids, oldest first, back as far as some
 *     node may still need
 */
public record Table(
    long id,
    String database,
    String name,
    List<TableColumn> columns,
    String engine,
    String definition,
    List<String> sortingKey,
    Distribution distribution,
    List<Alteration> alterations) {
  public Table(
      long id,
      String database,
      String name,
      List<TableColumn> columns,
      String engine,
      String definition,
      List<String> sortingKey,
      Distribution distribution) {
    this(id, database, name, columns, engine, definition, sortingKey, distribution, List.of());
  }

  /** For messages, not for SQL. */
  public String shownName() {
    return database + "." + name;
  }

  /** The same table with no rows. */
  public Table emptied(long newId) {
    return new Table(newId, database, name, columns, engine, definition, sortingKey, distribution);
  }

  public Table renamed(String newDatabase, String newName) {
    return new Table(
        id,
        newDatabase,
        newName,
        columns,
        engine,
        definition,
        sortingKey,
        distribution,
        alterations);
  }
}
