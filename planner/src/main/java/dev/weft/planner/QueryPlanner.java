package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.bind.LiftedLiterals;
import dev.weft.planner.bind.QueryBinder;
import dev.weft.planner.decorrelate.Decorrelator;
import dev.weft.planner.distribute.Distributor;
import dev.weft.planner.distribute.RuntimeFilters;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.ColumnPruning;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.lower.ScanPushdown;
import dev.weft.planner.lower.StageBuilder;
import dev.weft.planner.optimize.DistinctAggregates;
import dev.weft.planner.optimize.EarlyAggregation;
import dev.weft.planner.optimize.EarlyArrayCalls;
import dev.weft.planner.optimize.JoinOrder;
import dev.weft.planner.optimize.PredicatePushdown;
import dev.weft.planner.optimize.SharedSubplans;
import dev.weft.planner.optimize.Simplification;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.planner.parse.QueryParser;
import dev.weft.planner.print.RowExpressions;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.validate.QueryValidator;
import dev.weft.sql.lexer.Token;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Takes a query from its text to a physical plan. */
public final class QueryPlanner {
  private final Statistics statistics;
  private final EngineFunctions functions;
  private final OutsideTables outside;

  public QueryPlanner(Statistics statistics, Engine engine) {
    this(statistics, new EngineFunctions(engine), new OutsideTables(engine));
  }

  private QueryPlanner(Statistics statistics, EngineFunctions functions, OutsideTables outside) {
    this.outside = outside;
    this.statistics = statistics;
    this.functions = functions;
  }

  public QueryPlanner with(Statistics other) {
    return new QueryPlanner(other, functions, outside);
  }

  /** For EXPLAIN, a plan whose rows describe the query's. */
  public PhysicalPlan plan(String sql, SessionState session, Catalog catalog) {
    return plan(sql, session, new ListedTables(catalog));
  }

  public PhysicalPlan plan(String sql, SessionState session, ListedTables tables) {
    return plan(
            new MasterRequest.Plan(sql, session, tables.catalog().version()),
            tables,
            List.of(),
            true)
        .planned()
        .plan();
  }

  /** A plan in which as many as possible of the statement's numbers and strings are parameters. */
  public PlanTemplate template(MasterRequest.Plan request, Catalog catalog, List<Token> literals) {
    return plan(request, new ListedTables(catalog).withSystem(request.system()), literals, true);
  }

  /**
   * A plan whose stage 0 stays on the nodes where the rows are made, for them to write from there.
   */
  public PhysicalPlan planUngathered(String sql, SessionState session, Catalog catalog) {
    return plan(
            new MasterRequest.Plan(sql, session, catalog.version()),
            new ListedTables(catalog),
            List.of(),
            false)
        .planned()
        .plan();
  }

