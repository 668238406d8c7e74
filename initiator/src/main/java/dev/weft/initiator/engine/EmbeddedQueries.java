package dev.weft.initiator.engine;

import com.google.common.base.Stopwatch;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Aliases;
import dev.weft.catalog.ByKind;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Database;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.access.Rights;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.HiddenExpressions;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs queries on the node's own ClickHouse, which reads the whole cluster's tables through {@link
 * MirrorViews}.
 */
public final class EmbeddedQueries implements OwnEngine {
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
      ByKind<TableMirror> tableMirrors,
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
            tableMirrors,
            (sql, database, catalog) ->
                rewritten(parser.printed(sql, Map.of()), database, catalog, NONE));
    systemTables = new SystemTables(engine);
    identity = Identity.of(engine, Login.DEFAULT);
    queue = new EngineQueue(engine);
  }

  public ServedFiles servedFiles() {
    return servedFiles;
  }

  @Override
  public boolean runsAsUser() {
    return false;
  }

  @Override
  public Optional<Servers> relayTarget() {
    return Optional.empty();
  }

  @Override
  public Optional<Admission> admission(Statement.Reading query, SessionState state) {
    return Optional.of(() -> enqueue(query, state));
  }

  @Override
  public void define(MasterClient master, String sql, SessionState state) {
    master.change(new MasterRequest.Define(sql, state));
  }

  /**
   * Its password has been checked. The stages are the default, since this engine gathers all rows
   * on one node.
   */
  @Override
  public SessionState admit(Login login, Settings portDefaults) {
    return new SessionState(
        login,
        Catalog.DEFAULT_DATABASE,
        portDefaults.changed().containsKey(Settings.USE_MPP_ENGINE.name())
            ? portDefaults
            : portDefaults.with(Settings.USE_MPP_ENGINE.name(), "1"));
  }

  @Override
  public boolean takesRowsOfStages(Statement statement, SessionState state) {
    return true;
  }

  @Override
  public Map<String, String> profile(Login login) {
    return Map.of();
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
      case Statement.Select _ -> true;
      case Statement.Show show -> takes(show.inquiry(), state);
      default -> false;
    };
  }

  private boolean takes(Inquiry inquiry, SessionState state) {
    boolean aboutSystem = Catalog.isSystem(state.database()) || inquiry.mentions("system");
    return switch (inquiry) {
      case Inquiry.Listing listing when listing.subject() == Inquiry.Subject.ENGINES -> true;
      case Inquiry.Listing listing when listing.isOfVariables() -> false;
      case Inquiry.Other other
          when other.subject().equals("FUNCTIONS") || other.subject().equals("SETTING") ->
          true;
      case Inquiry.Describe describe ->
          aboutSystem || !(describe.target().source() instanceof Expression.Name);
      default ->
          aboutSystem && TableGrants.seesAll(cluster.catalog().accounts().rights(state.login()));
    };
  }

  /**
   * Waits until ClickHouse has the memory to start a query. A name counts as a read of a table if
   * any database has one of that name.
   */
  private EngineQueue.Place enqueue(Node query, SessionState state) throws InterruptedException {
    Catalog catalog = cluster.catalog();
    Multiset<String> names =
        HashMultiset.create(Query.tablesIn(query).map(Expression.Name::last).toList());
    boolean callsServer =
        query
            .find(Expression.Call.class)
            .anyMatch(call -> CALLS_SERVER.matcher(call.name()).matches());
    long reads = 0;
    for (String name : names.elementSet()) {
      for (Database database : catalog.databases().values()) {
        Table table = database.tables().get(name);
        callsServer |= table != null && !table.hasBuckets();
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
      String sql,
      Statement statement,
      SessionState state,
      String callId,
      List<EngineCall.TemporaryTable> tables) {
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
    Catalog stored = cluster.catalog();
    Catalog catalog = Aliases.resolved(stored);
    Map<String, String> settings = state.settings().forOwnEngine();
    settings.putAll(FIXED);
    Rights rights = catalog.accounts().rights(state.login());
    PrintedQuery query = parser.printed(sql, settings);
    grants.check(
        query,
        new EngineCall(callId, state.login(), state.database(), settings, tables),
        stored,
        rights);
    mirrors.ensureDatabase(catalog, state.database());
    String rewritten =
        files.rewrite(
            rewritten(query, state.database(), catalog, rights),
            new EngineCall(callId, state.login(), settings, List.of()));
    List<String> named = query.tables().stream().map(Expression.Name::last).toList();
    boolean viewed =
        catalog.databases().values().stream()
            .anyMatch(database -> named.stream().anyMatch(database.views()::containsKey));
    if (viewed || InOperands.mayBeSubquery(query.tree())) {
      // ClickHouse would send such a condition to the nodes, where IN finds no table, and GLOBAL IN
      // has its set on only one. Any view may hold one.

      settings.put("allow_push_predicate_ast_for_distributed_subqueries", "0");
    }

    Set<Long> read =
        catalog.tables().stream()
            .filter(table -> viewed || named.contains(table.name()))
            .map(Table::id)
            .collect(Collectors.toSet());
    requireSameStars(state.settings(), catalog, read);
    List<NodeAddress> nodes =
        cluster.liveNodes().stream()
            .filter(node -> !read.isEmpty() && catalog.nodes().containsKey(node.name()))
            .toList();
    dispatcher.pinning().pinWhereAnswered(pin, catalog, nodes, read);
    settings.put(WholeTables.PIN_SETTING, read.isEmpty() ? "" : pin);
    return new Prepared(
        engine,
        new EngineCall(callId, state.login(), state.database(), settings, tables),
        // EXPLAIN AST would take the clause that names the format for a part of its query.
        query.tree() instanceof Statement.Select(_, _, Query.Explain explain, _)
                && explain.kind().equals("AST")
            ? "SELECT * FROM (" + rewritten + ")"
            : rewritten,
        () -> {
          dispatcher.pinning().release(pin, nodes);
          files.close();
        });
  }

  /**
   * A mirror declares an ALIAS column as MATERIALIZED, so a star cannot take one kind without the
   * other.
   */
  private static void requireSameStars(Settings settings, Catalog catalog, Set<Long> read) {
    boolean differs =
        settings.isOn("asterisk_include_alias_columns")
            != settings.isOn("asterisk_include_materialized_columns");
    if (differs
        && read.stream()
            .flatMap(id -> catalog.table(id).stream())
            .flatMap(table -> table.columns().stream())
            .anyMatch(column -> column.kind() == TableColumn.Kind.ALIAS)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "On ClickHouse's own engine, a table with ALIAS columns needs equal values of asterisk_include_alias_columns and asterisk_include_materialized_columns");
    }
  }

  private String rewritten(PrintedQuery query, String database, Catalog catalog, Rights rights) {
    TextEdits edits = new TextEdits();
    reach.check(query.tree(), rights, edits);
    mirrors.prepare(query, database, catalog, edits);
    systemTables.prepare(query.tree(), catalog.readableBy(rights), edits);
    nameUser(query, rights.user(), edits);
    nameDictionaries(query, database, catalog, edits);
    FixedLengths.protect(query, catalog, edits);
    return edits.applyTo(query.sql());
  }

  /** A column keeps the name that ClickHouse would give it. */
  private static void nameDictionaries(
      PrintedQuery query, String database, Catalog catalog, TextEdits edits) {
    Dictionary.calls(query.tree())
        .forEach(
            call -> {
              String name =
                  Dictionary.named(Dictionary.nameIn(call, database), catalog).engineName();
              edits.replace(call.arguments().getFirst().span(), SqlText.string(name));
            });
    query
        .tree()
        .find(Query.Select.class)
        .flatMap(select -> select.items().stream())
        .filter(
            item -> item instanceof Expression.Call && Dictionary.calls(item).findAny().isPresent())
        .forEach(
            item ->
                edits.surround(item.span(), "", " AS " + SqlText.identifier(item.span().text())));
  }

  /** To the engine, everyone is {@code default}. */
  private static void nameUser(PrintedQuery query, String user, TextEdits edits) {
    if (!user.equals(Login.DEFAULT.user())) {
      query
          .tree()
          .find(Expression.Call.class)
          .filter(
              call ->
                  call.arguments().isEmpty()
                      && Stream.of("currentUser", "current_user", "user", "authenticatedUser")
                          .anyMatch(call::is))
          .forEach(call -> query.replaceKeepingName(call, SqlText.string(user), edits));
    }
  }

  @Override
  public ReadCounts readSoFar(String callId) {
    return engine.readSoFar(callId);
  }

  @Override
  public void checkSetting(Login login, String name, String text) {
    HiddenExpressions.checkSetting(name, text);
    engine.rows(new EngineCall("setting", login, Map.of(name, text), List.of()), "SELECT 1");
  }

  /** Every call of this engine belongs to a statement that Weft knows. */
  @Override
  public void kill(Login login, String queryId) {}
}
