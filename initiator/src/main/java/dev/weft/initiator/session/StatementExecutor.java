package dev.weft.initiator.session;

import com.google.common.primitives.Longs;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.initiator.insert.Inserts;
import dev.weft.initiator.watch.WeftTables;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Assignment;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs any statement, for any protocol. Its methods block. */
public final class StatementExecutor {
  private static final String INFORMATION_SCHEMA = "information_schema";
  private static final Result NOTHING = new Result.Done(0);

  private final Connections connections;
  private final OwnEngine ownEngine;
  private final Queries queries;
  private final SettingRules rules;
  private final Writes writes;
  private final Globals globals;
  private final StatementRouter router;
  private final ClusterStatements ofCluster;

  public StatementExecutor(
      ClusterView cluster,
      MasterClient master,
      Dispatcher dispatcher,
      Inserts inserts,
      @Nullable StoredTables stored,
      Connections connections,
      Engine engine,
      OwnEngine ownEngine,
      WeftTables system,
      ClusterStatements ofCluster) {
    this.ofCluster = ofCluster;

    this.connections = connections;
    this.ownEngine = ownEngine;
    this.queries =
        new Queries(
            cluster,
            master,
            dispatcher,
            ownEngine,
            new GatheredTables(system, ofCluster.systemTables()));
    this.rules = new SettingRules(engine, ownEngine);
    this.writes = new Writes(cluster, master, inserts, stored, ownEngine, queries, rules);
    this.globals = new Globals(cluster, master);
    this.router =
        new StatementRouter(cluster, ownEngine, queries, rules, new QueryParameters(engine));
  }

  public OwnEngine ownEngine() {
    return ownEngine;
  }

  public Session logIn(Login login, Settings portDefaults) {
    return new Session(
        ownEngine.admit(
            login,
            portDefaults.equals(MySqlVariables.PORT_DEFAULTS) ? globals.current() : portDefaults));
  }

  /** A state with these settings over its own. ClickHouse's are checked when a statement runs. */
  public SessionState overlay(SessionState state, Map<String, String> settings) {
    return state.with(rules.overlay(state.settings(), settings));
  }

  public boolean isSetting(String name) {
    return rules.isKnown(name);
  }

  public void use(Session session, String database) {
    session.use(
        database.equalsIgnoreCase(INFORMATION_SCHEMA)
            ? INFORMATION_SCHEMA
            : ownEngine.database(session.state(), database));
  }

  public List<Field> columns(SessionState state, String table) {
    return queries
        .planned(
            Parser.select("SELECT * FROM " + SqlText.identifier(table), Dialect.CLICKHOUSE),
            SettingRules.forStages(state).with(Settings.SQL_DIALECT, "standard"))
        .plan()
        .fields();
  }

  /** The columns that a query would give. It reads no rows. */
  public List<Field> fields(Statement.Select query, SessionState state, Execution execution) {
    String sql = ofCluster.expand(query.sql(), query, state);
    return queries.fields(
        sql.equals(query.sql()) ? query : Parser.select(sql, query.span().dialect()),
        state.settings().get(Settings.USE_MPP_ENGINE) ? SettingRules.forStages(state) : state,
        execution);
  }

  /** The columns that an INSERT gives values for. */
  public List<TableColumn> columns(SubmittedStatement insert) {
    Writes.checkWritable(insert.state());
    return writes.inserts().columns(((Statement.Insert) insert.statement()).head(), insert.state());
  }

  /**
   * Classifies a statement, and settles which engine runs it.
   *
   * @param state the session's, with whatever the request changes for itself alone
   */
  public SubmittedStatement submit(
      String written,
      SessionState state,
      @Nullable InputStream data,
      List<EngineCall.TemporaryTable> tables,
      ResultForm form,
      Execution execution) {
    execution.trace().describe(written, state);
    connections.requireOpen();
    Dialect dialect = state.settings().get(Settings.SQL_DIALECT);
    Statement parsed = Parser.statement(written, dialect);
    String sql = ofCluster.expand(written, parsed, state);
    Statement statement = sql.equals(written) ? parsed : Parser.statement(sql, dialect);
    SessionState own = overlay(globals.knownTo(state), statement.clauses().settings());
    Optional<String> listing =
        SettingsListing.rewrite(sql, statement, own.settings(), ownEngine::identity);
    SubmittedStatement submitted =
        router.route(
            new SubmittedStatement(
                listing.orElse(sql),
                listing.map(text -> Parser.statement(text, Dialect.CLICKHOUSE)).orElse(statement),
                own,
                data,
                tables,
                form,
                false,
                null),
            execution);
    execution.trace().submitted(submitted.state().settings(), submitted.forClickHouse());
    execution.trace().parsed(statement);
    return submitted;
  }

