package dev.weft.plan.message;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.trust.Login;
import dev.weft.sql.mysql.MySqlType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is asked of a master. None of these, and none of their replies, holds table data. */
public sealed interface MasterRequest<R extends Reply> extends Request<R> {
  /**
   * Plans a SELECT, EXPLAIN, SHOW, DESCRIBE or EXISTS. The text has no SETTINGS or FORMAT clause
   * left.
   *
   * @param catalogVersion the sender's catalog version. Every live node has applied a change before
   *     it is acknowledged, so this one is recent enough
   * @param oversized the joins whose broadcasts an earlier run found far larger than estimated
   * @param system the tables of {@code system} that the text names, whose rows only the sender
   *     knows
   */
  record Plan(
      String sql,
      SessionState session,
      long catalogVersion,
      Set<Integer> oversized,
      List<SystemTable> system,
      ResultForm form)
      implements MasterRequest<MasterReply.Planned> {
    public Plan(String sql, SessionState session, long catalogVersion) {
      this(sql, session, catalogVersion, Set.of(), List.of(), ResultForm.ROWS);
    }
  }

  /**
   * @param scanned for a table that is too large to send, how the nodes scan it; otherwise null
   */
  record SystemTable(
      String name,
      List<Field> fields,
      List<List<Value>> rows,
      SqlTemplate.@Nullable History scanned) {
    public SystemTable(String name, List<Field> fields, List<List<Value>> rows) {
      this(name, fields, rows, null);
    }
  }

  /** Plans the SELECT of an INSERT, so that its rows stay on the nodes that make them. */
  record PlanUngathered(String sql, SessionState session)
      implements MasterRequest<MasterReply.Planned> {}

  /**
   * Carries out a CREATE, DROP, ALTER or the like. It returns once every live node has applied the
   * change.
   *
   * @param server the attached server that the asking node stands beside; or empty
   */
  record Define(String sql, SessionState session, String server)
      implements MasterRequest<Reply.Done> {
    public Define(String sql, SessionState session) {
      this(sql, session, "");
    }
  }

  /** The leader tells the other masters of DDL, and of the tables that are to be measured anew. */
  record Defined(Set<Long> tableIds) implements MasterRequest<Reply.Done> {}

  /** Has the leader refresh the catalog from the attached servers. */
  record Follow() implements MasterRequest<Reply.Done> {}

  /**
   * Has the master check the parts that a server has now against a table's sharding key. It fails
   * if a row is on the wrong shard.
   */
  record CheckParts(long tableId, String server) implements MasterRequest<Reply.Done> {}

  /**
   * Reports a commit, so that the statistics follow it.
   *
   * @param added the rows that the table has gained, or lost
   * @param touched the rows that were inserted, deleted or updated
   */
  record Written(long tableId, long added, long touched) implements MasterRequest<Reply.Done> {}

  /**
   * Checks an ALTER, a DELETE or an UPDATE of a table with buckets, and says what the nodes must do
   * for it.
   */
  record PlanChange(String sql, SessionState session)
      implements MasterRequest<MasterReply.ChangePlan> {}

  /**
   * Commits an ALTER to the catalog, if its plan still holds. It returns as {@link Define} does.
   *
   * @param witnesses paths in ZooKeeper that must exist: they show that the sender has kept inserts
   *     out
   * @param prepared the change under whose id every node has finished its copies; or null
   */
  record CommitChange(
      String sql,
      SessionState session,
      MasterReply.ChangePlan plan,
      List<String> witnesses,
      @Nullable String prepared)
      implements MasterRequest<Reply.Done> {}

  /** Reports that a scan gave {@code factor} times the rows that its plan had estimated. */
  record Misjudged(Login login, Caption.Guess guess, double factor)
      implements MasterRequest<Reply.Done> {}

  /**
   * Has ClickHouse's SQL written for expressions, in the session's dialect, over a row of these
   * columns.
   */
  record Translate(List<String> expressions, List<Input> columns, SessionState session)
      implements MasterRequest<MasterReply.Translated> {
    /**
     * @param declared null unless the column has one of MySQL's types
     */
    public record Input(String name, Type type, @Nullable MySqlType declared) {}
  }

  /** Resolves the head of an INSERT. No columns means all that take a value. */
  record Insert(String database, String table, List<String> columns, SessionState session)
      implements MasterRequest<MasterReply.InsertTarget> {}

  /**
   * Ends a refresh: gives a table the rows of one in a temporary database, in place of its own.
   *
   * @param targetId the table's id when the other was made like it
   */
  record Swap(long targetId, long filledId, SessionState session)
      implements MasterRequest<Reply.Done> {}

  /** Drops a temporary database whose session has ended. */
  record DropTemporary(String database) implements MasterRequest<Reply.Done> {}

  /** Carries out SET GLOBAL. The initiator has checked the values. */
  record SetGlobals(Set<String> removed, Map<String, String> added, SessionState session)
      implements MasterRequest<Reply.Done> {}
}
