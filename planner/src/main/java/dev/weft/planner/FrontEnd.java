package dev.weft.planner;

import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.bind.LiftedLiterals;
import dev.weft.planner.bind.QueryBinder;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.optimize.Simplification;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.planner.parse.QueryParser;
import dev.weft.planner.print.RowExpressions;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.validate.QueryValidator;
import dev.weft.sql.lexer.Token;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Takes a query from its text to a logical plan: parses, validates and binds it. */
final class FrontEnd {
  private final EngineFunctions functions;
  private final OutsideTables outside;

  FrontEnd(Engine engine) {
    this.functions = new EngineFunctions(engine);
    this.outside = new OutsideTables(engine);
  }

  /**
   * As many as possible of {@code tokens}, the statement's numbers and strings, become parameters.
   */
  BoundQuery bind(String sql, SessionState session, ListedTables tables, List<Token> tokens) {
    QueryParser.Parsed parsed =
        QueryParser.parse(sql, session.settings().get(Settings.SQL_DIALECT));
    boolean readsTableFunctions = !parsed.functions().isEmpty();

    Catalog catalog = parsed.functions().addTo(tables.catalog(), session, outside);
    Query query = QueryValidator.validate(parsed.query(), sql, session.database(), catalog);

    Variables variables = new Variables();
    LiftedLiterals literals =
        parsed.explain() || readsTableFunctions
            ? LiftedLiterals.none()
            : new LiftedLiterals(sql, tokens);
    QueryBinder.Result result =
        QueryBinder.bindForClient(query, functions, session, variables, literals);
    LogicalPlan plan = result.bound();
    Relations.scans(plan.relation()).forEach(scan -> scan.table().requireWhole());
    if (!tokens.isEmpty() && !readsTableFunctions && needsLiteralValues(plan.relation())) {
      return bind(sql, session, tables, List.of());
    }
    if (ListedTables.areReadBy(plan.relation())) {
      plan = plan.with(tables.inAnyCase(plan.relation()));
    }
    return new BoundQuery(
        plan,
        result.fields(),
        variables,
        literals,
        parsed.explain(),
        parsed.analyze(),
        readsTableFunctions);
  }

  /**
   * Whether literals choose the rows that the plan carries or asks a server for, and so cannot be
   * parameters.
   */
  private static boolean needsLiteralValues(Relation relation) {
    return ListedTables.areReadBy(relation)
        || Relations.scans(relation).anyMatch(scan -> scan.table().source().isPresent());
  }

  /**
   * The values of a bound query's parameters for another statement's numbers and strings, if its
   * plan can serve them.
   */
  Optional<List<Value>> parameters(
      LiftedLiterals literals, List<Token> tokens, SessionState session) {
    return literals.valuesFor(tokens, functions, session);
  }

  /** See {@link QueryPlanner#translate}. */
  List<String> translate(String select, SessionState session, Catalog catalog) {
    QueryParser.Parsed parsed =
        QueryParser.parse(select, session.settings().get(Settings.SQL_DIALECT));
    Query query = QueryValidator.validate(parsed.query(), select, session.database(), catalog);
    LogicalPlan bound =
        Simplification.apply(QueryBinder.bind(query, functions, session, new Variables()));
    return RowExpressions.print(bound.relation(), bound.columns(), session.user(), Instant.now());
  }
}