  /**
   * Has the embedded engine write the result of a statement that is {@link
   * SubmittedStatement#forClickHouse}.
   */
  public void format(
      SubmittedStatement submitted, String format, OutputStream output, Execution execution) {
    rules.check(submitted.state());
    OwnEngine.Prepared prepared =
        queries.prepare(
            textOf(submitted),
            submitted.statement(),
            submitted.state(),
            submitted.tables(),
            execution);
    try {
      execution
          .trace()
          .engineRead(prepared.engine().format(prepared.call(), prepared.sql(), format, output));
    } catch (WeftException failure) {
      execution.check();
      throw failure;
    }
  }

  /** The same for Native, block by block. The caller closes them. */
  public LocalEngine.EncodedBlocks blocks(SubmittedStatement submitted, Execution execution) {
    rules.check(submitted.state());
    OwnEngine.Prepared prepared =
        queries.prepare(
            textOf(submitted),
            submitted.statement(),
            submitted.state(),
            submitted.tables(),
            execution);
    return ((LocalEngine) prepared.engine()).blocks(prepared.call(), prepared.sql());
  }

  /**
   * Settles which engine runs a query whose rows the caller is to write. No limit on a client's
   * results applies to them.
   */
  public SubmittedStatement submitRows(
      Statement.Select query, SessionState state, Execution execution) {
    SubmittedStatement submitted =
        submit(query.sql(), state, null, List.of(), ResultForm.INSERTED, execution);
    rules.check(state);
    execution.limitTime(submitted.state().settings());
    return submitted.forClickHouse()
        ? submitted
        : submitted.in(SettingRules.forStages(submitted.state()));
  }

  /** Starts such a query. */
  public Result.Rows rows(SubmittedStatement submitted, Execution execution) {
    return queries.select((Statement.Select) submitted.statement(), submitted.state(), execution);
  }

  /** Lets the next plan see DDL that was passed to an attached server. */
  public void defined() {
    writes.master().follow();
  }

  /** Starts a statement. */
  public Result execute(SubmittedStatement submitted, Session session, Execution execution) {
    Result result =
        start(
            submitted.in(session.counts().begin(submitted.sql(), submitted.state())),
            session,
            execution);
    if (result instanceof Result.Done done) {
      session.counts().done(done);
    }
    return result;
  }

  private Result start(SubmittedStatement submitted, Session session, Execution execution) {
    execution.check();
    if (!(submitted.statement() instanceof Statement.ShowState)) {
      session.warnBy(
          submitted.state().settings().get(Settings.MIN_SCAN_PERCENT) < 100
              ? execution::warning
              : Optional::empty);
    }
    boolean ofTables =
        submitted.statement() instanceof Statement.Reading
            || submitted.statement() instanceof Statement.Insert
            || submitted.statement() instanceof Statement.Export
            || submitted.statement() instanceof Statement.Definition;
    SessionState whole =
        session.withLastInsertId(
            submitted.sql(),
            ofTables
                ? session.transaction().enter(submitted.state(), session.autocommit())
                : submitted.state());
    if (submitted.statement() instanceof Statement.Select query) {
      ofCluster.awaitReadable(query, session, whole, execution);
    }
    if (submitted.forClickHouse()) {
      if (!(submitted.statement() instanceof Statement.Reading)) {
        Writes.checkWritable(whole);
      }
      Result result = onClickHouse(submitted, execution);
      if (submitted.statement() instanceof Statement.Insert) {
        session.noteWrite();
      } else if (submitted.statement() instanceof Statement.Definition definition) {
        Writes.noteChange(definition.ddl(), session);
        defined();
      }
      return result;
    }
    // A statement that has its plan was checked then, before its profile's settings were added.
    if (ofTables && submitted.planned() == null) {
      rules.check(whole);
    }
    if (!submitted.tables().isEmpty()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Only ClickHouse's own engine can read a table that is sent with a query");
    }
    SessionState state =
        whole.settings().get(Settings.USE_MPP_ENGINE)
                || submitted.statement() instanceof Statement.Select
            ? SettingRules.forStages(whole)
            : whole;
    return switch (submitted.statement()) {
      case Statement.Select query ->
          new LimitedRows(
                  queries.onStages(query, state, submitted.planned(), submitted.form(), execution),
                  query.isExplain() ? Settings.DEFAULTS : whole.settings(),
                  selectLimit(submitted))
              .counted(
                  rows ->
                      session
                          .counts()
                          .gave(rows, query, sql -> queries.value(sql, whole, execution)));
      case Statement.Show show ->
          queries.onStages(show, SettingRules.forStages(state), null, ResultForm.ROWS, execution);
      case Statement.ShowState show -> show(show, whole, session.warning(), execution);
      case Statement.Definition definition -> {
        Writes.checkWritable(whole);
        yield ofCluster.execute(
            submitted,
            session,
            execution,
            () -> writes.define(definition, session, state, execution));
      }
      case Statement.Insert insert -> {
        Writes.checkWritable(whole);
        Result done =
            ofCluster.execute(
                submitted,
                session,
                execution,
                () -> session.inserted(writes.insert(insert, submitted.data(), state, execution)));
        session.noteWrite();
        yield done;
      }
      case Statement.Assign(List<Assignment> assignments) ->
          done(
              () ->
                  rules.assign(
                      session,
                      whole,
                      assignments,
                      sql -> queries.value(sql, whole, execution),
                      globals::change));
      case Statement.Use(String database) -> done(() -> use(session, database));
      case Statement.Kill kill -> done(() -> kill(kill, state, execution));
      case Statement.KillQuery(String queryId) ->
          done(
              () -> {
                connections.kill(new ClientRequest.KillQuery(state.user(), queryId), execution);
                ownEngine.kill(state.login(), queryId);
              });
      case Statement.Transacting statement -> {
        if (statement instanceof Statement.Begin || statement instanceof Statement.Lock) {
          session.holdLocks(null);
        }
        session.transaction().apply(statement);
        yield statement
                    instanceof
                    Statement.Lock(List<Expression.Name> read, List<Expression.Name> written)
                && read.size() + written.size() > 0
            ? ofCluster.execute(
                submitted,
                session,
                execution,
                () -> {
                  throw new WeftException(
                      ErrorCode.NOT_IMPLEMENTED,
                      "LOCK TABLES is not supported on an attached cluster, whose servers have other clients; dump with --skip-lock-tables");
                })
            : NOTHING;
      }
      case Statement.Export _, Statement.Maintenance _ -> {
        Writes.checkWritable(whole);
        yield ofCluster.execute(
            submitted,
            session,
            execution,
            () -> {
              throw new WeftException(
                  ErrorCode.NOT_IMPLEMENTED,
                  "On an attached cluster only a server runs this statement; use the dialect clickhouse, or use_mpp_engine = 0");
            });
      }
      case Statement.Empty _ -> NOTHING;
      case Statement.InsertFile file ->
          throw file.clause()
              .error(
                  ErrorCode.NOT_IMPLEMENTED,
                  "FROM INFILE is for a client that sends the file, such as weft sql");
      case Statement.Opaque(WeftException refusal) -> throw refusal;
    };
  }

