package dev.weft.catalog;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.outside.Source;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as users see it.
 *
 * @param id never used again, so it names the bucket tables
 * @param definition ClickHouse's own text of the CREATE statement after the table's name, without
 *     Weft's settings
 * @param sortingKey ClickHouse's SQL for each expression of the key
 * @param alterations how its rows came from those of earlier ids, oldest first, back as far as some
 *     node may still need
 * @param adoption null unless the cluster is attached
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
    @Nullable AttachedStorage adoption) {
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
        id, database, name, columns, engine, definition, sortingKey, distribution, List.of(), null);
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

  /** Whether embedded nodes hold its rows. */
  public boolean hasBuckets() {
    return adoption == null && source().isEmpty();
  }

  /** For messages, not for SQL. */
  public String shownName() {
    return database.isEmpty() ? name : database + "." + name;
  }

  /** Refuses an adopted table that the servers do not agree on. */
  public void requireWhole() {
    if (adoption != null && !adoption.problem().isEmpty()) {
      throw new WeftException(
          ErrorCode.INCOMPATIBLE_COLUMNS, "The table " + shownName() + " " + adoption.problem());
    }
  }

  /** Where its rows lie, if that is in another system. */
  public Optional<Source> source() {
    return distribution instanceof Distribution.Outside(Source source)
        ? Optional.of(source)
        : Optional.empty();
  }

  /** Refuses a table that can only be read. */
  public Table requireOwn() {
    source()
        .ifPresent(
            source -> {
              throw new WeftException(
                  ErrorCode.READONLY,
                  shownName() + " lies in " + source.kind().engine() + ", and Weft only reads it");
            });
    return this;
  }

  public List<Field> fields() {
    return columns.stream().map(column -> new Field(column.name(), column.type())).toList();
  }

  /** An outside table, with another form of its source. */
  public Table withSource(Source source) {
    return new Table(
        id,
        database,
        name,
        columns,
        engine,
        definition,
        sortingKey,
        new Distribution.Outside(source));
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
        alterations,
        adoption);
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
        adoption);
  }

  /** An adopted table, with other facts of where its rows lie. */
  public Table laidOut(Distribution layout, AttachedStorage facts) {
    return new Table(
        id, database, name, columns, engine, definition, sortingKey, layout, alterations, facts);
  }
}
