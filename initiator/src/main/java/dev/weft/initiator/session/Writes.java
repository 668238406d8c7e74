package dev.weft.initiator.session;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Database;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.change.ChangeCall;
import dev.weft.initiator.change.TableChanges;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.initiator.insert.CreateAsSelect;
import dev.weft.initiator.insert.InsertOutcome;
import dev.weft.initiator.insert.Inserts;
import dev.weft.initiator.insert.RunningInsert;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Statement;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Runs the statements that change tables or their rows. */
record Writes(
    ClusterView cluster,
    MasterClient master,
    Inserts inserts,
    @Nullable StoredTables stored,
    OwnEngine ownEngine,
    Queries queries,
    SettingRules rules) {
  /**
   * A commit cannot be stopped halfway, so the client waits for the true outcome even if killed.
   */
  Result define(
      Statement.Definition statement, Session session, SessionState state, Execution execution) {
    Cancellation cancellation = new Cancellation();
    execution.onStop(cancellation::cancel);
    if (stored != null
        && stored.backups().execute(statement, state, cancellation, execution.trace())) {
      return new Result.Done(0);
    }
    if (stored != null && TableChanges.takes(statement.ddl())) {
      SessionState whole = state.with(state.settings().without(Settings.MIN_SCAN_PERCENT.name()));
      TableChanges.Outcome outcome =
          stored
              .changes()
              .run(
                  new ChangeCall(
                      statement,
                      state,
                      cancellation,
                      select -> queries.select(select, whole, execution),
                      execution.trace()));
      noteChange(statement.ddl(), session);
      if (statement.ddl() instanceof Ddl.Mutation) {
        execution.trace().wrote(outcome.changed());
      }
      return new Result.Done(outcome.changed(), outcome.matched());
    }
    if (stored != null
        && statement.ddl() instanceof EmbeddedDdl.CreateMaterializedView create
        && create.refresh() == null
        && !create.adopts()) {
      new FedViewCreation(this, stored.changes(), state, execution, cancellation)
          .run(create, statement.sql());
      return new Result.Done(0);
    }
    if (statement.ddl() instanceof Ddl.CreateTable create && create.query() != null) {
      var _ = statement.requireWhole();
      return createAsSelect(
          new CreateAsSelect(create, create.query(), statement.onCluster()), state, execution);
    }
    String sql =
        statement.ddl() instanceof Ddl.Mutation mutation
            ? new MutationSubqueries(queries, state, execution).withResults(mutation)
            : statement.sql();
    ownEngine.define(master, sql, state);
    noteChange(statement.ddl(), session);
    return new Result.Done(0);
  }

  /** A ROLLBACK must say that it cannot take back a DELETE or an UPDATE. */
  static void noteChange(Ddl statement, Session session) {
    if (statement instanceof Ddl.Mutation mutation && !mutation.byAlter()) {
      session.noteWrite();
    }
  }

  private Result createAsSelect(CreateAsSelect create, SessionState state, Execution execution) {

    Statement.Select select = create.select();
    SessionState overlaid =
        state.with(rules.overlay(state.settings(), select.clauses().settings()));
    rules.check(overlaid);

    Database home =
        cluster
            .latestCatalog()
            .database(
                ownEngine.database(state, create.statement().name().databaseOr(state.database())));
    if (!ownEngine.runsAsUser()) {
      // The table is filled under another name, which a grant on its own does not cover.
      cluster
          .catalog()
          .accounts()
          .rights(state.login())
          .require(
              Scope.of(home.name()),
              Privilege.CREATE,
              Privilege.INSERT,
              Privilege.SELECT,
              Privilege.DROP);
    }
    return new Result.Done(
        create.run(
            master,
            cluster.catalog().kind(),
            home,
            overlaid,
            () -> queries.columns(select, overlaid, execution),
            filling -> insert(filling, null, overlaid, execution).affected()));
  }

  InsertOutcome insert(
      Statement.Insert statement,
      @Nullable InputStream data,
      SessionState asked,
      Execution execution) {
    SessionState state = asked.with(asked.settings().without(Settings.MIN_SCAN_PERCENT.name()));
    execution.limitTime(state.settings());
    RunningInsert insert =
        inserts.start(
            statement,
            data,
            state,
            execution.origin(),
            select -> queries.select(select, state, execution),
            execution.trace());
    execution.onCancel(insert::cancel);
    InsertOutcome outcome = insert.run();
    execution.trace().wrote(outcome.affected());
    return outcome;
  }

  static void checkWritable(SessionState state) {
    if (MySqlVariables.value("transaction_read_only", state.settings()).equals("1")) {
      throw new WeftException(
          ErrorCode.READONLY, "The session is read-only; SET transaction_read_only = 0 to write");
    }
    checkNotForbidden(state);
  }

  /** All that SET GLOBAL needs, or else a global transaction_read_only could not be taken back. */
  static void checkNotForbidden(SessionState state) {
    if (!state.settings().changed().getOrDefault("readonly", "0").equals("0")) {
      throw new WeftException(ErrorCode.READONLY, "The setting readonly forbids this statement");
    }
  }
}
