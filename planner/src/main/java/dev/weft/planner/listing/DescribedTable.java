package dev.weft.planner.listing;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.type.Value;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table or a view, and the rows that information_schema has of it. The catalog holds no sizes and
 * no times, so those are NULL.
 */
record DescribedTable(
    String database,
    String name,
    List<TableColumn> columns,
    @Nullable Table table,
    @Nullable View view) {
  static final String CATALOG = "def";
  private static final int BYTES_A_CHARACTER = 4;

  static DescribedTable of(Database database, String name) {
    Table table = database.tables().get(name);
    View view = database.views().get(name);
    return new DescribedTable(
        database.name(),
        name,
        table != null ? table.columns() : columnsOf(requireNonNull(view).columns()),
        table,
        view);
  }

  /** The names that listings show. */
  static Stream<String> offered(Database database) {
    return database.names().stream()
        .filter(
            name -> {
              Table table = database.tables().get(name);
              return table == null || table.kind().isListed();
            });
  }

  /** A query's result. */
  static DescribedTable of(List<Field> fields) {
    return new DescribedTable("", "", columnsOf(fields), null, null);
  }

  private static List<TableColumn> columnsOf(List<Field> fields) {
    return fields.stream()
        .map(
            field -> new TableColumn(field.name(), field.type(), TableColumn.Kind.ORDINARY, "", ""))
        .toList();
  }

  String tableType() {
    return database.equals(ListedTables.DATABASE)
        ? "SYSTEM VIEW"
        : table == null ? "VIEW" : "BASE TABLE";
  }

  List<List<Value>> tables() {
    Table stored = stored();
    return List.of(
        Listing.row(
            CATALOG,
            database,
            name,
            tableType(),
            stored == null ? null : stored.engine(),
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            stored == null ? null : ServerFacts.COLLATION,
            null,
            "",
            stored == null ? "" : CreateText.comment(stored)));
  }

  /** No query can read an EPHEMERAL column, and tools read all that they are told of. */
  List<List<Value>> columnRows() {
    SortingKey key = key();
    List<List<Value>> rows = new ArrayList<>();
    for (TableColumn column : columns) {
      if (column.kind() != TableColumn.Kind.EPHEMERAL) {
        rows.add(columnRow(column, rows.size() + 1, key));
      }
    }
    return rows;
  }

  private List<Value> columnRow(TableColumn column, int position, SortingKey key) {
    MySqlType type = MySqlType.of(column.type());
    Integer characters = type.characters();
    String generated =
        switch (column.kind()) {
          case MATERIALIZED -> "STORED GENERATED";
          case ALIAS -> "VIRTUAL GENERATED";
          case ORDINARY, DEFAULT, EPHEMERAL -> "";
        };
    return Listing.row(
        CATALOG,
        database,
        name,
        column.name(),
        position,
        ColumnDefault.of(column).map(ColumnDefault::text).orElse(null),
        column.type().allowsNull() ? "YES" : "NO",
        type.name(),
        characters,
        characters == null
            ? null
            : characters * (type.name().equals("text") ? 1 : BYTES_A_CHARACTER),
        type.precision(),
        type.scale(),
        type.timeDigits(),
        characters == null ? null : ServerFacts.CHARACTER_SET,
        characters == null ? null : ServerFacts.COLLATION,
        type.declared(),
        key.mark(column.name()),
        generated,
        stored() == null ? "select" : "select,insert,update",
        column.comment(),
        generated.isEmpty() ? "" : column.defaultExpression(),
        null);
  }

  List<List<Value>> statistics() {
    SortingKey key = key();
    List<List<Value>> rows = new ArrayList<>();
    for (String part : key.columns()) {
      boolean nullable =
          columns.stream()
              .anyMatch(column -> column.name().equals(part) && column.type().allowsNull());
      rows.add(
          Listing.row(
              CATALOG,
              database,
              name,
              key.primary() ? 0 : 1,
              database,
              key.name(),
              rows.size() + 1,
              part,
              "A",
              null,
              null,
              null,
              nullable ? "YES" : "",
              "BTREE",
              "",
              "",
              "YES",
              null));
    }
    return rows;
  }

  List<List<Value>> keyColumns() {
    SortingKey key = key();
    List<List<Value>> rows = new ArrayList<>();
    for (String part : key.primary() ? key.columns() : List.<String>of()) {
      rows.add(
          Listing.row(
              CATALOG,
              database,
              key.name(),
              CATALOG,
              database,
              name,
              part,
              rows.size() + 1,
              null,
              null,
              null,
              null));
    }
    return rows;
  }

  List<List<Value>> constraints() {
    SortingKey key = key();
    return key.primary()
        ? List.of(Listing.row(CATALOG, database, key.name(), database, name, "PRIMARY KEY", "NO"))
        : List.of();
  }

  List<List<Value>> views() {
    return view == null
        ? List.of()
        : List.of(
            Listing.row(
                CATALOG,
                database,
                name,
                view.sql(),
                "NONE",
                "NO",
                "",
                "INVOKER",
                ServerFacts.CHARACTER_SET,
                ServerFacts.COLLATION));
  }

  private SortingKey key() {
    return table == null ? SortingKey.NONE : SortingKey.of(table);
  }

  private @Nullable Table stored() {
    return database.equals(ListedTables.DATABASE) ? null : table;
  }
}