  /** Each paragraph is a phase. */
  private PlanTemplate plan(
      MasterRequest.Plan request, ListedTables tables, List<Token> tokens, boolean gathered) {
    Catalog catalog = tables.catalog();
    SessionState session = request.session();
    Settings settings = session.settings();
    Variables variables = new Variables();
    int nodes = Math.max(1, catalog.nodes().size());

    QueryParser.Parsed parsed =
        QueryParser.parse(request.sql(), settings.get(Settings.SQL_DIALECT));
    Query query =
        QueryValidator.validate(
            parsed.query(),
            request.sql(),
            session.database(),
            parsed.functions().addTo(catalog, session, outside));

    LiftedLiterals literals =
        parsed.explain() || !parsed.functions().isEmpty()
            ? LiftedLiterals.none()
            : new LiftedLiterals(request.sql(), tokens);
    QueryBinder.Result result =
        QueryBinder.bindForClient(query, functions, session, variables, literals);
    Relations.scans(result.bound().relation()).forEach(scan -> scan.table().requireWhole());
    boolean listed = ListedTables.areReadBy(result.bound().relation());
    if (!tokens.isEmpty()
        && parsed.functions().isEmpty()
        && (listed
            || Relations.scans(result.bound().relation())
                .anyMatch(scan -> scan.table().source().isPresent()))) {
      // The literals choose the rows that the plan carries or asks a server for, so they cannot be
      // parameters.
      return plan(request, tables, List.of(), gathered);
    }
    LogicalPlan written =
        Simplification.apply(
            listed
                ? new LogicalPlan(
                    tables.inAnyCase(result.bound().relation()), result.bound().columns())
                : result.bound());
    Relation relation =
        new Decorrelator(variables).withoutEngineCallsAcrossSides(written.relation());

    LogicalPlan bound =
        Simplification.apply(new LogicalPlan(PredicatePushdown.apply(relation), written.columns()));
    relation = listed ? tables.withRows(bound.relation()) : bound.relation();
    Estimator estimator = new Estimator(statistics, relation);
    relation = SharedSubplans.apply(relation, bound.columns(), estimator);
    UnaryOperator<Relation> optimize = part -> optimize(part, estimator, variables, nodes);
    relation = optimize.apply(Relations.mapShared(relation, optimize));

    long work = (long) work(relation, estimator);

    Distributor.Distributed distributed =
        new Distributor(
                estimator,
                variables,
                shuffled(relation, nodes),
                nodes,
                settings.get(Settings.JOIN_DISTRIBUTION),
                request.oversized())
            .distribute(relation, gathered);
    relation = distributed.relation();
    Nullability nullability = new Nullability();
    ScanPushdown share = new ScanPushdown(settings.get(Settings.PUSHDOWN), nullability, estimator);
    if (settings.get(Settings.RUNTIME_FILTERS)) {
      RuntimeFilters filters = new RuntimeFilters(estimator, share::takes, nodes);
      relation = filters.apply(Relations.mapShared(relation, filters::apply));
    }

    StageBuilder stages = new StageBuilder(variables, nullability, share);
    PhysicalPlan plan =
        stages.build(
            relation,
            distributed.placement(),
            bound.columns(),
            result.fields(),
            catalog.version(),
            work);
    // Before the captions, whose estimates shape nothing.
    Predicate<List<Value>> similar = estimator.similarLiterals();
    plan = plan.with(stages.captions(estimator));
    MasterReply.Planned plain =
        parsed.explain()
            ? explained(plan, stages.explain(estimator), parsed.analyze())
            : new MasterReply.Planned(plan);
    if (!parsed.functions().isEmpty()) {
      // The source may have other columns next time.
      return PlanTemplate.once(plain);
    }
    if (parsed.explain()) {
      return PlanTemplate.fixed(plain);
    }
    return new PlanTemplate(
        new MasterReply.Planned(plan, literals.values(), List.of()),
        literals.free(),
        others -> literals.valuesFor(others, functions, session).filter(similar));
  }

  private static Relation optimize(
      Relation relation, Estimator estimator, Variables variables, int nodes) {
    Relation ordered =
        JoinOrder.apply(
            new DistinctAggregates(variables).apply(new EarlyArrayCalls(variables).apply(relation)),
            estimator,
            nodes);
    return ColumnPruning.apply(
        new EarlyAggregation(estimator, variables, nodes).apply(ordered), relation.outputs());
  }

  /** The rows of all scans and joins. */
  private static double work(Relation relation, Estimator estimator) {
    return switch (relation) {
      case Relation.Scan scan -> estimator.rows(scan);
      case Relation.Shared shared -> work(shared.definition(), estimator);
      default ->
          (relation instanceof Relation.Join ? estimator.rows(relation) : 0)
              + relation.inputs().stream().mapToDouble(input -> work(input, estimator)).sum();
    };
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

  /**
   * ClickHouse's SQL for each column of {@code SELECT expressions FROM table}, over the table's own
   * column names.
   */
  public List<String> translate(String select, SessionState session, Catalog catalog) {
    QueryParser.Parsed parsed =
        QueryParser.parse(select, session.settings().get(Settings.SQL_DIALECT));
    Query query = QueryValidator.validate(parsed.query(), select, session.database(), catalog);
    LogicalPlan bound =
        Simplification.apply(QueryBinder.bind(query, functions, session, new Variables()));
    return RowExpressions.print(bound.relation(), bound.columns(), session.user(), Instant.now());
  }

  /**
   * Shuffled rows go to the buckets of the query's own tables, if those are on all nodes, to meet
   * them there.
   */
  private static Stage.Placement shuffled(Relation relation, int nodes) {
    int buckets =
        Relations.scans(relation)
            .mapToInt(
                scan ->
                    scan.table().distribution() instanceof Distribution.Hash hash
                        ? hash.buckets()
                        : 0)
            .max()
            .orElse(0);
    return buckets > 0 && buckets % nodes == 0
        ? new Stage.Placement.Buckets(buckets)
        : new Stage.Placement.AllNodes();
  }
}
