package dev.weft.initiator.session;

import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.settings.UserVariables;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.function.Function;
import java.util.regex.Pattern;

/** What MySQL's ROW_COUNT() and FOUND_ROWS() tell of a session's earlier statements. */
public final class RowCounts {
  private static final Pattern NAMED = Pattern.compile("(?i)row_count|found_rows\\s*\\(");

  private boolean countsMatches;
  private long affected = -1;
  private long found;

  /** Whether an UPDATE affects the rows that it matches, and not only those that it changes. */
  public void countMatches(boolean matches) {
    countsMatches = matches;
  }

  /**
   * Only a statement that names them gets them, since plans are cached by their settings. It has no
   * count itself until it is {@link #done}.
   */
  SessionState begin(String sql, SessionState state) {
    long last = affected;
    affected = -1;
    return state.settings().get(Settings.SQL_DIALECT) == Dialect.MYSQL
            && state.settings().meanStandard()
            && NAMED.matcher(sql).find()
        ? state.with(UserVariables.withCounts(last, found, state.settings()))
        : state;
  }

  void done(Result.Done result) {
    affected = countsMatches ? result.rowsMatched() : result.rowsWritten();
  }

  /**
   * Notes the end of a query's rows.
   *
   * @param value evaluates an expression
   */
  void gave(long rows, Statement.Select select, Function<String, Expression.Literal> value) {
    found = rows;
    if (select
        .query()
        .outermost()
        .anyMatch(part -> part instanceof Query.Select one && one.foundRows() != null)) {
      Query body = select.query() instanceof Query.With with ? with.body() : select.query();
      if (body instanceof Query.Ordered ordered && ordered.limit() != null) {
        Span whole = select.query().span();
        found =
            Value.whole(
                value
                    .apply(
                        "SELECT COUNT(*) FROM ("
                            + new SqlPrinter(whole.dialect())
                                .print(whole.through(ordered.body().span()))
                            + ") AS weft_found")
                    .value());
      }
    }
  }
}
