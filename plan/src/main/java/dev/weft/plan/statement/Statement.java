package dev.weft.plan.statement;

import dev.weft.block.error.WeftException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What kind of statement a text is, with as much of it parsed as an initiator needs. */
public sealed interface Statement {
  /** A statement that gives rows. */
  sealed interface Reading extends Statement {
    Clauses clauses();
  }

  /**
   * A SELECT in any of its forms, or an EXPLAIN.
   *
   * @param sql the text before the clauses, unchanged
   * @param unlimited whether it is a SELECT with no LIMIT of its own
   */
  record Query(String sql, Clauses clauses, boolean unlimited) implements Reading {}

  /** A SHOW, DESCRIBE or EXISTS that a master answers. */
  record Show(String sql, Clauses clauses) implements Reading {}

  /**
   * A SHOW about sessions. The initiator answers all but VARIABLES.
   *
   * @param sql the text before the clauses
   * @param pattern the LIKE of SETTINGS
   */
  record ShowState(Subject subject, String sql, String pattern, Clauses clauses)
      implements Reading {}

  enum Subject {
    PROCESSLIST,
    VARIABLES,
    SETTINGS,
    CHANGED_SETTINGS,
    WARNINGS,
    WARNING_COUNT
  }

  /** A statement that changes the catalog or a table's storage, through a master. */
  record Definition(String sql) implements Statement {}

  record Insert(String sql, InsertHead head) implements Statement {}

  record Assign(List<Assignment> assignments) implements Statement {
    public boolean isGlobal() {
      return assignments.stream().anyMatch(item -> item.scope() == Assignment.Scope.GLOBAL);
    }
  }

  record Use(String database) implements Statement {}

  /** Stops a connection's statement and, if {@code disconnect}, the connection too. */
  record Kill(Assignment.Term connectionId, boolean disconnect) implements Statement {}

  record KillQuery(String queryId) implements Statement {}

  /**
   * A text that Weft cannot classify, which ClickHouse may yet run.
   *
   * @param refusal the answer wherever it does not go to ClickHouse
   */
  record Unknown(WeftException refusal) implements Statement {}

  /** A statement about transactions, of which Weft has only the form. */
  sealed interface Transacting extends Statement {}

  /**
   * @param readOnly null if it does not say
   */
  record Begin(@Nullable Boolean readOnly) implements Transacting {}

  /** SET TRANSACTION without a scope, which holds for one transaction. */
  record NextTransaction(@Nullable Boolean readOnly) implements Transacting {}

  /** COMMIT or ROLLBACK. A chain begins the next transaction at once. */
  record End(boolean rollback, boolean chain) implements Transacting {}

  record Savepoint(String name) implements Transacting {}

  record RollbackTo(String savepoint) implements Transacting {}

  record Release(String savepoint) implements Transacting {}

  /** Nothing but comments. */
  record Empty() implements Statement {}
}
