package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.clickhouse.ClickHouseBinder;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.optimize.Simplification;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.planner.print.RowExpressions;
import dev.weft.sql.Dialect;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a query from its syntax tree to a logical plan, by the rules of its dialect. */
final class FrontEnd {

  private final StandardRules standard;
  private final ClickHouseRules clickHouse;

  FrontEnd(Engine engine) {
    OutsideTables outside = new OutsideTables(engine);
    EngineFunctions functions = new EngineFunctions(engine);
    this.standard = new StandardRules(functions, outside);
    this.clickHouse =
        new ClickHouseRules(new ClickHouseBinder(engine, functions, outside), standard);
  }

  /** Begins the binding of one statement. */
  Planning begin(SessionState session, Catalog catalog, @Nullable UserServer server) {
    return new Planning(
        session, catalog, server, (view, planning) -> rules(view.dialect()).view(view, planning));
  }

  /** See {@link DialectRules#query}. */
  BoundQuery bind(
      Query query,
      Planning planning,
      ListedTables tables,
      List<Expression.Literal> literals,
      ResultForm form) {
    BoundQuery bound = rules(planning).query(query, planning, tables, literals, form);
    Relations.scans(bound.plan().relation()).forEach(scan -> scan.table().requireWhole());
    return bound;
  }

  /** See {@link DialectRules#columns}. */
  Optional<List<Field>> columns(Query query, Planning planning) {
    return rules(planning).columns(query, planning);
  }

  /** See {@link QueryPlanner#translate}. */
  List<String> translate(Query.Select select, SessionState session, Catalog catalog) {
    LogicalPlan bound =
        Simplification.apply(
            standard.bind(
                select,
                session.database(),
                session.settings().get(Settings.SQL_DIALECT),
                begin(session, catalog, null)));
    return RowExpressions.print(bound.relation(), bound.columns(), session.user(), Instant.now());
  }

  private DialectRules rules(Planning planning) {
    return rules(planning.session().settings().get(Settings.SQL_DIALECT));
  }

  private DialectRules rules(Dialect dialect) {
    return switch (dialect) {
      case CLICKHOUSE -> clickHouse;
      case STANDARD, MYSQL -> standard;
    };
  }
}