  private Result onClickHouse(SubmittedStatement submitted, Execution execution) {
    if (!ownEngine.runsAsUser()) {
      rules.check(submitted.state());
    }
    Result.Rows rows =
        queries.onClickHouse(
            textOf(submitted),
            submitted.statement(),
            submitted.state(),
            submitted.tables(),
            execution);
    if (!rows.fields().isEmpty() || submitted.statement() instanceof Statement.Reading) {
      return new LimitedRows(rows, Settings.DEFAULTS, selectLimit(submitted));
    }
    rows.close();
    return NOTHING;
  }

  private static long selectLimit(SubmittedStatement submitted) {
    return submitted.statement() instanceof Statement.Select query && query.isUnlimited()
        ? MySqlVariables.selectLimit(submitted.state().settings())
        : Long.MAX_VALUE;
  }

  /**
   * A statement that gives rows has its SETTINGS in its state already, and its FORMAT is the
   * protocol's to obey.
   */
  private static String textOf(SubmittedStatement submitted) {
    return switch (submitted.statement()) {
      case Statement.Select query -> query.sql();
      case Statement.Show show -> show.sql();
      default -> submitted.forServer();
    };
  }

  private Result show(
      Statement.ShowState show, SessionState state, Optional<String> warning, Execution execution) {
    Settings settings = state.settings();
    return switch (show.subject()) {
      case PROCESSLIST -> StateTables.processes(connections.list(state.user(), execution));

      case SETTINGS -> StateTables.settings(settings, false, show.pattern());
      case CHANGED_SETTINGS -> StateTables.settings(settings, true, show.pattern());
      case WARNINGS -> StateTables.warnings(warning);
      case WARNING_COUNT -> StateTables.warningCount(warning);
      case ERRORS -> StateTables.warnings(Optional.empty());
      case ERROR_COUNT -> StateTables.warningCount(Optional.empty());
    };
  }

  private void kill(Statement.Kill kill, SessionState state, Execution execution) {
    String text =
        SettingRules.text(kill.connectionId(), sql -> queries.value(sql, state, execution));
    Long id = text == null ? null : Longs.tryParse(text);
    if (id == null) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "KILL takes a connection's id, as SHOW PROCESSLIST gives it");
    }
    if (!connections.kill(new ClientRequest.Kill(state.user(), id, kill.disconnect()), execution)) {
      throw new WeftException(ErrorCode.NO_SUCH_CONNECTION, "Unknown connection id " + id);
    }
  }

  private static Result done(Runnable action) {
    action.run();
    return NOTHING;
  }
}
