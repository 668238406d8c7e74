package dev.weft.master.attached;

import dev.weft.block.type.SqlText;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.master.attached.DdlQueue.Reach;
import dev.weft.master.attached.DdlQueue.Step;
import dev.weft.master.ddl.RowChanges;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.QueryPlanner;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns one DDL statement into those that the servers get.
 *
 * @param home the name of the server beside the node that took the statement; or empty
 * @param catalog as the session's user sees it
 */
record ServerDefinitions(
    DdlQueue runs,
    CatalogStore store,
    ClusterInventory inventory,
    ExpressionChecker confinement,
    QueryPlanner planner,
    SessionState session,
    String home,
    Catalog catalog) {
  /** The commands of ALTER that the Distributed table must follow. */
  private static final Pattern OF_COLUMNS =
      Pattern.compile("(?is)(ADD|DROP|MODIFY|RENAME|COMMENT) COLUMN\\b.*");

  void execute(String sql) {
    Dialect dialect = session.settings().get(Settings.SQL_DIALECT);
    if (standard() && new OwnViews(runs, store, planner, session, catalog).execute(sql)) {
      return;
    }
    TokenCursor cursor = new TokenCursor(sql, dialect);
    List<Token> tokens = new ArrayList<>();
    while (cursor.peek().kind() != Token.Kind.END && !cursor.at(";")) {
      tokens.add(cursor.next());
    }
    cursor.expectEnd();
    Phrase statement = new Phrase(sql, tokens);
    for (int on : statement.find("ON")) {
      if (statement.has(on + 1, "CLUSTER")) {
        // The server would look the name up, and expand its macros, by its own configuration.
        boolean attached =
            inventory.expand(statement.at(on + 2).text(), home).equals(runs.clusterName());
        runs.run(
            attached
                ? steps(statement.slice(0, on).plus(statement.from(on + 3)), reaches(true))
                : List.of(new Step(text(statement), Reach.HOME, "")),
            session,
            home);
        return;
      }
    }
    runs.run(steps(statement, reaches(false)), session, home);
  }

  private DdlTargets reaches(boolean onCluster) {
    return new DdlTargets(inventory, store.current(), onCluster);
  }

  private List<Step> steps(Phrase statement, DdlTargets reaches) {
    int at = skip(statement, 1, "OR", "REPLACE", "TABLE", "FROM", "IF", "NOT", "EXISTS");
    boolean ofTable =
        statement.slice(0, at).find("TABLE").size() == 1
            || Stream.of("DELETE", "UPDATE", "TRUNCATE").anyMatch(statement.at(0)::is);
    boolean truncatesMany =
        statement.has(0, "TRUNCATE")
            && Stream.of("DATABASE", "TABLES", "ALL").anyMatch(statement.at(1)::is)
            && statement.at(2).isName();
    if (truncatesMany) {
      return List.of(new Step(text(statement), reaches.unlessOnCluster(Reach.EVERY_SERVER), ""));
    }
    if (!ofTable || !statement.at(at).isName()) {
      return List.of(new Step(text(statement), reachOfOther(statement, reaches), ""));
    }
    ObjectName name = name(statement, at);
    Phrase head = statement.slice(0, at);
    Phrase rest = statement.from(after(statement, at));
    return switch (statement.at(0).text().toUpperCase(Locale.ROOT)) {
      case "CREATE", "REPLACE" -> create(statement, head, name, rest, reaches);
      case "DROP" -> drop(head, statement.from(at), reaches);
      case "RENAME" -> rename(statement.from(at), reaches);
      case "ALTER", "DELETE", "UPDATE", "TRUNCATE", "OPTIMIZE" -> change(head, name, rest, reaches);
      default ->
          steps(name, reaches.unlessOnCluster(reaches.defining(name)), List.of(text(statement)));
    };
  }

  private List<Step> create(
      Phrase statement, Phrase head, ObjectName name, Phrase rest, DdlTargets reaches) {
    boolean replaces = !head.find("REPLACE").isEmpty();

    Optional<List<String>> distributed =
        head.has(0, "CREATE") ? pairs().create(head, name, rest, standard()) : Optional.empty();
    if (distributed.isEmpty()) {
      Reach all = reaches.defining(name);
      return steps(
          name,
          isFilled(rest) || (replaces && reaches.guards(name)) ? reaches.unlessOnCluster(all) : all,
          List.of(text(statement)));
    }
    boolean paired = reaches.table(name).flatMap(TablePairs::local).isPresent();
    for (ObjectName old : List.of(name, TablePairs.localOf(name))) {
      if (replaces && !paired && reaches.guards(old)) {
        throw AttachedStorage.needsOnCluster(old.toString());
      }
    }
    return steps(name, reaches.defining(name), distributed.get());
  }

  /** Whether a table gets the rows of a query, which would be the same on each server. */
  private static boolean isFilled(Phrase clauses) {
    return clauses.find("AS").stream()
        .anyMatch(as -> Stream.of("SELECT", "WITH", "FROM", "(").anyMatch(clauses.at(as + 1)::is));
  }

  private List<Step> drop(Phrase head, Phrase names, DdlTargets reaches) {
    List<Step> steps = new ArrayList<>();
    String sync = names.has(names.size() - 1, "SYNC") ? " SYNC" : "";
    for (Phrase item : names.items()) {
      ObjectName name = name(item, 0);
      List<String> texts = new ArrayList<>();
      texts.add(text(head) + " " + quoted(name) + " " + text(item.from(after(item, 0))));
      table(name)
          .flatMap(TablePairs::local)
          .ifPresent(local -> texts.add(text(head) + " " + quoted(local) + sync));
      steps.addAll(steps(name, reaches.dropping(name), texts));
    }
    return steps;
  }

  /** One statement, unless a pair is among the tables. */
  private List<Step> rename(Phrase renames, DdlTargets reaches) {
    List<String> texts = new ArrayList<>();
    Map<ObjectName, Optional<Table>> moved = new HashMap<>();
    boolean anyPair = false;
    for (Phrase item : renames.items()) {
      ObjectName from = name(item, 0);
      ObjectName to = name(item, after(item, 0) + 1);
      Optional<Table> pair =
          moved
              .getOrDefault(from, table(from))
              .filter(table -> TablePairs.local(table).isPresent());
      moved.put(to, pair);
      anyPair |= pair.isPresent();
      texts.addAll(
          pair.map(
                  table ->
                      pairs()
                          .rename(
                              from,
                              to,
                              runs.shardingKey(new ObjectName(table.database(), table.name()))))
              .orElse(List.of("RENAME TABLE " + text(item))));
    }
    ObjectName first = name(renames, 0);
    return steps(
        first, reaches.defining(first), anyPair ? texts : List.of("RENAME TABLE " + text(renames)));
  }

  /** A change to a pair goes to its local table, and one of its columns to both. */
  private List<Step> change(Phrase head, ObjectName name, Phrase rest, DdlTargets reaches) {
    Optional<Table> table = table(name);
    Optional<ObjectName> local = table.flatMap(TablePairs::local);
    boolean alter = head.has(0, "ALTER");

    String target = quoted(local.orElse(name));
    String sql =
        table
            .flatMap(found -> mutation(found, head, rest))
            .map(command -> "ALTER TABLE " + target + " " + command)
            .orElse(text(head) + " " + target + " " + text(rest));
    List<Step> steps =
        new ArrayList<>(
            steps(name, reaches.changing(name, local.orElse(name), head, rest), List.of(sql)));
    String columns =
        rest.items().stream()
            .filter(command -> OF_COLUMNS.matcher(command.sql()).matches())
            .map(this::text)
            .collect(Collectors.joining(", "));
    if (alter && local.isPresent() && !columns.isEmpty()) {
      steps.addAll(
          steps(
              name,
              reaches.defining(name),
              List.of("ALTER TABLE " + quoted(name) + " " + columns)));
    }
    return steps;
  }

  /** A DELETE or an UPDATE, with standard SQL's meaning. */
  private Optional<String> mutation(Table table, Phrase head, Phrase rest) {

    RowChanges changes = new RowChanges(confinement, planner::translate);
    if (head.has(0, "DELETE") || rest.has(0, "DELETE")) {
      return Optional.of(
          changes
              .delete(table, rest.from(head.has(0, "DELETE") ? 0 : 1), session, catalog)
              .command());
    }
    return head.has(0, "UPDATE") || rest.has(0, "UPDATE")
        ? Optional.of(changes.update(table, rest.from(1), session, catalog).command())
        : Optional.empty();
  }

  /** Views and dictionaries of a Replicated database are made once, as its tables are. */
  private Reach reachOfOther(Phrase statement, DdlTargets reaches) {
    if (statement.has(0, "DROP", "DATABASE")) {
      return reaches.droppingDatabase(statement.at(skip(statement, 2, "IF", "EXISTS")).text());
    }
    int at = skip(statement, 1, "OR", "REPLACE", "MATERIALIZED");
    boolean local =
        Stream.of("DETACH", "ATTACH").anyMatch(statement.at(0)::is)
            || !statement.find("POPULATE").isEmpty();
    if (!statement.has(at, "VIEW") && !statement.has(at, "DICTIONARY")) {
      return local ? reaches.unlessOnCluster(Reach.EVERY_SERVER) : Reach.EVERY_SERVER;
    }
    Phrase names = statement.from(skip(statement, at + 1, "IF", "NOT", "EXISTS"));
    ObjectName name = name(names, 0);
    boolean destroys =
        statement.has(0, "DROP")
            ? names.items().stream().anyMatch(item -> reaches.guards(name(item, 0)))
            : statement.has(1, "OR", "REPLACE") && reaches.guards(name);
    return local || destroys
        ? reaches.unlessOnCluster(reaches.defining(name))
        : reaches.defining(name);
  }

  private static List<Step> steps(ObjectName name, Reach reach, List<String> texts) {
    return texts.stream().map(sql -> new Step(sql, reach, name.toString())).toList();
  }

  private TablePairs pairs() {
    return new TablePairs(runs.clusterName());
  }

  /** ClickHouse matches names exactly. */
  private Optional<Table> table(ObjectName name) {
    return Optional.ofNullable(catalog.databases().get(name.database()))
        .map(database -> database.tables().get(name.name()));
  }

  private ObjectName name(Phrase phrase, int at) {
    return phrase.has(at + 1, ".")
        ? new ObjectName(phrase.at(at).text(), phrase.at(at + 2).text())
        : new ObjectName(session.database(), phrase.at(at).text());
  }

  private static int after(Phrase phrase, int name) {
    return name + (phrase.has(name + 1, ".") ? 3 : 1);
  }

  /** Past those of the words that stand here, in their order. */
  private static int skip(Phrase phrase, int from, String... words) {
    int at = from;
    for (String word : words) {
      at += phrase.has(at, word) ? 1 : 0;
    }
    return at;
  }

  private static String quoted(ObjectName name) {
    return SqlText.qualified(name.database(), name.name());
  }

  /** The user's own spelling, unless its quotes have MySQL's meaning. */
  private String text(Phrase phrase) {
    return session.settings().get(Settings.SQL_DIALECT) == Dialect.MYSQL
        ? phrase.sql()
        : phrase.written();
  }

  private boolean standard() {
    return session.settings().get(Settings.USE_MPP_ENGINE);
  }
}
