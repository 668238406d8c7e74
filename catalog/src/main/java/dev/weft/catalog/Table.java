package dev.weft.catalog;

import dev.weft.block.Field;
import dev.weft.plan.outside.Source;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table as users see it.
 *
 * @param id never used again, so it names the bucket tables
 * @param definition ClickHouse's own text of the CREATE statement after the table's name, without
 *     Weft's settings
 * @param sortingKey ClickHouse's SQL for each expression of the key
 * @param alterations how its rows came from those of earlier ids, oldest first, back as far as some
 *     node may still need
 * @param kind where its rows are kept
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
    List<Alteration> alterations,
    TableKind kind) {
  /** The table engines that embedded nodes offer. */
  public static final List<String> ENGINES =
      List.of(
          "MergeTree",
          "ReplacingMergeTree",
          "SummingMergeTree",
          "AggregatingMergeTree",
          "CoalescingMergeTree",
          "CollapsingMergeTree",
          "VersionedCollapsingMergeTree");

  /** A table with buckets. */
  public Table(
      long id,
      String database,
      String name,
      List<TableColumn> columns,
      String engine,
      String definition,
      List<String> sortingKey,
      Distribution distribution) {
    this(
        id,
        database,
        name,
        columns,
        engine,
        definition,
        sortingKey,
        distribution,
        List.of(),
        new BucketTable());
  }

  /** The id that it had when it was made or last truncated. */
  public long origin() {
    return alterations.isEmpty() ? id : alterations.getLast().originId();
  }

  /** Its id, and then the earlier ones whose buckets some node may still need, newest first. */
  public List<Long> lineage() {
    return Stream.concat(Stream.of(id), alterations.reversed().stream().map(Alteration::fromId))
        .toList();
  }

  public boolean hasBuckets() {
    return kind.hasBuckets();
  }

  /** For messages, not for SQL. */
  public String shownName() {
    return database.isEmpty() ? name : database + "." + name;
  }

  /** Refuses a table that no query can read. */
  public void requireWhole() {
    kind.requireReadable(this);
  }

  /** Where its rows lie, if that is in another system. */
  public Optional<Source> source() {
    return kind.findSource();
  }

  /** Refuses a table that can only be read. */
  public Table requireOwn() {
    kind.requireWritable(this);
    return this;
  }

  public List<Field> fields() {
    return columns.stream().map(column -> new Field(column.name(), column.type())).toList();
  }

  /** The same table with no rows. */
  public Table emptied(long newId) {
    return new Table(
        newId,
        database,
        name,
        columns,
        engine,
        definition,
        sortingKey,
        distribution,
        List.of(),
        kind);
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
        alterations,
        kind);
  }

  public Table withColumns(List<TableColumn> others, String otherDefinition) {
    return new Table(
        id,
        database,
        name,
        others,
        engine,
        otherDefinition,
        sortingKey,
        distribution,
        alterations,
        kind);
  }

  /** The same table, with other facts of where its rows lie. */
  public Table laidOut(Distribution layout, TableKind facts) {
    return new Table(
        id, database, name, columns, engine, definition, sortingKey, layout, alterations, facts);
  }
}
