package dev.weft.initiator.session;

import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.InsertHead;
import dev.weft.plan.statement.OwnSettings;
import dev.weft.plan.statement.Statement;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement as a client sent it.
 *
 * @param state the session's, with whatever the request and the text change for themselves alone
 * @param data an INSERT's rows, if they are not in its text
 * @param tables those that came with it
 * @param forClickHouse whether ClickHouse's own engine runs it
 */
public record SubmittedStatement(
    String sql,
    Statement statement,
    SessionState state,
    @Nullable InputStream data,
    List<EngineCall.TemporaryTable> tables,
    boolean forClickHouse) {
  /** The whole text, less the settings that ClickHouse would not know. */
  public String forServer() {
    Map<String, String> own =
        switch (statement) {
          case Statement.Reading reading -> reading.clauses().settings();
          case Statement.Insert insert -> insert.head().settings();
          default -> Map.of();
        };
    if (own.keySet().stream().noneMatch(Settings::unknownToClickHouse)) {
      return sql;
    }
    int end =
        statement instanceof Statement.Insert(_, InsertHead head)
                && !(head.source() instanceof InsertHead.Source.Select)
            ? head.dataStart()
            : sql.length();
    return OwnSettings.blanked(sql.substring(0, end), state.settings().get(Settings.SQL_DIALECT))
        + sql.substring(end);
  }

  /** An INSERT whose rows come apart from its text, as Native blocks, for Weft to write. */
  public SubmittedStatement withBlocks(InputStream blocks) {
    InsertHead head = ((Statement.Insert) statement).head();
    InsertHead natively =
        new InsertHead(
            head.database(),
            head.table(),
            head.columns(),
            head.settings(),
            new InsertHead.Source.Format("Native"),
            sql.length());
    return new SubmittedStatement(
        sql, new Statement.Insert(sql, natively), state, blocks, tables, false);
  }
}
