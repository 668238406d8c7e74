package dev.weft.planner;

import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.TableKind;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.bind.LiftedLiterals;
import dev.weft.planner.bind.QueryBinder;
import dev.weft.planner.desugar.Desugarer;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.optimize.Simplification;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.planner.print.RowExpressions;
import dev.weft.planner.validate.QueryValidator;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Takes a query from its syntax tree to a logical plan: desugars, validates and binds it. */
final class FrontEnd {
  private final EngineFunctions functions;
  private final OutsideTables outside;

  FrontEnd(Engine engine) {
    this.functions = new EngineFunctions(engine);
    this.outside = new OutsideTables(engine);
  }

  /**
   * As many as possible of {@code written}, the statement's numbers and strings, become parameters.
   */
  BoundQuery bind(
      Query statement,
      SessionState session,
      ListedTables tables,
      List<Expression.Literal> written) {
    Query.Explain explain = statement instanceof Query.Explain wrapper ? wrapper : null;
    if (explain != null
        && (!explain.options().isEmpty()
            || !(explain.kind().isEmpty() || explain.kind().equals("ANALYZE")))) {
      throw Desugarer.unsupported(
          explain.span(),
          explain.options().isEmpty() ? "EXPLAIN " + explain.kind() : "An option of EXPLAIN");
    }
    String sql = statement.span().sql();
    Desugarer.Result parsed = Desugarer.desugar(explain == null ? statement : explain.query());
    boolean readsTableFunctions = !parsed.functions().isEmpty();

    Catalog catalog = parsed.functions().addTo(tables.catalog(), session, outside);
    var query = QueryValidator.validate(parsed.query(), sql, session.database(), catalog);

    Variables variables = new Variables();
    LiftedLiterals literals =
        explain != null || readsTableFunctions
            ? LiftedLiterals.none()
            : new LiftedLiterals(sql, written);
    QueryBinder.Result result =
        QueryBinder.bindForClient(query, functions, session, variables, literals);
    LogicalPlan plan = result.bound();
    Relations.scans(plan.relation()).forEach(scan -> scan.table().requireWhole());
    if (!written.isEmpty() && !readsTableFunctions && needsLiteralValues(plan.relation())) {
      return bind(statement, session, tables, List.of());
    }
    if (ListedTables.areReadBy(plan.relation())) {
      plan = plan.with(tables.inAnyCase(plan.relation()));
    }
    return new BoundQuery(
        plan,
        result.fields(),
        variables,
        literals,
        explain != null,
        explain != null && explain.kind().equals("ANALYZE"),
        readsTableFunctions);
  }

  /**
   * Whether literals choose the rows that the plan carries or asks a server for, and so cannot be
   * parameters.
   */
  private static boolean needsLiteralValues(Relation relation) {
    return Relations.scans(relation)
        .anyMatch(scan -> !scan.table().kind().supports(TableKind.Pushdown.PARAMETERS));
  }

  /**
   * The values of a bound query's parameters for another statement's numbers and strings, if its
   * plan can serve them.
   */
  Optional<List<Value>> parameters(
      LiftedLiterals literals, List<Expression.Literal> written, SessionState session) {
    return literals.valuesFor(written, functions, session);
  }

  /** See {@link QueryPlanner#translate}. */
  List<String> translate(Query.Select select, SessionState session, Catalog catalog) {
    var query =
        QueryValidator.validate(
            Desugarer.desugar(select).query(), select.span().sql(), session.database(), catalog);
    LogicalPlan bound =
        Simplification.apply(QueryBinder.bind(query, functions, session, new Variables()));
    return RowExpressions.print(bound.relation(), bound.columns(), session.user(), Instant.now());
  }
}
