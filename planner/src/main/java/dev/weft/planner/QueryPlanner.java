package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.bind.LiftedLiterals;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.listing.ListedTables;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Takes a query from its syntax tree to a physical plan: the {@link FrontEnd} binds it, and the
 * {@link BackEnd} optimizes, distributes and lowers it.
 */
public final class QueryPlanner {
  private final Statistics statistics;
  private final FrontEnd frontEnd;
  private final Phase.Listener listener;

  public QueryPlanner(Statistics statistics, Engine engine) {
    this(statistics, new FrontEnd(engine), Phase.Listener.NONE);
  }

  private QueryPlanner(Statistics statistics, FrontEnd frontEnd, Phase.Listener listener) {
    this.statistics = statistics;
    this.frontEnd = frontEnd;
    this.listener = listener;
  }

  public QueryPlanner with(Statistics other) {
    return new QueryPlanner(other, frontEnd, listener);
  }

  QueryPlanner reportingTo(Phase.Listener other) {
    return new QueryPlanner(statistics, frontEnd, other);
  }

  /** For EXPLAIN, a plan whose rows describe the query's. */
  public PhysicalPlan plan(Query query, SessionState session, Catalog catalog) {
    return plan(query, session, new ListedTables(catalog));
  }

  public PhysicalPlan plan(Query query, SessionState session, ListedTables tables) {
    return plan(query, session, Set.of(), tables, List.of(), true).planned().plan();
  }

  /** A plan in which as many as possible of the statement's numbers and strings are parameters. */
  public PlanTemplate template(
      Query query, MasterRequest.Plan request, Catalog catalog, List<Expression.Literal> literals) {
    return plan(
        query,
        request.session(),
        request.oversized(),
        new ListedTables(catalog).withSystem(request.system()),
        literals,
        true);
  }

  /**
   * A plan whose stage 0 stays on the nodes where the rows are made, for them to write from there.
   */
  public PhysicalPlan planUngathered(Query query, SessionState session, Catalog catalog) {
    return plan(query, session, Set.of(), new ListedTables(catalog), List.of(), false)
        .planned()
        .plan();
  }

  /**
   * ClickHouse's SQL for each column of {@code SELECT expressions FROM table}, over the table's own
   * column names.
   */
  public List<String> translate(Query.Select select, SessionState session, Catalog catalog) {
    return frontEnd.translate(select, session, catalog);
  }

  private PlanTemplate plan(
      Query written,
      SessionState session,
      Set<Integer> oversized,
      ListedTables tables,
      List<Expression.Literal> literals,
      boolean gathered) {
    BoundQuery query = frontEnd.bind(written, session, tables, literals);
    BackEnd.Result result =
        new BackEnd(query, tables, session.settings(), listener)
            .plan(statistics, oversized, gathered);
    return template(query, result, session);
  }

  /** Says which other statements the plan serves. */
  private PlanTemplate template(BoundQuery query, BackEnd.Result result, SessionState session) {
    MasterReply.Planned plain =
        query.explain()
            ? explained(result.plan(), result.explanation().get(), query.analyze())
            : new MasterReply.Planned(result.plan());
    if (query.readsTableFunctions()) {
      // The source may have other columns next time.
      return PlanTemplate.once(plain);
    }
    if (query.explain()) {
      return PlanTemplate.fixed(plain);
    }
    // A cached template must not keep the logical plans alive, so it captures only these two.
    LiftedLiterals literals = query.literals();
    Predicate<List<Value>> similar = result.similarLiterals();
    return new PlanTemplate(
        new MasterReply.Planned(result.plan(), literals.values(), List.of()),
        literals.free(),
        others -> frontEnd.parameters(literals, others, session).filter(similar));
  }

  private static MasterReply.Planned explained(
      PhysicalPlan plan, List<ExplainLine> lines, boolean analyze) {
    return analyze
        ? new MasterReply.Planned(plan, List.of(), lines)
        : new MasterReply.Planned(
            PhysicalPlan.ofRows(
                plan.catalogVersion(),
                List.of(new Field("explain", Types.STRING)),
                lines.stream().map(line -> List.of(Value.of(line.text()))).toList()));
  }
}
