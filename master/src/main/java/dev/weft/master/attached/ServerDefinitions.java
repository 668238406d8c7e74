package dev.weft.master.attached;

import dev.weft.block.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.ckbridge.Confinement;
import dev.weft.master.QueryPlanner;
import dev.weft.master.attached.ServerRuns.Reach;
import dev.weft.master.attached.ServerRuns.Step;
import dev.weft.master.ddl.ObjectName;
import dev.weft.master.ddl.RowChanges;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.lexer.TokenCursor;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.Dialect;
import dev.weft.plan.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns one DDL statement into those that the servers get.
 *
 * @param catalog as the session's user sees it
 */
record ServerDefinitions(
    ServerRuns runs,
    CatalogStore store,
    Predicate<String> replicatesDdl,
    Confinement confinement,
    QueryPlanner planner,
    SessionState session,
    Catalog catalog) {
  /** The commands of ALTER that a Replicated table does not pass on. */
  private static final Pattern UNREPLICATED =
      Pattern.compile(
          "(?is)((MODIFY|RESET) SETTING|MODIFY COMMENT|(UN)?FREEZE|FETCH|MOVE .* TO (DISK|VOLUME))\\b.*");

  /** Those that the Distributed table must follow. */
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
        String named = statement.at(on + 2).text();
        runs.run(
            named.equals(runs.clusterName()) || named.equals("{cluster}")
                ? steps(statement.slice(0, on).plus(statement.from(on + 3)))
                : List.of(new Step(text(statement), Reach.ONE, "")),
            session);
        return;
      }
    }
    runs.run(steps(statement), session);
  }

  private List<Step> steps(Phrase statement) {
    int at = skip(statement, 1, "OR", "REPLACE", "TABLE", "FROM", "IF", "NOT", "EXISTS");
    boolean ofTable =
        statement.slice(0, at).find("TABLE").size() == 1
            || Stream.of("DELETE", "UPDATE", "TRUNCATE").anyMatch(statement.at(0)::is);
    if (!ofTable || !statement.at(at).isName()) {
      return List.of(new Step(text(statement), reachOfOther(statement), ""));
    }
    ObjectName name = name(statement, at);
    Phrase head = statement.slice(0, at);
    Phrase rest = statement.from(after(statement, at));
    return switch (statement.at(0).text().toUpperCase(Locale.ROOT)) {
      case "CREATE" ->
          pairs()
              .create(head, name, rest, standard())
              .map(texts -> onAll(name, texts))
              .orElseGet(() -> onAll(name, List.of(text(statement))));
      case "DROP" -> drop(head, statement.from(at));
      case "RENAME" -> rename(statement.from(at));
      case "ALTER", "DELETE", "UPDATE", "TRUNCATE", "OPTIMIZE" -> change(head, name, rest);
      default -> onAll(name, List.of(text(statement)));
    };
  }

  private List<Step> drop(Phrase head, Phrase names) {
    List<Step> steps = new ArrayList<>();
    String sync = names.has(names.size() - 1, "SYNC") ? " SYNC" : "";
    for (Phrase item : names.items()) {
      ObjectName name = name(item, 0);
      Optional<Table> table = table(name);
      steps.addAll(
          onAll(
              name,
              List.of(text(head) + " " + quoted(name) + " " + text(item.from(after(item, 0))))));
      table
          .flatMap(TablePairs::local)
          .ifPresent(
              local -> steps.addAll(onAll(name, List.of(text(head) + " " + quoted(local) + sync))));
    }
    return steps;
  }

  /** One statement, unless a pair is among the tables. */
  private List<Step> rename(Phrase renames) {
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
    return onAll(name(renames, 0), anyPair ? texts : List.of("RENAME TABLE " + text(renames)));
  }

  /** A change to a pair goes to its local table, and one of its columns to both. */
  private List<Step> change(Phrase head, ObjectName name, Phrase rest) {
    Optional<Table> table = table(name);
    Optional<ObjectName> local = table.flatMap(TablePairs::local);
    boolean alter = head.has(0, "ALTER");
    boolean replicated =
        table
                .map(Table::adoption)
                .filter(
                    adoption ->
                        adoption.replicated()
                            && (local.isPresent() || adoption.table().equals(name.name())))
                .isPresent()
            && !(alter && UNREPLICATED.matcher(rest.sql()).matches());
    String target = quoted(local.orElse(name));
    String sql =
        table
            .filter(_ -> standard())
            .flatMap(found -> mutation(found, head, rest))
            .map(command -> "ALTER TABLE " + target + " " + command)
            .orElse(text(head) + " " + target + " " + text(rest));
    boolean byDatabase =
        alter && replicatesDdl.test(name.database()) && OF_COLUMNS.matcher(rest.sql()).matches();
    List<Step> steps =
        new ArrayList<>(
            List.of(
                new Step(
                    sql,
                    byDatabase ? Reach.ONE : replicated ? Reach.ONE_PER_SHARD : Reach.EVERY_SERVER,
                    name.toString())));
    String columns =
        rest.items().stream()
            .filter(command -> OF_COLUMNS.matcher(command.sql()).matches())
            .map(this::text)
            .collect(Collectors.joining(", "));
    if (alter && local.isPresent() && !columns.isEmpty()) {
      steps.addAll(onAll(name, List.of("ALTER TABLE " + quoted(name) + " " + columns)));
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
  private Reach reachOfOther(Phrase statement) {
    int at = skip(statement, 1, "OR", "REPLACE", "MATERIALIZED");
    return statement.has(at, "VIEW") || statement.has(at, "DICTIONARY")
        ? reach(name(statement, skip(statement, at + 1, "IF", "NOT", "EXISTS")))
        : Reach.EVERY_SERVER;
  }

  private List<Step> onAll(ObjectName name, List<String> texts) {
    return texts.stream().map(sql -> new Step(sql, reach(name), name.toString())).toList();
  }

  private Reach reach(ObjectName name) {
    return replicatesDdl.test(name.database()) ? Reach.ONE : Reach.EVERY_SERVER;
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
