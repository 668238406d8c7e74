package dev.weft.planner;

import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.TableKind;
import dev.weft.catalog.View;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.bind.LiftedLiterals;
import dev.weft.planner.bind.QueryBinder;
import dev.weft.planner.desugar.Desugarer;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Parameterization;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.planner.validate.QueryValidator;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The dialects {@code standard} and {@code mysql}: Weft desugars, validates and binds a query
 * itself.
 */
record StandardRules(EngineFunctions functions, OutsideTables outside) implements DialectRules {
  @Override
  public BoundQuery query(
      Query query,
      Planning planning,
      ListedTables tables,
      List<Expression.Literal> written,
      ResultForm form) {
    SessionState session = planning.session();
    String sql = query.span().sql();
    Desugarer.Result desugared = Desugarer.desugar(query);
    boolean readsTableFunctions = !desugared.functions().isEmpty();
    if (readsTableFunctions) {
      planning.serveOnce();
    }
    var resolved =
        QueryValidator.validate(
            desugared.query(),
            sql,
            session.database(),
            desugared.functions().addTo(tables.catalog(), session, outside));
    LiftedLiterals literals =
        written.isEmpty() || readsTableFunctions
            ? LiftedLiterals.none()
            : new LiftedLiterals(sql, written);
    QueryBinder.Result result = QueryBinder.bindForClient(resolved, functions, planning, literals);
    LogicalPlan plan = result.bound();
    if (!written.isEmpty() && !readsTableFunctions && needsLiteralValues(plan.relation())) {
      return query(query, planning, tables, List.of(), form);
    }
    return new BoundQuery(
        ListedTables.areReadBy(plan.relation())
            ? plan.with(tables.inAnyCase(plan.relation()))
            : plan,
        result.fields(),
        planning.variables(),
        new Lifted(literals, functions, session),
        null,
        result.declared());
  }

  /** It lives as long as a cached plan, and so holds no catalog. */
  private record Lifted(LiftedLiterals literals, EngineFunctions functions, SessionState session)
      implements Parameterization {
    private static final Catalog NO_TABLES = new Catalog(0, Map.of(), Map.of(), Map.of());

    @Override
    public BitSet free() {
      return literals.free();
    }

    @Override
    public List<Value> values() {
      return literals.values();
    }

    @Override
    public Optional<List<Value>> valuesFor(List<Expression.Literal> others) {
      return literals.valuesFor(
          others,
          functions,
          new Planning(
              session,
              NO_TABLES,
              null,
              (_, _) -> {
                throw new IllegalStateException("A literal reads no view");
              }));
    }
  }

  /**
   * Whether literals choose the rows that the plan carries or asks a server for, and so cannot be
   * parameters.
   */
  private static boolean needsLiteralValues(Relation relation) {
    return Relations.scans(relation)
        .anyMatch(scan -> !scan.table().kind().supports(TableKind.Pushdown.PARAMETERS));
  }

  @Override
  public LogicalPlan view(View view, Planning planning) {
    return bind(
        Parser.query(view.sql(), view.dialect()), view.database(), view.dialect(), planning);
  }

  LogicalPlan bind(Query query, String database, Dialect dialect, Planning planning) {
    return QueryBinder.bind(
        QueryValidator.validate(
            Desugarer.desugar(query).query(), query.span().sql(), database, planning.catalog()),
        functions,
        planning,
        dialect);
  }
}
