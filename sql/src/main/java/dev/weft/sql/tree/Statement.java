package dev.weft.sql.tree;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The root of a syntax tree. */
public sealed interface Statement {
  /** The SETTINGS and FORMAT clauses of the statement as a whole. */
  default Clauses clauses() {
    return Clauses.NONE;
  }

  /** A statement that gives rows. */
  sealed interface Reading extends Statement, Node {
    /**
     * The text before the clauses. Blanks stand for any statement around it, so that positions
     * hold.
     */
    String sql();
  }

  /** A query in any of its forms, or an EXPLAIN. */
  record Select(Span span, String sql, Query query, Clauses clauses) implements Reading {
    public boolean isExplain() {
      return span.sql().regionMatches(true, span.start(), "EXPLAIN", 0, 7);
    }

    /** Whether it is known to be a query with no LIMIT of its own. */
    public boolean isUnlimited() {
      return query
          .outermost()
          .noneMatch(
              part ->
                  switch (part) {
                    case Query.Explain _, Query.Opaque _ -> true;
                    case Query.Select select -> select.top() != null;
                    case Query.Ordered ordered ->
                        ordered.limitBy() != null
                            || (ordered.limit() != null && ordered.limit().count() != null);
                    case Query.With _,
                        Query.SetOperation _,
                        Query.Values _,
                        Query.Parenthesized _ ->
                        false;
                  });
    }
  }

  /** A SHOW, DESCRIBE or EXISTS that the catalog answers. */
  record Show(Span span, String sql, Inquiry inquiry, Clauses clauses) implements Reading {}

  /**
   * A SHOW about sessions, which the initiator answers.
   *
   * @param pattern the LIKE of SETTINGS
   */
  record ShowState(Span span, String sql, Subject subject, String pattern, Clauses clauses)
      implements Reading {}

  enum Subject {
    PROCESSLIST,
    SETTINGS,
    CHANGED_SETTINGS,
    WARNINGS,
    WARNING_COUNT,
    ERRORS,
    ERROR_COUNT
  }

  /**
   * A statement that changes the catalog or a table's storage, through a master.
   *
   * @param refusal why only an attached server can run it, if it has a part that the tree leaves
   *     out
   */
  record Definition(
      Span span, Ddl ddl, Ddl.@Nullable OnCluster onCluster, @Nullable WeftException refusal)
      implements Statement {
    public String sql() {
      return span.sql();
    }

    /** The tree, if it is the whole statement. */
    public Ddl requireWhole() {
      if (refusal != null) {
        throw refusal;
      }
      return ddl;
    }

    /** The same, for a statement that Weft itself carries out on an attached cluster. */
    public Ddl requireOwn() {
      if (onCluster != null && !(ddl instanceof Ddl.Opaque)) {
        throw onCluster
            .span()
            .error(
                ErrorCode.NOT_IMPLEMENTED,
                "ON CLUSTER is not needed, since every statement reaches all nodes; leave it out");
      }
      return requireWhole();
    }
  }

  record Insert(String sql, InsertHead head) implements Statement {
    @Override
    public Clauses clauses() {
      return head.clauses();
    }
  }

  /**
   * {@code INSERT ... FROM INFILE}, which a client turns into an INSERT with data.
   *
   * @param clause from FROM to the file's name
   */
  record InsertFile(Span clause, String path, boolean namesFormat) implements Statement {}

  record Assign(List<Assignment> assignments) implements Statement {
    public boolean isGlobal() {
      return assignments.stream().anyMatch(item -> item.scope() == Assignment.Scope.GLOBAL);
    }
  }

  record Use(String database) implements Statement {}

  /**
   * {@code INSERT INTO FUNCTION ... SELECT}.
   *
   * @param clauses the settings before the query, and those that end it
   */
  record Export(Expression.Call function, Select query, Clauses clauses) implements Statement {}

  /**
   * One of ClickHouse's SYSTEM statements.
   *
   * @param words those between SYSTEM and the names, in capitals
   * @param names none for all that the action can concern
   */
  record Maintenance(Span span, Action action, String words, List<Expression.Name> names)
      implements Statement {
    public enum Action {
      SWITCH_MERGES,
      CLEAR_CACHE,
      FLUSH,
      RELOAD_DICTIONARY,
      REFRESH_VIEW,
      WAIT_VIEW,
      STOP_VIEW,
      START_VIEW
    }
  }

  /** Stops a connection's statement and, if {@code disconnect}, the connection too. */
  record Kill(Assignment.Term connectionId, boolean disconnect) implements Statement {}

  record KillQuery(String queryId) implements Statement {}

  /**
   * A text of which the grammar does not even know the kind. Only an attached server may take it.
   *
   * @param refusal the answer anywhere else
   */
  record Opaque(WeftException refusal) implements Statement {}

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

  /** LOCK TABLES; or, with no names, UNLOCK TABLES. Either ends the session's earlier locks. */
  record Lock(List<Expression.Name> read, List<Expression.Name> written) implements Transacting {}

  record Savepoint(String name) implements Transacting {}

  record RollbackTo(String savepoint) implements Transacting {}

  record Release(String savepoint) implements Transacting {}

  /** Nothing but comments. */
  record Empty() implements Statement {}
}
