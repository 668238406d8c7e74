package dev.weft.planner;

import dev.weft.block.type.Value;
import dev.weft.catalog.Distribution;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.Pushdown;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.decorrelate.Decorrelator;
import dev.weft.planner.distribute.Distributor;
import dev.weft.planner.distribute.Layout;
import dev.weft.planner.distribute.RuntimeFilters;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.estimate.Statistics;
import dev.weft.planner.listing.ListedTables;
import dev.weft.planner.logical.ColumnPruning;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.lower.ScanPushdown;
import dev.weft.planner.lower.StageBuilder;
import dev.weft.planner.optimize.AggregateMethods;
import dev.weft.planner.optimize.DistinctAggregates;
import dev.weft.planner.optimize.EarlyAggregation;
import dev.weft.planner.optimize.EarlyArrayCalls;
import dev.weft.planner.optimize.EarlyEngineCalls;
import dev.weft.planner.optimize.JoinOrder;
import dev.weft.planner.optimize.PredicatePushdown;
import dev.weft.planner.optimize.SharedSubplans;
import dev.weft.planner.optimize.Simplification;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Takes one bound query through the remaining {@link Phase}s, and lowers it to a physical plan. */
final class BackEnd {
  /**
   * A physical plan, with what its planning knew.
   *
   * @param similarLiterals whether other values of the parameters would leave the estimates much as
   *     they are
   * @param explanation writes the lines of EXPLAIN
   */
  record Result(
      PhysicalPlan plan,
      Predicate<List<Value>> similarLiterals,
      Supplier<List<ExplainLine>> explanation) {}

  /** Plans are checked where Java's assertions are on, as they are in tests. */
  private static final boolean CHECKS_PLANS = BackEnd.class.desiredAssertionStatus();

  private final BoundQuery query;
  private final ListedTables tables;
  private final Settings settings;
  private final Phase.Listener listener;
  private final Variables variables;
  private final int nodes;

  BackEnd(BoundQuery query, ListedTables tables, Settings settings, Phase.Listener listener) {
    this.query = query;
    this.tables = tables;
    this.settings = settings;
    this.listener = listener;
    this.variables = query.variables();
    this.nodes = Math.max(1, tables.catalog().nodes().size());
  }

  /**
   * Runs the phases.
   *
   * @param oversized the joins whose broadcasts proved too large in an earlier run
   * @param gathered whether the result is sent to the initiator, or stays where it is made
   */
  Result plan(Statistics statistics, Set<Integer> oversized, boolean gathered) {
    LogicalPlan normalized = normalize(after(Phase.BIND, query.plan()));

    Estimator estimator = new Estimator(statistics, normalized.relation());
    LogicalPlan optimized = optimize(normalized, estimator);
    long work = (long) work(optimized.relation(), estimator);

    boolean soleNode =
        gathered
            && nodes == 1
            && Relations.scans(optimized.relation()).allMatch(scan -> scan.table().hasBuckets());
    Distributor.Distributed placed =
        new Distributor(
                estimator,
                variables,
                new Layout(shuffleTarget(optimized.relation()), nodes, soleNode),
                settings.get(Settings.JOIN_DISTRIBUTION),
                oversized)
            .distribute(optimized.relation(), gathered);
    LogicalPlan distributed = after(Phase.DISTRIBUTE, optimized.with(placed.relation()));

    Nullability nullability = new Nullability();
    ScanPushdown pushdown =
        new ScanPushdown(settings.get(Settings.PUSHDOWN), nullability, estimator);
    LogicalPlan filtered = addRuntimeFilters(distributed, estimator, pushdown);

    StageBuilder stages = new StageBuilder(variables, nullability, pushdown);
    PhysicalPlan lowered =
        stages.build(
            filtered.relation(),
            placed.placement(),
            filtered.columns(),
            query.fields(),
            tables.catalog().version(),
            work,
            soleNode);
    if (CHECKS_PLANS) {
      PhysicalPlanChecker.check(lowered);
    }
    // Taken before the captions, whose estimates shape nothing.
    Predicate<List<Value>> similarLiterals = estimator.similarLiterals();
    return new Result(
        lowered.with(stages.captions(estimator), query.declared()),
        similarLiterals,
        () -> stages.explain(estimator));
  }

