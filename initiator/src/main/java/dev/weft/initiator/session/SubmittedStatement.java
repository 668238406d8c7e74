package dev.weft.initiator.session;

import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement as a client sent it.
 *
 * @param state the session's, with whatever the request and the text change for themselves alone
 * @param data an INSERT's rows, if they are not in its text
 * @param tables those that came with it
 * @param forClickHouse whether ClickHouse's own engine runs it
 * @param planned its query's plan, if it took one to choose the engine
 */
public record SubmittedStatement(
    String sql,
    Statement statement,
    SessionState state,
    @Nullable InputStream data,
    List<EngineCall.TemporaryTable> tables,
    ResultForm form,
    boolean forClickHouse,
    MasterReply.@Nullable Planned planned) {
  SubmittedStatement in(SessionState other) {
    return new SubmittedStatement(
        sql, statement, other, data, tables, form, forClickHouse, planned);
  }

  SubmittedStatement with(MasterReply.Planned plan) {
    return new SubmittedStatement(sql, statement, state, data, tables, form, forClickHouse, plan);
  }

  /** Whether the result's last column is not the client's, and marks the row of totals. */
  public boolean marksTotals() {
    return planned != null
        && statement instanceof Statement.Select select
        && !select.isExplain()
        && select.find(Query.GroupBy.class).anyMatch(Query.GroupBy::withTotals);
  }

  /** See {@link MasterReply.Planned#presentation}. */
  public @Nullable SqlTemplate presentation() {
    return planned == null ? null : planned.presentation();
  }

  /** The whole text, less the settings that ClickHouse would not know. */
  public String forServer() {
    return statement.clauses().settings().keySet().stream().noneMatch(Settings::unknownToClickHouse)
        ? sql
        : TextEdits.withoutSettings(sql, statement.clauses(), Settings::unknownToClickHouse);
  }

  /** An INSERT whose rows come apart from its text, as Native blocks, for Weft to write. */
  public SubmittedStatement withBlocks(InputStream blocks) {
    InsertHead head = ((Statement.Insert) statement).head();
    InsertHead natively =
        new InsertHead(
            head.table(),
            head.columns(),
            head.clauses(),
            new InsertHead.Source.Format("Native"),
            sql.length(),
            head.onDuplicate());
    return new SubmittedStatement(
        sql, new Statement.Insert(sql, natively), state, blocks, tables, form, false, null);
  }

  /** With the file of its LOAD DATA. */
  public SubmittedStatement withData(InputStream file) {
    return new SubmittedStatement(
        sql, statement, state, file, tables, form, forClickHouse, planned);
  }
}
