package dev.weft.initiator.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.ByKind;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Views in the node's ClickHouse that have the names of the catalog's tables and views. One is made
 * when a query first names it as a table. A table that no view stood for would be unknown, never
 * empty.
 */
final class MirrorViews {
  private static final EngineCall CALL =
      new EngineCall(
          "mirrors",
          Login.DEFAULT,
          Map.of("max_query_size", Integer.toString(Scripts.LONGEST_SQL)),
          List.of());

  /** Makes a view's query ready to run, and mirrors what it reads. */
  @FunctionalInterface
  interface Rewriter {
    String rewrite(String sql, String database, Catalog catalog);
  }

  private final Engine engine;
  private final WholeTables tables;
  private final ByKind<TableMirror> tableMirrors;
  private final Rewriter rewriter;

  /** For each database, what each of its views was made of. */
  private final Map<String, Map<String, String>> made = new HashMap<>();

  private final Set<View> inProgress = new HashSet<>();
  private long catalogVersion = -1;

  /** Drops those of an earlier run. */
  MirrorViews(
      Engine engine, WholeTables tables, ByKind<TableMirror> tableMirrors, Rewriter rewriter) {
    this.tableMirrors = tableMirrors;
    this.engine = engine;
    this.tables = tables;
    this.rewriter = rewriter;
    for (List<Value> row :
        engine.rows(CALL, "SELECT name FROM system.databases WHERE comment = 'mirror'")) {
      engine.execute(
          CALL, "DROP DATABASE " + SqlText.identifier(row.getFirst().toString()) + " SYNC");
    }

    made.put(Catalog.DEFAULT_DATABASE, new HashMap<>());
  }

  synchronized void ensureDatabase(Catalog catalog, String name) {
    if (catalog.databases().containsKey(name) && !made.containsKey(name)) {
      engine.execute(
          CALL,
          "CREATE DATABASE IF NOT EXISTS "
              + SqlText.identifier(name)
              + " ENGINE = Memory COMMENT 'mirror'");
      made.put(name, new HashMap<>());
    }
  }

  /** Mirrors all that a query may read, and adds the edits that it needs besides. */
  synchronized void prepare(PrintedQuery query, String current, Catalog catalog, TextEdits edits) {
    if (catalog.version() > catalogVersion) {
      catalogVersion = catalog.version();
      dropVanished(catalog);
    }
    ensureDatabase(catalog, current);
    for (Expression.Name name : query.tables()) {
      Database database = catalog.databases().get(name.databaseOr(current));
      if (database != null && !query.isCommonTable(name)) {
        ensureDatabase(catalog, database.name());
        Optional.ofNullable(database.tables().get(name.last()))
            .ifPresent(table -> mirror(catalog, table));
        try {
          Optional.ofNullable(database.views().get(name.last()))
              .ifPresent(view -> mirror(catalog, database.name(), view));
        } catch (WeftException unreadable) {
          if (!query.mayBeAlias(name)) {
            throw unreadable;
          }
          // If the query does mean the view, it must not find an older definition.
          drop(database.name(), name.last());
          requireNonNull(made.get(database.name())).remove(name.last());
        }
      }
    }
    TableModifiers.passOn(
        query,
        current,
        catalog,
        edits,
        (table, modifiers) -> tables.select(catalog, table, starred(table), modifiers));
  }

  /** In ClickHouse's dialect. */
  static String queryOf(View view) {
    return new SqlPrinter(Dialect.CLICKHOUSE).print(Span.of(view.sql(), view.dialect()));
  }

  static List<TableColumn> starred(Table table) {
    return table.columns().stream()
        .filter(
            column ->
                column.kind() == TableColumn.Kind.ORDINARY
                    || column.kind() == TableColumn.Kind.DEFAULT)
        .toList();
  }

  /** A view's column. The expression is never used; it keeps the column out of SELECT *. */
  static String declaration(String name, Type type, boolean starred) {
    return SqlText.identifier(name)
        + " "
        + type.sql()
        + (starred
            ? ""
            : " MATERIALIZED defaultValueOfTypeName(" + SqlText.string(type.sql()) + ")");
  }

  private void mirror(Catalog catalog, Table table) {
    switch (tableMirrors.of(table).define(catalog, table, tables)) {
      case TableMirror.AsView(String sql) ->
          make(table.database(), table.name(), table.database(), sql, 0);
      case TableMirror.AsTable definition -> makeTable(table, definition);
    }
  }

  private void makeTable(Table table, TableMirror.AsTable definition) {
    Map<String, String> mirrors = requireNonNull(made.get(table.database()));
    if (!definition.sql().equals(mirrors.get(table.name()))) {
      drop(table.database(), table.name());
      mirrors.remove(table.name());
      try {
        engine.execute(
            CALL,
            "CREATE TABLE "
                + SqlText.qualified(table.database(), table.name())
                + " "
                + definition.sql());
      } catch (WeftException failure) {
        throw definition.explain().apply(failure);
      }
      mirrors.put(table.name(), definition.sql());
    }
  }

  private void mirror(Catalog catalog, String database, View view) {
    if (inProgress.add(view)) {
      try {
        ensureDatabase(catalog, view.database());
        String query = rewriter.rewrite(queryOf(view), view.database(), catalog);
        String names =
            view.columns().stream()
                .map(column -> SqlText.identifier(column.name()))
                .collect(Collectors.joining(", ", "(", ")"));
        make(
            database,
            view.name(),
            view.database(),
            "AS SELECT * FROM (" + query + ") AS named" + names,
            catalog.version());
      } finally {
        inProgress.remove(view);
      }
    }
  }

  /**
   * ClickHouse keeps a view's types from when it was made, so one over other views is made anew for
   * each catalog.
   */
  private void make(String database, String name, String current, String definition, long version) {
    Map<String, String> views = requireNonNull(made.get(database));
    String source = version + definition;
    if (!source.equals(views.get(name))) {
      engine.execute(
          new EngineCall(CALL.queryId(), CALL.login(), current, CALL.settings(), List.of()),
          "CREATE OR REPLACE VIEW " + SqlText.qualified(database, name) + " " + definition);
      views.put(name, source);
    }
  }

  private void dropVanished(Catalog catalog) {
    for (String database : List.copyOf(made.keySet())) {
      Database kept = catalog.databases().get(database);
      if (kept == null) {
        engine.execute(CALL, "DROP DATABASE IF EXISTS " + SqlText.identifier(database) + " SYNC");
        made.remove(database);
      } else {
        Set<String> views = requireNonNull(made.get(database)).keySet();
        for (String name : Sets.difference(views, Set.copyOf(kept.names())).immutableCopy()) {
          drop(database, name);
          views.remove(name);
        }
      }
    }
  }

  private void drop(String database, String name) {
    engine.execute(CALL, "DROP TABLE IF EXISTS " + SqlText.qualified(database, name));
  }
}