  /** The rewrites that need no statistics. */
  private LogicalPlan normalize(LogicalPlan bound) {
    LogicalPlan plan = after(Phase.SIMPLIFY, Simplification.apply(bound));
    plan =
        run(
            Phase.LIFT_ENGINE_CALLS,
            plan,
            new Decorrelator(variables)::withoutEngineCallsAcrossSides);
    plan =
        after(
            Phase.PUSH_DOWN_PREDICATES,
            Simplification.apply(plan.with(PredicatePushdown.apply(plan.relation()))));
    return ListedTables.areReadBy(plan.relation())
        ? run(Phase.INLINE_LISTED_TABLES, plan, tables::withRows)
        : plan;
  }

  /** Shared subplans are optimized first, since the estimates of their readers rest on them. */
  private LogicalPlan optimize(LogicalPlan normalized, Estimator estimator) {
    LogicalPlan plan =
        run(
            Phase.SHARE_SUBPLANS,
            normalized,
            relation -> SharedSubplans.apply(relation, normalized.columns(), estimator));
    return optimizePart(
        plan.with(
            Relations.mapShared(
                plan.relation(),
                part -> optimizePart(new LogicalPlan(part, part.outputs()), estimator).relation())),
        estimator);
  }

  private LogicalPlan optimizePart(LogicalPlan part, Estimator estimator) {
    LogicalPlan plan =
        run(Phase.PUSH_DOWN_ARRAY_CALLS, part, new EarlyArrayCalls(variables)::apply);
    plan =
        run(
            Phase.CHOOSE_AGGREGATE_METHODS,
            plan,
            new AggregateMethods(
                    estimator, variables, settings.get(Settings.PUSHDOWN) != Pushdown.SCAN)
                ::apply);
    plan = run(Phase.REWRITE_DISTINCT_AGGREGATES, plan, new DistinctAggregates(variables)::apply);
    plan = run(Phase.ORDER_JOINS, plan, relation -> JoinOrder.apply(relation, estimator, nodes));
    plan =
        run(Phase.PUSH_DOWN_ENGINE_CALLS, plan, new EarlyEngineCalls(estimator, variables)::apply);
    plan =
        run(
            Phase.PUSH_DOWN_AGGREGATES,
            plan,
            new EarlyAggregation(estimator, variables, nodes)::apply);
    return run(
        Phase.PRUNE_COLUMNS,
        plan,
        relation -> ColumnPruning.apply(relation, part.relation().outputs()));
  }

  private LogicalPlan addRuntimeFilters(
      LogicalPlan plan, Estimator estimator, ScanPushdown pushdown) {
    if (!settings.get(Settings.RUNTIME_FILTERS)) {
      return plan;
    }
    RuntimeFilters filters = new RuntimeFilters(estimator, pushdown::takes, nodes);
    return run(
        Phase.ADD_RUNTIME_FILTERS,
        plan,
        relation -> filters.apply(Relations.mapShared(relation, filters::apply)));
  }

  private LogicalPlan run(Phase phase, LogicalPlan plan, UnaryOperator<Relation> rewrite) {
    return after(phase, plan.with(rewrite.apply(plan.relation())));
  }

  private LogicalPlan after(Phase phase, LogicalPlan plan) {
    if (CHECKS_PLANS) {
      LogicalPlanChecker.check(phase, plan);
    }
    listener.after(phase, plan);
    return plan;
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

  /**
   * Shuffled rows go to the buckets of the query's own tables, if those are on all nodes, to meet
   * them there.
   */
  private Stage.Placement shuffleTarget(Relation relation) {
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
