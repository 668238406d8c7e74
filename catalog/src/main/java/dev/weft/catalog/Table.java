package dev.weft.catalog;

import dev.weft.block.Field;
import dev.weft.plan.outside.Source;
import dev.weft.sql.mysql.MySqlTable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
    TableKind kind,
    MySqlTable mySql) {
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

  /** A table that has nothing of MySQL's. */
  public Table(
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
    this(
        id,
        database,
        name,
        columns,
        engine,
        definition,
        sortingKey,
        distribution,
        alterations,
        kind,
        MySqlTable.NONE);
  }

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

  /** The id that it had when it was made, or last truncated or redistributed. */
  public long origin() {
    return alterations.isEmpty() ? id : alterations.getLast().originId();
  }

  /**
   * The id that it had when it was made or last truncated. Its locks and deduplication tokens go by
   * that.
   */
  public long root() {
    return state().root() == 0 ? origin() : state().root();
  }

  /** See {@link BucketTable}. */
  public List<String> amendments() {
    return state().amendments();
  }

  /** Whether it gains buckets as the cluster grows. */
  public boolean grows() {
    return state().grows();
  }

  public Optional<Redistribution> redistribution() {
    return Optional.ofNullable(state().redistribution());
  }

  /** The table as its redistribution will leave it. */
  public Optional<Table> successor() {
    return redistribution()
        .map(
            next ->
                new Table(
                    next.successorId(),
                    database,
                    name,
                    columns,
                    engine,
                    definition,
                    sortingKey,
                    next.distribution(),
                    List.of(),
                    new BucketTable(root(), List.of(), next.grows(), null),
                    mySql));
  }

  /** This table, and its successor once that has some of its rows: all that a write must reach. */
  public List<Table> layouts() {
    return Stream.concat(Stream.of(this), successor().filter(_ -> copiedBuckets() > 0).stream())
        .toList();
  }

  /** The buckets below this number are also in the {@link #successor}. */
  public int copiedBuckets() {
    return redistribution().map(Redistribution::copied).orElse(0);
  }

  public Table withRedistribution(@Nullable Redistribution next) {
    return laidOut(distribution, new BucketTable(state().root(), amendments(), grows(), next));
  }

  public Table withGrowth(boolean growing) {
    return laidOut(
        distribution,
        new BucketTable(state().root(), amendments(), growing, state().redistribution()));
  }

  /**
   * The table after an ALTER that its buckets take in place. It ends any redistribution.
   *
   * @param commands empty if the buckets need not change
   */
  public Table amended(List<TableColumn> others, String otherDefinition, String commands) {
    List<String> all =
        commands.isEmpty()
            ? amendments()
            : Stream.concat(amendments().stream(), Stream.of(commands)).toList();
    return withColumns(others, otherDefinition)
        .laidOut(distribution, new BucketTable(state().root(), all, grows(), null));
  }

  /** This table, which a rewrite has made of another, with what outlasts the rewrite. */
  public Table succeeding(Table old) {
    return laidOut(distribution, new BucketTable(old.state().root(), List.of(), old.grows(), null));
  }

  private BucketTable state() {
    return kind instanceof BucketTable own ? own : new BucketTable();
  }

  /** Its id, and then the earlier ones whose buckets some node may still need, newest first. */
  public List<Long> lineage() {
    return Stream.concat(Stream.of(id), alterations.reversed().stream().map(Alteration::fromId))
        .toList();
  }

  public boolean hasBuckets() {
    return kind.hasBuckets();
  }

  /** False only if no merge makes one row of several, so that the rows may lie in any bucket. */
  public boolean mayMergeRows() {
    return !engine.equals("MergeTree") || definition.contains("GROUP BY");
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

  /** The same table with no rows, and so at once in the layout that it was on its way to. */
  public Table emptied(long newId) {
    Table next = successor().orElse(this);
    return new Table(
        newId,
        database,
        name,
        columns,
        engine,
        definition,
        sortingKey,
        next.distribution,
        List.of(),
        hasBuckets() ? new BucketTable(0, List.of(), next.grows(), null) : kind,
        mySql.countingFrom(0));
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
        kind,
        mySql);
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
        kind,
        mySql);
  }

  public Table withMySql(MySqlTable other) {
    return new Table(
        id,
        database,
        name,
        columns,
        engine,
        definition,
        sortingKey,
        distribution,
        alterations,
        kind,
        other);
  }

  public Optional<TableColumn> autoIncrementColumn() {
    return columns.stream()
        .filter(column -> column.mySql() != null && column.mySql().autoIncrement())
        .findAny();
  }

  /**
   * Whether it has a unique key or an AUTO_INCREMENT column, so that its writes run one at a time.
   */
  public boolean isKeyed() {
    return !mySql.uniqueKeys().isEmpty() || autoIncrementColumn().isPresent();
  }

  /** Whether it was made with MySQL's DDL, or has since gained something of that. */
  public boolean isOfMySql() {
    return mySql.collation() != null;
  }

  /** The same table, with other facts of where its rows lie. */
  public Table laidOut(Distribution layout, TableKind facts) {
    return new Table(
        id,
        database,
        name,
        columns,
        engine,
        definition,
        sortingKey,
        layout,
        alterations,
        facts,
        mySql);
  }

  /** The name of the table that keeps its detached partitions. */
  public ObjectName detached() {
    return new ObjectName(database, name + ".detached");
  }

  /** A column, and those that ClickHouse computes again when it is updated. */
  public Set<String> dependents(String name) {
    Set<String> changed = new HashSet<>(Set.of(name));
    for (int known = 0; known < changed.size(); ) {
      known = changed.size();
      for (TableColumn column : columns) {
        if (column.kind() != TableColumn.Kind.DEFAULT
            && changed.stream().anyMatch(column::dependsOn)) {
          changed.add(column.name());
        }
      }
    }
    return changed;
  }
}
