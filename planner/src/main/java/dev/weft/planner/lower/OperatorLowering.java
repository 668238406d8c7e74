package dev.weft.planner.lower;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Shortcuts;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.print.QueryPrinter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Turns relations into workers' operators, with a scan for each subtree that ClickHouse takes. */
final class OperatorLowering {
  private final StageBuilder stages;
  private final Variables variables;
  private final Nullability nullability;
  private final ScanPushdown engine;
  private final List<PlanParameter> parameters = new ArrayList<>();

  OperatorLowering(
      StageBuilder stages, Variables variables, Nullability nullability, ScanPushdown engine) {
    this.stages = stages;
    this.variables = variables;
    this.nullability = nullability;
    this.engine = engine;
  }

  /** The parameters of the operators so far, by index. */
  List<PlanParameter> parameters() {
    return List.copyOf(parameters);
  }

  LoweredOperator lower(Relation relation) {
    if (engine.takes(relation) && !isQuickerInWorker(relation)) {
      return scan(relation);
    }
    Relation feed = engine.feed(relation);
    if (feed != null && !isQuickerInWorker(relation)) {
      return inEngine(relation, feed, lower(feed));
    }
    return switch (relation) {
      case Relation.Scan _, Relation.Generator _ -> scan(relation);
      case Relation.EngineSelect select -> inEngine(select, select.input(), lower(select.input()));
      case Relation.Values values ->
          new LoweredOperator(
              new PlanNode.Values(values.rows(), types(values)),
              values.outputs(),
              values,
              List.of());
      case Relation.Filter filter -> filter(filter);
      case Relation.Project project -> project(project);
      case Relation.Expand expand -> expand(expand);
      case Relation.Join join -> new JoinLowering(this, variables).lower(join);
      case Relation.Aggregate aggregate -> aggregate(aggregate);
      case Relation.Window window -> {
        LoweredOperator input =
            lower(window.input())
                .arranged(
                    Relations.concatenate(
                        window.arguments(),
                        window.input().outputs().stream()
                            .filter(output -> !window.arguments().contains(output))
                            .toList()));
        yield input.under(
            new PlanNode.Window(
                input.node(),
                input.positions(window.partition()),
                input.order(window.order()),
                List.copyOf(window.calls().values())),
            window,
            window.calls().keySet());
      }
      case Relation.Sort sort -> {
        LoweredOperator input = engine.takesFirstRows(sort) ? firstRows(sort) : lower(sort.input());
        yield input.under(
            new PlanNode.Sort(
                input.node(),
                input.order(sort.order()),
                sort.limit() == Relations.NO_LIMIT ? null : sort.limit()),
            sort,
            List.of());
      }
      case Relation.Limit limit -> {
        boolean early = engine.takes(limit.input()) && limit.count() != Relations.NO_LIMIT;
        LoweredOperator input =
            early
                ? scan(
                    new Relation.Limit(
                        limit.input(), 0, Relations.lastRow(limit.offset(), limit.count())))
                : lower(limit.input());
        yield input.under(
            new PlanNode.Limit(input.node(), limit.offset(), limit.count()), limit, List.of());
      }
      case Relation.Union union -> {
        List<LoweredOperator> inputs = inputs(union);
        yield new LoweredOperator(
            new PlanNode.UnionAll(
                inputs.stream().map(LoweredOperator::node).toList(), types(union)),
            union.outputs(),
            union,
            inputs);
      }
      case Relation.Recursion recursion -> {
        List<LoweredOperator> rounds = inputs(recursion.rounds());
        yield new LoweredOperator(
            new PlanNode.Recursion(
                rounds.getFirst().node(),
                rounds.getLast().node(),
                recursion.distinct(),
                types(recursion)),
            recursion.outputs(),
            recursion,
            rounds);
      }
      case Relation.WorkingRows working ->
          new LoweredOperator(
              new PlanNode.WorkingRows(types(working)), working.outputs(), working, List.of());
      case Relation.Unnest unnest -> {
        LoweredOperator input = lower(unnest.input());
        yield new LoweredOperator(
            new PlanNode.Unnest(
                input.node(),
                input.positions(unnest.carried()),
                input.positions(List.copyOf(unnest.arrays().values())),
                unnest.keepsEmpty(),
                types(unnest)),
            unnest.outputs(),
            unnest,
            List.of(input));
      }
      case Relation.Exchange exchange -> stages.exchange(exchange);
      case Relation.Shared shared -> stages.shared(shared);
    };
  }

