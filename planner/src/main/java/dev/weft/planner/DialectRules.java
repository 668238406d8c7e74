package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.catalog.View;
import dev.weft.plan.message.ResultForm;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Planning;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.util.List;
import java.util.Optional;

/** What queries mean in one dialect. Below it, a plan is explicit and has no dialect. */
interface DialectRules {
  /**
   * Binds a query for a client.
   *
   * @param literals the statement's numbers and strings, as many as possible of which become
   *     parameters
   */
  BoundQuery query(
      Query query,
      Planning planning,
      ListedTables tables,
      List<Expression.Literal> literals,
      ResultForm form);

  LogicalPlan view(View view, Planning planning);

  /** The names and types of a query's columns, if they can be told without a plan. */
  default Optional<List<Field>> columns(Query query, Planning planning) {
    return Optional.empty();
  }
}
