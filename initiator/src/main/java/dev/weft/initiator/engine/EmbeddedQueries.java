package dev.weft.initiator.engine;

import com.google.common.base.Stopwatch;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Database;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.Rights;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Statement;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Edit;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs queries on the node's own ClickHouse, which reads the whole cluster's tables through {@link
 * MirrorViews}.
 */
public final class EmbeddedQueries implements OwnEngine {
  /**
   * ClickHouse hands settings on to the nodes, and has no use for this one in a query, so it
   * carries the id of the query's pins.
   */
  public static final String PIN_SETTING = "insert_deduplication_token";

  private static final Map<String, String> FIXED =
      Map.of(
          "readonly", "2",
          // Other nodes could not look such a value up.
          "enable_scalar_subquery_optimization", "0");

  private static final Pattern CALLS_SERVER = Pattern.compile("(?i)url|remote(Secure)?");

  /** A guess, for the queue. */
  private static final int TABLES_OF_VIEW = 3;

  /** A view's query needs no privilege of its own. */
  private static final Rights NONE = new Rights("", Set.of());

  private final LocalEngine engine;
  private final ClusterView cluster;
  private final Dispatcher dispatcher;
  private final EngineParser parser;
  private final FunctionAccessChecker reach;
  private final TableGrants grants;
  private final WholeTables wholeTables;
  private final ServedFiles servedFiles;
  private final MirrorViews mirrors;
  private final SystemTables systemTables;
  private final Identity identity;
  private final EngineQueue queue;

  /** Without a folder for files, {@code file()} reads none. */
  public EmbeddedQueries(
      LocalEngine engine,
      ClusterView cluster,
      Messenger messenger,
      Dispatcher dispatcher,
      Optional<Path> filesFolder) {
    this.dispatcher = dispatcher;
    this.engine = engine;
    this.cluster = cluster;
    parser = new EngineParser(engine);
    reach = new FunctionAccessChecker(engine, filesFolder);
    grants = new TableGrants(engine, parser);
    wholeTables = new WholeTables(engine, cluster, messenger);
    servedFiles = new ServedFiles(engine, cluster);
    mirrors =
        new MirrorViews(
            engine,
            wholeTables,
            (sql, database, catalog) ->
                rewritten(parser.printed(sql, Map.of()), database, catalog, NONE));
    systemTables = new SystemTables(engine);
    identity = Identity.of(engine, Login.DEFAULT);
    queue = new EngineQueue(engine);
  }

  public ServedFiles servedFiles() {
    return servedFiles;
  }

  /** Its password has been checked. */
  @Override
  public SessionState admit(Login login, Settings portDefaults) {
    return new SessionState(login, Catalog.DEFAULT_DATABASE, portDefaults);
  }

  @Override
  public Identity identity() {
    return identity;
  }

  @Override
  public String database(SessionState state, String name) {
    if (Catalog.isSystem(name) || name.equals(Catalog.DEFAULT_DATABASE)) {
      return name.toLowerCase(Locale.ROOT);
    }
    return Names.find(name, cluster.catalog().readableBy(state.login()).databases())
        .orElseGet(() -> cluster.latestCatalog().readableBy(state.login()).database(name))
        .name();
  }

  /** The catalog answers for its own tables. */
  @Override
  public boolean takes(Statement statement, SessionState state) {
    return switch (statement) {
      case Statement.Query _ -> true;
      case Statement.Show(String sql, _) -> {
        Phrase words =
            new Phrase(sql, Lexer.tokens(sql, state.settings().get(Settings.SQL_DIALECT)));
        boolean aboutSystem = Catalog.isSystem(state.database()) || words.mentions("system");
        yield Stream.of("FUNCTIONS", "ENGINES", "SETTING")
                .anyMatch(subject -> words.has(0, "SHOW", subject))
            || (Stream.of("DESCRIBE", "DESC").anyMatch(words.at(0)::is)
                ? aboutSystem || !words.find("(").isEmpty()
                : aboutSystem
                    && TableGrants.seesAll(cluster.catalog().accounts().rights(state.login())));
      }
      default -> false;
    };
  }

  /**
   * Waits until ClickHouse has the memory to start a query. Any word that is a table's name counts
   * as a read of it, since the engine that could tell for sure is what the query waits for.
   */
  public EngineQueue.Place enqueue(String sql, SessionState state) throws InterruptedException {
    Catalog catalog = cluster.catalog();
    List<Token> tokens = Lexer.tokens(sql, Dialect.CLICKHOUSE);
    Multiset<String> names = HashMultiset.create();
    boolean callsServer = false;
    for (int index = 0; index + 1 < tokens.size(); index++) {
      Token token = tokens.get(index);
      if (token.isName() && tokens.get(index + 1).is("(")) {
        callsServer |= CALLS_SERVER.matcher(token.text()).matches();
      } else if (token.isName() && !tokens.get(index + 1).is(".")) {
        names.add(token.text());
      }
    }
    long reads = 0;
    for (String name : names.elementSet()) {
      for (Database database : catalog.databases().values()) {
        Table table = database.tables().get(name);
        callsServer |= table != null && table.source().isPresent();
        if (table != null || database.views().containsKey(name)) {
          reads += names.count(name) * (table == null ? TABLES_OF_VIEW : 1L);
          break;
        }
      }
    }
    return queue.enter(
        reads * catalog.nodes().size(),
        callsServer,
        state.settings().get(Settings.MAX_EXECUTION_TIME));
  }

