package dev.weft.initiator.engine;

import com.google.common.base.Splitter;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.access.Rights;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has {@code system.databases}, {@code tables} and {@code columns} tell of the catalog, and not of
 * the node's buckets. A query is pointed at copies that are made for its version and its user's
 * grants.
 */
final class SystemTables {
  private static final String PREFIX = "weft_system_";
  static final Set<String> COPIED = Set.of("databases", "tables", "columns");

  /** A query may still be reading an earlier one. */
  private static final int KEPT_COPIES = 32;

  private record Seen(long version, @Nullable Rights reader) {}

  private final Engine engine;
  private final SequencedMap<Seen, String> copies = new LinkedHashMap<>();
  private long made;

  SystemTables(Engine engine) {
    this.engine = engine;
    for (List<Value> row :
        engine.rows(
            EngineCall.internal(),
            "SELECT name FROM system.databases WHERE match(name, '^" + PREFIX + "[0-9]+$')")) {
      run("DROP DATABASE " + row.getFirst() + " SYNC");
    }
  }

  void prepare(Node query, Catalog catalog, TextEdits edits) {
    query
        .find(Expression.Name.class)
        .filter(
            name ->
                name.parts().size() > 1
                    && name.parts().getFirst().equals("system")
                    && COPIED.contains(name.parts().get(1)))
        .forEach(
            name ->
                edits.replace(
                    name.span(),
                    copy(catalog) + name.span().text().substring(name.span().text().indexOf('.'))));
  }

  private synchronized String copy(Catalog catalog) {
    Seen seen = new Seen(catalog.version(), catalog.reader());
    String database = copies.get(seen);
    if (database == null) {
      database = PREFIX + made++;
      run("CREATE DATABASE " + database + " ENGINE = Memory");
      fill(
          database,
          "databases",
          "name",
          "name, engine",
          catalog.listedDatabases().sorted().map(name -> List.of(name, "Atomic")));
      fill(
          database,
          "tables",
          "database",
          "database, name, engine, create_table_query, sorting_key, primary_key, as_select",
          tables(catalog));
      fill(
          database,
          "columns",
          "database",
          "database, table, name, type, position, default_kind, default_expression, comment, is_in_sorting_key, is_in_primary_key, numeric_precision, numeric_scale",
          columns(catalog));
      if (copies.size() == KEPT_COPIES) {
        run("DROP DATABASE " + copies.sequencedValues().removeFirst());
      }
    }
    copies.putLast(seen, database);
    return database;
  }

  private static Stream<List<String>> tables(Catalog catalog) {
    return catalog
        .listedDatabases()
        .map(catalog::database)
        .flatMap(
            database ->
                Stream.concat(
                    database.tables().values().stream()
                        .map(
                            table -> {
                              String key = String.join(", ", table.sortingKey());
                              return List.of(
                                  database.name(),
                                  table.name(),
                                  database.engineOf(table.name()),
                                  "CREATE TABLE "
                                      + SqlText.qualified(database.name(), table.name())
                                      + " "
                                      + table.definition(),
                                  key,
                                  key,
                                  "");
                            }),
                    database.views().values().stream()
                        .map(
                            view ->
                                List.of(
                                    database.name(),
                                    view.name(),
                                    database.engineOf(view.name()),
                                    "CREATE VIEW "
                                        + SqlText.qualified(database.name(), view.name())
                                        + " AS "
                                        + view.sql(),
                                    "",
                                    "",
                                    view.sql()))));
  }

  private static Stream<List<String>> columns(Catalog catalog) {
    return catalog
        .listedDatabases()
        .map(catalog::database)
        .flatMap(
            database ->
                Stream.concat(
                    database.tables().values().stream()
                        .flatMap(
                            table ->
                                columns(
                                    database.name(),
                                    table.name(),
                                    table.columns(),
                                    table.sortingKey())),
                    database.views().values().stream()
                        .flatMap(
                            view ->
                                columns(
                                    database.name(),
                                    view.name(),
                                    view.columns().stream()
                                        .map(
                                            field ->
                                                new TableColumn(
                                                    field.name(),
                                                    field.type(),
                                                    TableColumn.Kind.ORDINARY,
                                                    "",
                                                    ""))
                                        .toList(),
                                    List.of()))));
  }

  private static Stream<List<String>> columns(
      String database, String table, List<TableColumn> columns, List<String> key) {
    return IntStream.range(0, columns.size())
        .mapToObj(
            index -> {
              TableColumn column = columns.get(index);
              String sorted = key.contains(column.name()) ? "1" : "0";
              // An empty text is read as NULL.
              List<String> digits =
                  switch (column.type().bare()) {
                    case Type.Decimal(int precision, int scale) ->
                        List.of("" + precision, "" + scale);
                    case Type.Int(int bits, _) -> List.of("" + bits, "0");
                    default -> List.of("", "");
                  };
              return List.of(
                  database,
                  table,
                  column.name(),
                  column.type().sql(),
                  "" + (index + 1),
                  column.kind() == TableColumn.Kind.ORDINARY ? "" : column.kind().name(),
                  column.defaultExpression(),
                  column.comment(),
                  sorted,
                  sorted,
                  digits.getFirst(),
                  digits.getLast());
            });
  }

  /** The copy has ClickHouse's own rows about its system databases, and then the catalog's. */
  private void fill(
      String database,
      String table,
      String databaseColumn,
      String columns,
      Stream<List<String>> texts) {
    String copy = database + "." + table;
    run("CREATE TABLE %s AS system.%s ENGINE = Memory".formatted(copy, table));
    run(
        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM system.%3$s WHERE lower(%4$s) IN ('system', 'information_schema')"
            .formatted(copy, columns, table, databaseColumn));
    List<List<String>> rows = texts.toList();
    List<Field> fields =
        Splitter.on(", ")
            .splitToStream(columns)
            .map(name -> new Field(name, Types.STRING))
            .toList();
    Block block =
        new Block(
            IntStream.range(0, fields.size())
                .mapToObj(
                    index ->
                        Columns.of(
                            Types.STRING,
                            rows.stream().map(row -> Value.of(row.get(index))).toList()))
                .toList(),
            rows.size());
    engine.execute(
        new EngineCall(
            "system",
            Login.DEFAULT,
            Map.of(),
            List.of(
                new EngineCall.TemporaryTable(
                    "listed", fields, rows.isEmpty() ? List.of() : List.of(block)))),
        "INSERT INTO %s (%s) SELECT * FROM listed".formatted(copy, columns));
  }

  private void run(String sql) {
    engine.execute(EngineCall.internal(), sql);
  }
}