  /**
   * ClickHouse is slow at decimals of 128 bits, and they are no smaller to hand over than their
   * operands. So it is with collation keys.
   */
  private static boolean isQuickerInWorker(Relation relation) {
    return relation instanceof Relation.Project project
        && !EngineCallSplit.isNeeded(project.assignments().values())
        && project.assignments().values().stream()
            .anyMatch(
                value ->
                    (value instanceof Scalar.Call && value.type().width() > Long.BYTES)
                        || Scalars.is(value, Kernel.COLLATION_KEY));
  }

  private List<LoweredOperator> inputs(Relation.Union union) {
    return IntStream.range(0, union.inputs().size())
        .mapToObj(index -> lower(union.inputs().get(index)).arranged(union.columns().get(index)))
        .toList();
  }

  private LoweredOperator scan(Relation relation) {
    SqlTemplate narrow = new QueryPrinter(nullability, this::slot, null, true).print(relation);
    SqlTemplate wide = new QueryPrinter(nullability, this::slot, null, false).print(relation);
    if (Shortcuts.gainsByBucket(relation)) {
      narrow = narrow.forEachSplit();
      wide = wide.forEachSplit();
    }
    return new LoweredOperator(
        new PlanNode.Scan(
            narrow,
            wide.equals(narrow) ? null : wide,
            types(relation),
            BucketPruning.keys(relation, new ExpressionLowering(List.of(), List.of(), this::slot))),
        relation.outputs(),
        relation,
        List.of());
  }

  LoweredOperator filter(Relation.Filter filter) {
    Relation input = filter.input();
    List<Scalar> rest = filter.conditions();
    if (engine.takes(input)) {
      Map<Boolean, List<Scalar>> taken =
          rest.stream()
              .collect(
                  Collectors.partitioningBy(condition -> engine.takes(condition, filter.input())));
      input = Relations.filter(input, taken.getOrDefault(true, List.of()));
      rest = taken.getOrDefault(false, List.of());
    }
    // The conditions before one of ClickHouse's may be what keeps it from failing.
    Map<Boolean, List<Scalar>> inEngine =
        rest.stream()
            .collect(
                Collectors.partitioningBy(
                    condition -> EngineCallSplit.isNeeded(List.of(condition))));
    List<Scalar> later = inEngine.getOrDefault(true, List.of());
    if (!later.isEmpty()) {
      input = Relations.filter(input, inEngine.getOrDefault(false, List.of()));
      rest = later;
    }
    EngineCallSplit split = split(input);
    Scalar condition = split.extract(Scalars.and(rest));
    LoweredOperator rows = lower(split);
    return rows.under(
            new PlanNode.Filter(rows.node(), expressions(rows).lower(condition)),
            new Relation.Filter(input, rest),
            List.of())
        .arranged(filter.outputs());
  }

  private LoweredOperator project(Relation.Project project) {
    if (Relations.isSelection(project.assignments())) {
      return lower(project.input()).arranged(project.outputs());
    }
    EngineCallSplit split = split(project.input());
    List<Scalar> values = project.assignments().values().stream().map(split::extract).toList();
    LoweredOperator input = lower(split);
    return new LoweredOperator(
        new PlanNode.Project(input.node(), values.stream().map(expressions(input)::lower).toList()),
        project.outputs(),
        project,
        List.of(input));
  }

  EngineCallSplit split(Relation input) {
    return new EngineCallSplit(input, variables, scalar -> engine.takes(scalar, input));
  }

