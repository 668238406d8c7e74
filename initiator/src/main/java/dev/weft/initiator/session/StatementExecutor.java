package dev.weft.initiator.session;

import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Names;
import dev.weft.ckbridge.Engine;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.initiator.insert.CreateAsSelect;
import dev.weft.initiator.insert.Inserts;
import dev.weft.initiator.insert.RunningInsert;
import dev.weft.plan.lexer.Lexer;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.SessionState;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Assignment;
import dev.weft.plan.statement.Clauses;
import dev.weft.plan.statement.InsertHead;
import dev.weft.plan.statement.Statement;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs any statement, for any protocol. Its methods block. */
public final class StatementExecutor {
  private static final Result NOTHING = new Result.Done(0);

  private final ClusterView cluster;
  private final MasterClient master;
  private final Dispatcher dispatcher;
  private final Inserts inserts;
  private final Connections connections;
  private final SettingRules rules;

  public StatementExecutor(
      ClusterView cluster,
      MasterClient master,
      Dispatcher dispatcher,
      Inserts inserts,
      Connections connections,
      Engine engine) {
    this.cluster = cluster;
    this.master = master;
    this.dispatcher = dispatcher;
    this.inserts = inserts;
    this.connections = connections;
    this.rules = new SettingRules(engine);
  }

  /**
   * Starts a statement.
   *
   * @param state the session's, with whatever the request changes for itself alone
   * @param data an INSERT's rows, if they are not in its text
   */
  public Result execute(
      Statement statement,
      Session session,
      SessionState state,
      @Nullable InputStream data,
      Execution execution) {
    execution.check();
    return switch (statement) {
      case Statement.Query query ->
          query(query, overlay(state, query.clauses().settings()), execution);
      case Statement.Show(String sql, Clauses clauses) ->
          run(sql, overlay(state, clauses.settings()), Long.MAX_VALUE, execution);
      case Statement.ShowState show ->
          show(show, overlay(state, show.clauses().settings()).settings(), execution);
      case Statement.Definition(String sql) ->
          CreateAsSelect.parse(sql, state.settings().get(Settings.SQL_DIALECT))
              .map(create -> createAsSelect(create, state, execution))
              .orElseGet(() -> define(sql, session, state));
      case Statement.Insert(String sql, InsertHead head) -> {
        Result done = insert(sql, data, overlay(state, head.settings()), execution);
        session.noteWrite();
        yield done;
      }
      case Statement.Assign(List<Assignment> assignments) ->
          done(() -> rules.assign(session, assignments));
      case Statement.Use(String database) -> done(() -> use(session, database));
      case Statement.Kill kill -> done(() -> kill(kill, execution));
      case Statement.KillQuery(String queryId) ->
          done(() -> connections.kill(new ClientRequest.KillQuery(queryId), execution));
      case Statement.Begin _ -> done(session::beginTransaction);
      case Statement.Commit _ -> done(session::endTransaction);
      case Statement.Rollback _ -> done(() -> rollBack(session));
      case Statement.Empty _ -> NOTHING;
    };
  }

  /** A state with these settings, which are checked, over its own. */
  public SessionState overlay(SessionState state, Map<String, String> settings) {
    return new SessionState(
        state.user(), state.database(), rules.overlay(state.settings(), settings));
  }

  public void use(Session session, String database) {
    session.use(databaseName(database));
  }

  /** The exact name of a database, which must exist. */
  public String databaseName(String name) {
    return Names.find(name, cluster.catalog().databases())
        .orElseGet(() -> cluster.latestCatalog().database(name))
        .name();
  }

  public List<Field> columns(String database, String table) {
    return cluster.catalog().table(database, table).columns().stream()
        .map(column -> new Field(column.name(), column.type()))
        .toList();
  }

  private Result query(Statement.Query query, SessionState state, Execution execution) {
    if (!state.settings().get(Settings.USE_MPP_ENGINE)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "Weft cannot yet run a query on ClickHouse's own engine, which use_mpp_engine = 0 asks for."
              + " Set use_mpp_engine = 1 with SET, a SETTINGS clause or a URL parameter");
    }
    long limit = query.unlimited() ? MySqlVariables.selectLimit(state.settings()) : Long.MAX_VALUE;
    return run(query.sql(), state, limit, execution);
  }

  private Result run(String sql, SessionState state, long limit, Execution execution) {
    execution.limitTime(state.settings());
    return new QueryRows(
            oversized ->
                execution.await(
                    () ->
                        master.send(
                            new MasterRequest.Plan(
                                sql, state, cluster.catalog().version(), oversized))),
            planned -> {
              RunningQuery query = dispatcher.start(planned, state, execution.connectionId());
              execution.onCancel(query::cancel);
              return query;
            },
            limit)
        .orAnalysis();
  }

  private Result show(Statement.ShowState show, Settings settings, Execution execution) {
    return switch (show.subject()) {
      case PROCESSLIST -> StateTables.processes(connections.list(execution));
      case VARIABLES -> StateTables.variables(settings, show.patterns());
      case SETTINGS -> StateTables.settings(settings, false, show.patterns());
      case CHANGED_SETTINGS -> StateTables.settings(settings, true, show.patterns());
      case WARNINGS -> StateTables.warnings();
    };
  }

  /**
   * A master cannot be stopped halfway, so the client waits for the true outcome even if killed.
   */
  private Result define(String sql, Session session, SessionState state) {
    checkWritable(state);
    master.send(new MasterRequest.Define(sql, state));
    Token verb = new Lexer(sql, state.settings().get(Settings.SQL_DIALECT)).next();
    if (verb.is("DELETE") || verb.is("UPDATE")) {
      session.noteWrite();
    }
    return NOTHING;
  }

  private Result createAsSelect(CreateAsSelect create, SessionState state, Execution execution) {
    checkWritable(state);
    InsertHead head =
        InsertHead.parse(
            "INSERT INTO t " + create.select(), state.settings().get(Settings.SQL_DIALECT));
    SessionState overlaid = overlay(state, head.settings());
    String select = ((InsertHead.Source.Select) head.source()).sql();
    return new Result.Done(
        create.run(
            master,
            cluster.latestCatalog(),
            overlaid,
            () -> inserts.fields(select, overlaid),
            sql -> insert(sql, null, overlaid, execution).rowsWritten()));
  }

  private Result.Done insert(
      String sql, @Nullable InputStream data, SessionState state, Execution execution) {
    checkWritable(state);
    execution.limitTime(state.settings());
    RunningInsert insert = inserts.start(sql, data, state, execution.connectionId());
    execution.onCancel(insert::cancel);
    return new Result.Done(insert.run());
  }

  private void kill(Statement.Kill kill, Execution execution) {
    if (!connections.kill(
        new ClientRequest.Kill(kill.connectionId(), kill.disconnect()), execution)) {
      throw new WeftException(
          ErrorCode.NO_SUCH_CONNECTION, "Unknown connection id " + kill.connectionId());
    }
  }

  private static void rollBack(Session session) {
    if (session.endTransaction()) {
      throw new WeftException(
          ErrorCode.INVALID_TRANSACTION,
          "Nothing was rolled back: Weft has no transactions, and each write was committed when it ended");
    }
  }

  private static void checkWritable(SessionState state) {
    if (MySqlVariables.value("transaction_read_only", state.settings()).equals("1")) {
      throw new WeftException(
          ErrorCode.READONLY, "The session is read-only; SET transaction_read_only = 0 to write");
    }
  }

  private static Result done(Runnable action) {
    action.run();
    return NOTHING;
  }
}
