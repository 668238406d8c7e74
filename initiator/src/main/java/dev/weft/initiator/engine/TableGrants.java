package dev.weft.initiator.engine;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.View;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import dev.weft.sql.lexer.Phrase;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Checks that a user may read the tables of a query on the embedded engine.
 *
 * <p>What ClickHouse's syntax tree calls a table must be readable. Where the tree cannot tell, as
 * after IN, no name in the query may be that of a table which is not.
 */
final class TableGrants {
  /** The tables of {@code system} that say nothing of users' data, queries or the machine. */
  private static final Set<String> OPEN =
      Set.of(
          "aggregate_function_combinators",
          "build_options",
          "codecs",
          "collations",
          "contributors",
          "data_type_families",
          "database_engines",
          "formats",
          "functions",
          "keywords",
          "licenses",
          "merge_tree_settings",
          "numbers",
          "numbers_mt",
          "one",
          "primes",
          "settings",
          "table_engines",
          "table_functions",
          "time_zones",
          "zeros",
          "zeros_mt");

  private static final Pattern SELECT_NODE = Pattern.compile("(?m)^ *SelectQuery ");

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
  void check(Phrase query, EngineCall call, Catalog catalog, Rights rights) {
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

    void query(Phrase query, EngineCall call) {
      String tree = parser.tree(query, call.settings());
      Set<String> tables =
          tree.lines()
              .map(String::stripLeading)
              .filter(line -> line.startsWith("TableIdentifier "))
              .flatMap(line -> spellings(line.substring(line.indexOf(' ') + 1)))
              .collect(Collectors.toSet());
      Set<String> local = localNames(query, call);
      Set<String> written = new HashSet<>();
      for (int index = 0; index < query.size(); index++) {
        if (!query.at(index).isName()) {
          continue;
        }
        String first = query.at(index).text();
        boolean qualified = query.has(index + 1, ".") && query.at(index + 2).isName();
        Name name =
            qualified
                ? new Name(first, query.at(index + 2).text())
                : new Name(call.database(), first);
        String text = qualified ? first + "." + name.table() : first;
        written.add(text.toLowerCase(Locale.ROOT));
        // A subquery's name does not hide a table everywhere, so it counts only if there is none.
        if (tables.contains(text) && (qualified || !local.contains(first) || exists(name))) {
          read(name, qualified);
        }
      }
      if (!tellsAllTables(tree, query)) {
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
            OPEN.contains(name.table())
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

  /** The tree does not quote names, so each place where an alias could start ends one. */
  private static Stream<String> spellings(String node) {
    return Stream.concat(
        Stream.of(node),
        IntStream.range(0, node.length())
            .filter(end -> node.startsWith(" (", end))
            .mapToObj(end -> node.substring(0, end)));
  }

  /** Those of WITH's subqueries, and of the tables that were sent with the query. */
  private static Set<String> localNames(Phrase query, EngineCall call) {
    return Stream.concat(
            call.tables().stream().map(EngineCall.TemporaryTable::name),
            IntStream.range(0, query.size())
                .filter(
                    index ->
                        query.has(index + 1, "AS", "(")
                            || query.has(index + 1, "AS", "MATERIALIZED")
                            || query.has(index + 1, "("))
                .mapToObj(index -> query.at(index).text()))
        .collect(Collectors.toSet());
  }

  /** The tree leaves out the lambdas of APPLY, and is garbled by names that are not plain text. */
  private static boolean tellsAllTables(String tree, Phrase query) {
    return tree.startsWith("SelectWithUnionQuery")
        && !InOperands.mayBeTable(query)
        && query.tokens().stream()
            .noneMatch(
                token -> token.isName() && !token.text().matches("[^\\p{C}\\p{Zl}\\p{Zp}\\uFFFD]+"))
        && SELECT_NODE.matcher(tree).results().count()
            == query.tokens().stream().filter(token -> token.is("SELECT")).count();
  }
}