  @Override
  public Prepared prepare(
      String sql, SessionState state, String callId, List<EngineCall.TemporaryTable> tables) {
    Stopwatch searching = Stopwatch.createStarted();
    for (int tries = 0; ; tries++) {
      FileCalls files = new FileCalls(engine, servedFiles, wholeTables);
      try {
        return prepare(sql, state, callId, callId + "/" + tries, tables, files);
      } catch (WeftException failure) {
        files.close();
        if (!dispatcher.mayFindBuckets(failure, searching.elapsed())) {
          throw failure;
        }
      }
    }
  }

  private Prepared prepare(
      String sql,
      SessionState state,
      String callId,
      String pin,
      List<EngineCall.TemporaryTable> tables,
      FileCalls files) {
    Catalog catalog = cluster.catalog();
    Map<String, String> settings = state.settings().forOwnEngine();
    settings.putAll(FIXED);
    Rights rights = catalog.accounts().rights(state.login());
    Phrase query = parser.printed(sql, settings);
    grants.check(
        query,
        new EngineCall(callId, state.login(), state.database(), settings, tables),
        catalog,
        rights);
    mirrors.ensureDatabase(catalog, state.database());
    String rewritten =
        files.rewrite(
            rewritten(query, state.database(), catalog, rights),
            new EngineCall(callId, state.login(), settings, List.of()));
    if (mayTestSubquery(Phrase.of(rewritten), catalog)) {
      settings.put("allow_push_predicate_ast_for_distributed_subqueries", "0");
    }
    boolean viewed = mentionsView(query, catalog);
    Set<Long> read =
        catalog.tables().stream()
            .filter(table -> viewed || query.mentions(table.name()))
            .map(Table::id)
            .collect(Collectors.toSet());
    List<NodeAddress> nodes =
        cluster.liveNodes().stream()
            .filter(node -> !read.isEmpty() && catalog.nodes().containsKey(node.name()))
            .toList();
    dispatcher.pinning().pinWhereAnswered(pin, catalog, nodes, read);
    settings.put(PIN_SETTING, read.isEmpty() ? "" : pin);
    return new Prepared(
        engine,
        new EngineCall(callId, state.login(), state.database(), settings, tables),
        // EXPLAIN AST would take the clause that names the format for a part of its query.
        query.has(0, "EXPLAIN", "AST") ? "SELECT * FROM (" + rewritten + ")" : rewritten,
        () -> {
          dispatcher.pinning().release(pin, nodes);
          files.close();
        });
  }

  /**
   * ClickHouse would send such a condition to the nodes, where IN finds no table, and GLOBAL IN has
   * its set on only one. Any view may hold one.
   */
  private static boolean mayTestSubquery(Phrase query, Catalog catalog) {
    return mentionsView(query, catalog) || InOperands.mayBeSubquery(query);
  }

  private static boolean mentionsView(Phrase query, Catalog catalog) {
    return catalog.databases().values().stream()
        .anyMatch(database -> database.views().keySet().stream().anyMatch(query::mentions));
  }

  private String rewritten(Phrase query, String database, Catalog catalog, Rights rights) {
    Map<Integer, Edit> edits = new TreeMap<>(reach.check(query, rights));
    edits.putAll(mirrors.prepare(query, database, catalog));
    edits.putAll(systemTables.prepare(query, catalog.readableBy(rights)));
    edits.putAll(userNames(query, rights.user()));
    edits.putAll(FixedLengths.edits(query, catalog));
    return Edit.apply(query, edits);
  }

  /** To the engine, everyone is {@code default}. */
  private static Map<Integer, Edit> userNames(Phrase query, String user) {
    Map<Integer, Edit> edits = new HashMap<>();
    for (int index = 0; index < query.size(); index++) {
      if (!user.equals(Login.DEFAULT.user())
          && query.has(index + 1, "(", ")")
          && Stream.of("currentUser", "current_user", "user", "authenticatedUser")
              .anyMatch(query.at(index)::is)) {
        String name = SqlText.string(user);
        edits.put(
            index,
            new Edit(
                3,
                query.has(index + 3, "AS")
                    ? name
                    : "("
                        + name
                        + " AS "
                        + SqlText.identifier(query.at(index).text() + "()")
                        + ")"));
      }
    }
    return edits;
  }

  @Override
  public long rowsRead(String callId) {
    return engine.rowsRead(callId);
  }

  @Override
  public void checkSetting(Login login, String name, String text) {
    FunctionAccessChecker.checkSetting(name, text);
    engine.rows(new EngineCall("setting", login, Map.of(name, text), List.of()), "SELECT 1");
  }

  /** Every call of this engine belongs to a statement that Weft knows. */
  @Override
  public void kill(Login login, String queryId) {}
}
