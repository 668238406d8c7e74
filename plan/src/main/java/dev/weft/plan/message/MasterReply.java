package dev.weft.plan.message;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.SqlTemplate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a master answers. */
public sealed interface MasterReply extends Reply {
  /**
   * A plan.
   *
   * @param literals this statement's values for the plan's literal parameters
   * @param analysis under EXPLAIN ANALYZE, the lines to give in place of the rows; otherwise none
   * @param presentation the statement by which the initiator's ClickHouse formats the rows; null if
   *     it selects them as they are
   */
  record Planned(
      PhysicalPlan plan,
      List<Value> literals,
      List<ExplainLine> analysis,
      @Nullable SqlTemplate presentation)
      implements MasterReply {
    public Planned(PhysicalPlan plan) {
      this(plan, List.of(), List.of(), null);
    }
  }

  /**
   * The table of an INSERT.
   *
   * @param columns the exact names of the columns that it gives values for
   * @param oneSender whether its copies stay equal only if all get the rows in the same order
   */
  record InsertTarget(long catalogVersion, long tableId, List<String> columns, boolean oneSender)
      implements MasterReply {}

  /**
   * For each expression, its SQL and its type. The SQL has the current time, as a DateTime64(6),
   * under the name {@link #NOW}.
   */
  record Translated(List<String> expressions, List<Type> types) implements MasterReply {
    public static final String NOW = "weft_now";
  }

  /**
   * How to carry out an ALTER, a DELETE or an UPDATE. With neither change, only the catalog
   * changes.
   *
   * @param mutation preferred, if there are both. With a lookup, its assignments only name their
   *     columns, and its condition may hold in more rows than change
   * @param exclusive whether no insert into the table may be open at the commit
   * @param transfer if it is there, it is all that the statement does
   */
  record ChangePlan(
      long catalogVersion,
      long tableId,
      TableChange.@Nullable Mutation mutation,
      TableChange.@Nullable Rewrite rewrite,
      boolean exclusive,
      @Nullable Transfer transfer,
      @Nullable Lookup lookup,
      @Nullable NewKeys keys)
      implements MasterReply {
    public ChangePlan(
        long catalogVersion,
        long tableId,
        TableChange.@Nullable Mutation mutation,
        TableChange.@Nullable Rewrite rewrite,
        boolean exclusive,
        @Nullable Transfer transfer) {
      this(catalogVersion, tableId, mutation, rewrite, exclusive, transfer, null, null);
    }

    /**
     * What must precede the commit of an ALTER that gives a table keys, or changes them.
     *
     * @param searches by the names of unique keys, a query in MySQL's dialect that gives the values
     *     of a repeated one
     * @param restartsCounter whether the AUTO_INCREMENT counter is to be made anew
     */
    public record NewKeys(Map<String, String> searches, boolean restartsCounter) {}

    /**
     * The query that finds the rows of a DELETE or an UPDATE.
     *
     * @param query in the statement's dialect. Its columns are a constant, the keys and the new
     *     values
     * @param keys the columns on which a row's fate depends
     * @param assigned the columns that the query gives values for. The mutation's further ones are
     *     MySQL's generated columns and those with ON UPDATE
     * @param limited whether just as many rows may change as the query gives
     */
    public record Lookup(String query, List<String> keys, List<String> assigned, boolean limited) {}

    /**
     * Rows that go from one table to another in one commit.
     *
     * @param dropping its condition chooses the rows
     * @param clearedId the one of the two tables that loses the rows which it had; 0 for neither
     */
    public record Transfer(
        long sourceId, long targetId, TableChange.Mutation dropping, long clearedId) {}
  }
}
