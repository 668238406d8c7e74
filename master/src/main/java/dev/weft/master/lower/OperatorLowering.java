package dev.weft.master.lower;

import dev.weft.block.type.Type;
import dev.weft.master.logical.Aggregation;
import dev.weft.master.logical.Computed;
import dev.weft.master.logical.Nullability;
import dev.weft.master.logical.Relation;
import dev.weft.master.logical.Relations;
import dev.weft.master.logical.Scalar;
import dev.weft.master.logical.Scalars;
import dev.weft.master.logical.Variable;
import dev.weft.master.logical.Variables;
import dev.weft.master.print.QueryPrinter;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.physical.ParameterSlot;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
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
  private final EngineShare engine;
  private final List<ParameterSlot> parameters = new ArrayList<>();

  OperatorLowering(
      StageBuilder stages, Variables variables, Nullability nullability, EngineShare engine) {
    this.stages = stages;
    this.variables = variables;
    this.nullability = nullability;
    this.engine = engine;
  }

  /** Those of the operators so far, by slot. */
  List<ParameterSlot> parameters() {
    return List.copyOf(parameters);
  }

  Lowered lower(Relation relation) {
    if (engine.takes(relation) && !isQuickerInWorker(relation)) {
      return scan(relation);
    }
    return switch (relation) {
      case Relation.Scan scan -> scan(scan);
      case Relation.Values values ->
          new Lowered(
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
        Lowered input =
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
        Lowered input = engine.takesFirstRows(sort) ? scan(sort) : lower(sort.input());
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
        Lowered input =
            early
                ? scan(
                    new Relation.Limit(
                        limit.input(), 0, Relations.lastRow(limit.offset(), limit.count())))
                : lower(limit.input());
        yield input.under(
            new PlanNode.Limit(input.node(), limit.offset(), limit.count()), limit, List.of());
      }
      case Relation.Union union -> {
        List<Lowered> inputs = inputs(union);
        yield new Lowered(
            new PlanNode.UnionAll(inputs.stream().map(Lowered::node).toList(), types(union)),
            union.outputs(),
            union,
            inputs);
      }
      case Relation.Recursion recursion -> {
        List<Lowered> rounds = inputs(recursion.rounds());
        yield new Lowered(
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
          new Lowered(
              new PlanNode.WorkingRows(types(working)), working.outputs(), working, List.of());
      case Relation.Unnest unnest -> {
        Lowered input = lower(unnest.input());
        yield new Lowered(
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
   * operands.
   */
  private static boolean isQuickerInWorker(Relation relation) {
    return relation instanceof Relation.Project project
        && !EngineCallSplit.isNeeded(project.assignments().values())
        && project.assignments().values().stream()
            .anyMatch(value -> value instanceof Scalar.Call && value.type().width() > Long.BYTES);
  }

  private List<Lowered> inputs(Relation.Union union) {
    return IntStream.range(0, union.inputs().size())
        .mapToObj(index -> lower(union.inputs().get(index)).arranged(union.columns().get(index)))
        .toList();
  }

  private Lowered scan(Relation relation) {
    SqlTemplate narrow = new QueryPrinter(nullability, this::slot, null, true).print(relation);
    SqlTemplate wide = new QueryPrinter(nullability, this::slot, null, false).print(relation);
    return new Lowered(
        new PlanNode.Scan(
            narrow,
            wide.equals(narrow) ? null : wide,
            types(relation),
            BucketPruning.keys(relation, new ExpressionLowering(List.of(), List.of(), this::slot))),
        relation.outputs(),
        relation,
        List.of());
  }

  Lowered filter(Relation.Filter filter) {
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
    Lowered rows = lower(split);
    return rows.under(
            new PlanNode.Filter(rows.node(), expressions(rows).lower(condition)),
            new Relation.Filter(input, rest),
            List.of())
        .arranged(filter.outputs());
  }

  private Lowered project(Relation.Project project) {
    if (Relations.isSelection(project.assignments())) {
      return lower(project.input()).arranged(project.outputs());
    }
    EngineCallSplit split = split(project.input());
    List<Scalar> values = project.assignments().values().stream().map(split::extract).toList();
    Lowered input = lower(split);
    return new Lowered(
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
  Lowered lower(EngineCallSplit split) {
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
    Lowered input = lower(rows);
    Relation fed = new Relation.Project(rows, Relations.identity(sent));
    Relation.Project computed = new Relation.Project(fed, calls);
    SqlTemplate sql = new QueryPrinter(nullability, this::slot, fed, false).print(computed);
    return input.under(
        new PlanNode.EngineProject(input.node(), input.positions(sent), sql, types(computed)),
        computed,
        calls.keySet());
  }

  private Lowered expand(Relation.Expand expand) {
    Lowered input = lower(expand.input()).arranged(expand.input().outputs());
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

  private Lowered aggregate(Relation.Aggregate aggregate) {
    Lowered input = lower(aggregate.input());
    if (aggregate.calls().values().stream().anyMatch(Aggregation::inEngine)) {
      Lowered fed = input.arranged(aggregate.input().outputs());
      SqlTemplate sql =
          new QueryPrinter(nullability, this::slot, aggregate.input(), false).print(aggregate);
      return new Lowered(
          new PlanNode.EngineQuery(fed.node(), sql, types(aggregate)),
          aggregate.outputs(),
          aggregate,
          List.of(fed));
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
    return new Lowered(
        new PlanNode.Aggregate(
            input.node(), input.positions(aggregate.keys()), calls, aggregate.partial()),
        aggregate.outputs(),
        aggregate,
        List.of(input));
  }

  private ExpressionLowering expressions(Lowered input) {
    return new ExpressionLowering(input.layout(), input.node().types(), this::slot);
  }

  List<Type> types(Relation relation) {
    Set<Variable> nullable = nullability.outputs(relation);
    return relation.outputs().stream()
        .map(output -> output.type().nullableIf(nullable.contains(output)))
        .toList();
  }

  int slot(Scalar.Parameter parameter) {
    ParameterSlot slot = parameter.slot();
    if (!parameters.contains(slot)) {
      parameters.add(slot);
    }
    return parameters.indexOf(slot);
  }
}
