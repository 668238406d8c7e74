package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.View;
import dev.weft.plan.message.ResultForm;
import dev.weft.planner.clickhouse.ClickHouseBinder;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Planning;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The dialect {@code clickhouse}. Where ClickHouse has no such construct, a query means what the
 * standard says.
 */
record ClickHouseRules(ClickHouseBinder binder, StandardRules standard) implements DialectRules {
  @Override
  public BoundQuery query(
      Query query,
      Planning planning,
      ListedTables tables,
      List<Expression.Literal> literals,
      ResultForm form) {
    try {
      ClickHouseBinder.Result result = binder.query(query, planning, literals, form);
      return new BoundQuery(
          result.plan(),
          result.fields(),
          planning.variables(),
          result.literals(),
          result.presentation(),
          Map.of());
    } catch (WeftException refusal) {
      if (!isBeyondClickHouse(refusal, query)) {
        throw refusal;
      }
      try {
        return standard.query(query, planning, tables, List.of(), form);
      } catch (WeftException _) {
        throw refusal;
      }
    }
  }

  private static boolean isBeyondClickHouse(WeftException refusal, Query query) {
    return switch (refusal.clickHouseName()) {
      case "SYNTAX_ERROR", "UNKNOWN_FUNCTION" -> true;
      case "NOT_IMPLEMENTED", "UNSUPPORTED_METHOD" ->
          refusal.getMessage().matches("(?s).*(Correlated|[Ll]ateral).*");
      default -> query.find(TableExpression.Item.class).anyMatch(TableExpression.Item::lateral);
    };
  }

  @Override
  public LogicalPlan view(View view, Planning planning) {
    return binder.view(view, planning);
  }

  /** A view may hold a query that only ClickHouse's own engine can run. */
  @Override
  public Optional<List<Field>> columns(Query query, Planning planning) {
    return Optional.of(binder.columns(query, planning));
  }
}