  /**
   * The split's input, with the columns that ClickHouse computes: in the scan if it can, and else
   * by a round trip.
   */
  LoweredOperator lower(EngineCallSplit split) {
    Relation arguments = split.arguments();
    Map<Variable, Scalar> calls = split.calls();
    if (calls.isEmpty()) {
      return lower(arguments);
    }
    if (engine.takes(arguments)) {
      return scan(Relations.extend(arguments, calls));
    }
    // A feed needs a column even for calls that read none.
    Computed filler = new Computed(variables, arguments.outputs());
    Set<Variable> read = Scalars.variables(calls.values());
    List<Variable> sent =
        read.isEmpty() ? List.of(filler.variableFor(Scalars.TRUE)) : List.copyOf(read);
    Relation rows = filler.over(arguments);
    LoweredOperator input = lower(rows);
    Relation fed = new Relation.Project(rows, Relations.identity(sent));
    Relation.Project computed = new Relation.Project(fed, calls);
    SqlTemplate sql = new QueryPrinter(nullability, this::slot, fed, false).print(computed);
    return input.under(
        new PlanNode.EngineProject(input.node(), input.positions(sent), sql, types(computed)),
        computed,
        calls.keySet());
  }

  private LoweredOperator firstRows(Relation.Sort sort) {
    Relation feed = engine.feed(sort.input());
    return feed == null ? scan(sort) : inEngine(sort, feed, lower(feed));
  }

  private LoweredOperator expand(Relation.Expand expand) {
    LoweredOperator input = lower(expand.input()).arranged(expand.input().outputs());
    List<Type> types = types(expand);
    List<List<Expression>> variants =
        expand.variants().stream()
            .map(
                variant -> {
                  List<Scalar> row = Relations.concatenate(input.layout(), variant);
                  return IntStream.range(0, row.size())
                      .<Expression>mapToObj(
                          index ->
                              row.get(index) instanceof Scalar.Constant constant
                                  ? new Expression.Literal(constant.value(), types.get(index))
                                  : new Expression.ColumnReference(
                                      input.position((Variable) row.get(index)), types.get(index)))
                      .toList();
                })
            .toList();
    return input.under(new PlanNode.Expand(input.node(), variants), expand, expand.added());
  }

  private LoweredOperator aggregate(Relation.Aggregate aggregate) {
    LoweredOperator input = lower(aggregate.input());
    if (aggregate.calls().values().stream().anyMatch(Aggregation::inEngine)) {
      return inEngine(aggregate, aggregate.input(), input);
    }
    Set<Variable> nullable = nullability.outputs(aggregate);
    List<AggregateCall> calls = new ArrayList<>();
    aggregate
        .calls()
        .forEach(
            (result, call) -> {
              Variable filter = call.filter();
              calls.add(
                  new AggregateCall(
                      ((Aggregation.InWorker) call.method()).function(),
                      input.positions(call.arguments()),
                      filter == null ? null : input.position(filter),
                      result.type().nullableIf(nullable.contains(result))));
            });
    return new LoweredOperator(
        new PlanNode.Aggregate(
            input.node(), input.positions(aggregate.keys()), calls, aggregate.partial()),
        aggregate.outputs(),
        aggregate,
        List.of(input));
  }

  /**
   * The operators above {@code feed} as one statement of the node's ClickHouse, which is fed the
   * task's rows.
   */
  private LoweredOperator inEngine(Relation operator, Relation feed, LoweredOperator input) {
    LoweredOperator fed = input.arranged(feed.outputs());
    SqlTemplate sql = new QueryPrinter(nullability, this::slot, feed, false).print(operator);
    if (sql.readsDictionary()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED, "A dictionary cannot be read in this place on the stages");
    }
    return new LoweredOperator(
        new PlanNode.EngineQuery(fed.node(), sql, types(operator)),
        operator.outputs(),
        operator,
        List.of(fed));
  }

  private ExpressionLowering expressions(LoweredOperator input) {
    return new ExpressionLowering(input.layout(), input.node().types(), this::slot);
  }

  List<Type> types(Relation relation) {
    Set<Variable> nullable = nullability.outputs(relation);
    return relation.outputs().stream()
        .map(output -> output.type().nullableIf(nullable.contains(output)))
        .toList();
  }

  int slot(Scalar.Parameter parameter) {
    PlanParameter slot = parameter.slot();
    if (!parameters.contains(slot)) {
      parameters.add(slot);
    }
    return parameters.indexOf(slot);
  }
}
