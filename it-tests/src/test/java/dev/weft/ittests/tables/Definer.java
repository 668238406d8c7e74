package dev.weft.ittests.tables;

import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.change.ChangeCall;
import dev.weft.initiator.change.TableChanges;
import dev.weft.initiator.dispatch.AdmissionTicket;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.initiator.dispatch.TaskReports;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Statement;

/** Runs DDL as a node does, for tests that have no session. */
public record Definer(MasterClient master, TableChanges changes) {
  public static final QueryWatcher UNWATCHED =
      new QueryWatcher() {
        @Override
        public void queued(AdmissionTicket place) {}

        @Override
        public void dispatched(TaskReports attempt) {}
      };

  public void run(String sql, SessionState session) {
    if (Parser.statement(sql, session.settings().get(Settings.SQL_DIALECT))
            instanceof Statement.Definition statement
        && TableChanges.takes(statement.ddl())) {
      changes.run(
          new ChangeCall(
              statement,
              session,
              new Cancellation(),
              _ -> {
                throw new UnsupportedOperationException("Nothing runs queries here");
              },
              UNWATCHED));
    } else {
      master.change(new MasterRequest.Define(sql, session));
    }
  }
}
