package dev.weft.initiator.session;

import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Statement;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** The statements, names and system tables that only one kind of cluster has. Its methods block. */
public interface ClusterStatements {
  /** An attached cluster's servers have their own. */
  ClusterStatements NONE = new ClusterStatements() {};

  /** The text that runs in a statement's place. */
  default String expand(String sql, Statement statement, SessionState state) {
    return sql;
  }

  /**
   * @param usual runs the statement as on any cluster
   */
  default Result execute(
      SubmittedStatement submitted, Session session, Execution execution, Supplier<Result> usual) {
    return usual.get();
  }

  /** Waits while another session has locked one of a query's tables for writing. */
  default void awaitReadable(
      Statement.Select query, Session session, SessionState state, Execution execution) {}

  /** The tables of {@code system} whose rows it gathers, by their names. */
  default Map<String, Function<SessionState, MasterRequest.SystemTable>> systemTables() {
    return Map.of();
  }
}
