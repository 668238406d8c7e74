package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.desugar.Desugarer;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.Parameterization;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.views.FreshViews;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes a query from its syntax tree to a physical plan: the {@link FrontEnd} binds it, and the
 * {@link BackEnd} optimizes, distributes and lowers it.
 */
public final class QueryPlanner {

  private final Statistics statistics;
  private final @Nullable UserServer server;
  private final FrontEnd frontEnd;
  private final ViewPlanner viewPlanner;
  private final FreshViews views;
  private final Phase.Listener listener;

  public QueryPlanner(Statistics statistics, Engine engine) {
    this(statistics, new FrontEnd(engine));
  }

  private QueryPlanner(Statistics statistics, FrontEnd frontEnd) {
    this(
        statistics,
        null,
        frontEnd,
        new ViewPlanner(frontEnd),
        FreshViews.NONE,
        Phase.Listener.NONE);
  }

  private QueryPlanner(
      Statistics statistics,
      @Nullable UserServer server,
      FrontEnd frontEnd,
      ViewPlanner viewPlanner,
      FreshViews views,
      Phase.Listener listener) {
    this.viewPlanner = viewPlanner;
    this.views = views;
    this.server = server;
    this.statistics = statistics;
    this.frontEnd = frontEnd;
    this.listener = listener;
  }

  public QueryPlanner with(Statistics other) {
    return new QueryPlanner(other, server, frontEnd, viewPlanner, views, listener);
  }

  public QueryPlanner asking(@Nullable UserServer other) {
    return new QueryPlanner(statistics, other, frontEnd, viewPlanner, views, listener);
  }

  public QueryPlanner reading(FreshViews others) {
    return new QueryPlanner(statistics, server, frontEnd, viewPlanner, others, listener);
  }

  QueryPlanner reportingTo(Phase.Listener other) {
    return new QueryPlanner(statistics, server, frontEnd, viewPlanner, views, other);
  }

  /** For EXPLAIN, a plan whose rows describe the query's. */
  public PhysicalPlan plan(Query query, SessionState session, Catalog catalog) {
    return plan(query, session, new ListedTables(catalog));
  }

  public PhysicalPlan plan(Query query, SessionState session, ListedTables tables) {
    return plan(query, session, Set.of(), tables, List.of(), ResultForm.ROWS, true)
        .planned()
        .plan();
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
        request.form(),
        true);
  }

  /**
   * A plan whose stage 0 stays on the nodes where the rows are made, for them to write from there.
   */
  public PhysicalPlan planUngathered(Query query, SessionState session, Catalog catalog) {
    return plan(
            query,
            session,
            Set.of(),
            new ListedTables(catalog),
            List.of(),
            ResultForm.INSERTED,
            false)
        .planned()
        .plan();
  }

  /** The names and types of the columns that a view of this query has. */
  public List<Field> columns(Query query, SessionState session, Catalog catalog) {
    return frontEnd
        .columns(query, frontEnd.begin(session, catalog, server))
        .orElseGet(() -> plan(query, session, catalog).fields());
  }

  /**
   * ClickHouse's SQL for each column of {@code SELECT expressions FROM table}, over the table's own
   * column names.
   */
  public List<String> translate(Query.Select select, SessionState session, Catalog catalog) {
    return frontEnd.translate(select, session, catalog);
  }

  /** The same for rows that are in no table. */
  public MasterReply.Translated translate(MasterRequest.Translate request) {
    return frontEnd.translate(request);
  }

  private PlanTemplate plan(
      Query statement,
      SessionState session,
      Set<Integer> oversized,
      ListedTables tables,
      List<Expression.Literal> literals,
      ResultForm form,
      boolean gathered) {
    Query.Explain explain =
        statement instanceof Query.Explain wrapper ? requirePlain(wrapper) : null;
    Planning planning = frontEnd.begin(session, tables.catalog(), server);
    Query written = explain == null ? statement : explain.query();
    Optional<ViewPlanner.Result> viewed =
        views.views().isEmpty()
            ? Optional.empty()
            : viewPlanner.rewrite(frontEnd.bind(written, planning, tables, List.of(), form), views);
    BoundQuery query =
        viewed
            .map(ViewPlanner.Result::query)
            .orElseGet(
                () ->
                    frontEnd.bind(
                        written, planning, tables, explain == null ? literals : List.of(), form));
    BackEnd.Result result =
        new BackEnd(query, tables, session.settings(), listener)
            .plan(statistics, oversized, gathered);
    MasterReply.Planned planned =
        explain == null
            ? new MasterReply.Planned(
                result.plan(), query.literals().values(), List.of(), query.presentation())
            : explained(
                result.plan(),
                Relations.concatenate(
                    viewed.stream()
                        .flatMap(found -> found.views().stream())
                        .map(
                            view ->
                                new ExplainLine(
                                    "Answered from the materialized view " + view,
                                    0,
                                    ExplainLine.DETAIL))
                        .toList(),
                    result.explanation().get()),
                explain.kind().equals("ANALYZE"));
    if (!planning.isCacheable()) {
      return PlanTemplate.once(planned);
    }
    if (explain != null) {
      return PlanTemplate.fixed(planned);
    }
    // A cached template must not keep the logical plans alive, so it captures only these two.
    Parameterization lifted = query.literals();
    Predicate<List<Value>> similar = result.similarLiterals();
    return new PlanTemplate(
        planned, lifted.free(), others -> lifted.valuesFor(others).filter(similar));
  }

  private static Query.Explain requirePlain(Query.Explain explain) {
    if (!explain.isPlain()) {
      throw Desugarer.unsupported(
          explain.span(),
          explain.options().isEmpty() ? "EXPLAIN " + explain.kind() : "An option of EXPLAIN");
    }
    return explain;
  }

  private static MasterReply.Planned explained(
      PhysicalPlan plan, List<ExplainLine> lines, boolean analyze) {
    return analyze
        ? new MasterReply.Planned(plan, List.of(), lines, null)
        : new MasterReply.Planned(
            PhysicalPlan.ofRows(
                plan.catalogVersion(),
                List.of(new Field("explain", Types.STRING)),
                lines.stream().map(line -> List.of(Value.of(line.text()))).toList()));
  }
}
