package dev.weft.master;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Statement;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Where the cluster's tables are: in its nodes, or on attached servers. It is safe for many
 * threads.
 */
public interface Tables extends AutoCloseable {
  /**
   * Makes a plan from what the session may see of a catalog; perhaps twice, if that proves out of
   * date.
   */
  MasterReply.Planned plan(
      SessionState session,
      Catalog catalog,
      Function<PlanningSnapshot, MasterReply.Planned> planner);

  MasterReply.InsertTarget resolve(MasterRequest.Insert head);

  /**
   * Carries out DDL, and gives the ids of the tables whose statistics it has outdated.
   *
   * @param server the attached server that the asking node stands beside; or empty
   */
  Set<Long> define(Statement.Definition statement, SessionState session, String server);

  /** Invalidates statistics after {@link #define} ran on another master. */
  void defined(Set<Long> tableIds);

  /** Refuses a user who may not change what all users share. */
  void requireAdministrator(SessionState session);

  /** Commits a change that concerns no table. */
  void configure(Consumer<CatalogDraft> edit);

  /** Has the statistics follow a commit. It does not block. */
  void written(MasterRequest.Written news);

  /** For an ALTER, a DELETE or an UPDATE that the nodes carry out. */
  default MasterReply.ChangePlan planChange(Statement.Definition statement, SessionState session) {
    throw new IllegalStateException("Only tables with buckets are changed so");
  }

  default void commitChange(Statement.Definition statement, MasterRequest.CommitChange request) {
    throw new IllegalStateException("Only tables with buckets are changed so");
  }

  /** Corrects the estimates that a user's plans are made from. It does not block. */
  void correct(MasterRequest.Misjudged report);

  @Override
  void close();
}
