package dev.weft.initiator.engine;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.View;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.AllowedFunctions;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks that a user may read the tables of a query on the embedded engine.
 *
 * <p>Each table that it names must be readable. Where a name follows IN, no name in the query may
 * be that of a table which is not.
 */
final class TableGrants {

  private final EngineParser parser;
  private final List<Name> systemTables;

  TableGrants(Engine engine, EngineParser parser) {
    this.parser = parser;
    systemTables =
        engine
            .rows(
                EngineCall.internal(),
                "SELECT database, name FROM system.tables WHERE lower(database) IN ('system', 'information_schema')")
            .stream()
            .map(row -> new Name(row.getFirst().toString(), row.getLast().toString()))
            .toList();
  }

  /**
   * Whether there is nothing to check. ClickHouse's other system tables show all tables and
   * queries.
   */
  static boolean seesAll(Rights rights) {
    return rights.readsAll() && rights.has(Privilege.PROCESS, Scope.ALL);
  }

  /** Follows views too, which run as their reader. */
  void check(PrintedQuery query, EngineCall call, Catalog catalog, Rights rights) {
    if (!seesAll(rights)) {
      new Check(catalog, rights).query(query, call);
    }
  }

  private record Name(String database, String table) {}

  private final class Check {
    private final Catalog catalog;
    private final Rights rights;
    private final Set<View> followed = new HashSet<>();

    Check(Catalog catalog, Rights rights) {
      this.catalog = catalog;
      this.rights = rights;
    }

    void query(PrintedQuery query, EngineCall call) {
      for (Expression.Name written : Query.tablesIn(query.tree()).toList()) {
        Name name = new Name(written.databaseOr(call.database()), written.last());
        boolean qualified = written.parts().size() > 1;
        // A CTE's name counts only if no table has it, in case ClickHouse should scope it
        // otherwise.
        if (qualified || exists(name) || !localNames(query, call).contains(name.table())) {
          read(name, qualified);
        }
      }
      Dictionary.calls(query.tree())
          .map(read -> Dictionary.nameIn(read, call.database()))
          .map(name -> name.find(catalog).orElse(name))
          .forEach(
              name -> rights.require(new Scope(name.database(), name.name()), Privilege.SELECT));
      if (InOperands.mayBeAnyName(query.tree())) {
        Set<String> written = everyName(query.tree());
        allNames()
            .forEach(
                name -> {
                  if (written.contains(
                      (name.database() + "." + name.table()).toLowerCase(Locale.ROOT))) {
                    read(name, true);
                  }
                  if (name.database().equals(call.database())
                      && written.contains(name.table().toLowerCase(Locale.ROOT))) {
                    read(name, false);
                  }
                });
      }
    }

    private void read(Name name, boolean qualified) {
      if (Catalog.isSystem(name.database())) {
        boolean open =
            AllowedFunctions.OPEN_TABLES.contains(name.table())
                || (qualified && SystemTables.COPIED.contains(name.table()));
        if (!open || !name.database().equals("system")) {
          rights.require(Scope.ALL, Privilege.SELECT, Privilege.PROCESS);
        }
        return;
      }
      rights.require(new Scope(name.database(), name.table()), Privilege.SELECT);
      if (!exists(name)) {
        // ClickHouse's own message would suggest tables of any database.
        throw new WeftException(
            ErrorCode.UNKNOWN_TABLE,
            "Table " + name.database() + "." + name.table() + " doesn't exist");
      }
      View view = catalog.database(name.database()).views().get(name.table());
      if (view != null && followed.add(view)) {
        query(
            parser.printed(MirrorViews.queryOf(view), Map.of()),
            new EngineCall("view", Login.DEFAULT, view.database(), Map.of(), List.of()));
      }
    }

    private boolean exists(Name name) {
      Database database = catalog.databases().get(name.database());
      return database == null
          ? systemTables.contains(name)
          : database.tables().containsKey(name.table())
              || database.views().containsKey(name.table());
    }

    private Stream<Name> allNames() {
      return Stream.concat(
          systemTables.stream(),
          catalog.databases().values().stream()
              .flatMap(
                  database ->
                      database.names().stream().map(table -> new Name(database.name(), table))));
    }
  }

  /** Those of the CTEs, and of the tables that were sent with the query. */
  private static Set<String> localNames(PrintedQuery query, EngineCall call) {
    return Stream.concat(
            call.tables().stream().map(EngineCall.TemporaryTable::name),
            query.tree().find(Query.CommonTable.class).map(Query.CommonTable::name))
        .collect(Collectors.toSet());
  }

  /** Names and aliases in lower case, whole and by their parts. */
  private static Set<String> everyName(Node query) {
    return Stream.concat(
            query
                .find(Expression.Name.class)
                .flatMap(name -> Stream.concat(name.parts().stream(), Stream.of(name.dotted()))),
            query.find(Expression.Aliased.class).map(Expression.Aliased::alias))
        .map(name -> name.toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }
}
