package dev.weft.master.lower;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.master.estimate.Estimator;
import dev.weft.master.logical.Aggregation;
import dev.weft.master.logical.Computed;
import dev.weft.master.logical.JoinKeys;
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
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.ParameterSlot;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.RuntimeFilter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Builds the physical plan: a stage below each exchange, and a scan for each subtree that
 * ClickHouse takes.
 */
public final class StageBuilder {
  private final Variables variables;
  private final Nullability nullability;
  private final EngineShare engine;
  private final Map<Integer, Stage> stages = new TreeMap<>();
  private final Map<Integer, Explanation.ShownStage> shown = new TreeMap<>();
  private final List<ParameterSlot> parameters = new ArrayList<>();
  private final Map<Integer, Integer> sharedStages = new HashMap<>();
  private int stageCount;

  public StageBuilder(Variables variables, Nullability nullability, EngineShare engine) {
    this.variables = variables;
    this.nullability = nullability;
    this.engine = engine;
  }

  public PhysicalPlan build(
      Relation relation,
      Stage.Placement placement,
      List<Variable> columns,
      List<Field> declared,
      long catalogVersion,
      long work) {
    int id = stageCount++;
    Lowered root = lower(relation).arranged(columns);
    add(new Stage(id, root.node(), placement, new Stage.Output.Gather()), root);
    List<Type> types = root.node().types();
    List<Field> fields =
        IntStream.range(0, types.size())
            .mapToObj(
                index ->
                    new Field(
                        declared.get(index).name(),
                        declared.get(index).type().nullableIf(types.get(index).allowsNull())))
            .toList();
    return new PhysicalPlan(
        catalogVersion,
        List.copyOf(stages.values()),
        fields,
        List.copyOf(parameters),
        work,
        List.of());
  }

  /** The lines of EXPLAIN for the plan that was built. */
  public List<ExplainLine> explain(Estimator estimator) {
    return Explanation.lines(shown.values(), estimator, parameters);
  }

  public List<Caption> captions(Estimator estimator) {
    return Explanation.captions(shown.values(), estimator);
  }

  private void add(Stage stage, Lowered root) {
    stages.put(stage.id(), stage);
    shown.put(stage.id(), new Explanation.ShownStage(stage, root));
  }

  private Lowered lower(Relation relation) {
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
      case Relation.Join join -> join(join);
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
        Lowered input = lower(unnest.input()).arranged(unnest.input().outputs());
        yield input.under(
            new PlanNode.Unnest(
                input.node(),
                input.positions(List.copyOf(unnest.arrays().values())),
                unnest.keepsEmpty(),
                types(unnest)),
            unnest,
            unnest.arrays().keySet());
      }
      case Relation.Exchange exchange -> exchange(exchange);
      case Relation.Shared shared -> shared(shared);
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

  private Lowered filter(Relation.Filter filter) {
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

  private EngineCallSplit split(Relation input) {
    return new EngineCallSplit(input, variables, scalar -> engine.takes(scalar, input));
  }

  /**
   * The split's input, with the columns that ClickHouse computes: in the scan if it can, and else
   * by a round trip.
   */
  private Lowered lower(EngineCallSplit split) {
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

  private Lowered join(Relation.Join join) {
    JoinKeys split = JoinKeys.of(join);
    if (join.kind() == JoinKind.INNER && EngineCallSplit.isNeeded(split.residual())) {
      Map<Boolean, List<Scalar>> above =
          join.conditions().stream()
              .collect(
                  Collectors.partitioningBy(
                      condition -> EngineCallSplit.isNeeded(List.of(condition))));
      return filter(
          new Relation.Filter(
              new Relation.Join(
                  JoinKind.INNER,
                  join.left(),
                  join.right(),
                  above.getOrDefault(false, List.of()),
                  null,
                  join.filters()),
              above.getOrDefault(true, List.of())));
    }
    Computed leftKeys = new Computed(variables, join.left().outputs());
    Computed rightKeys = new Computed(variables, join.right().outputs());
    List<Variable> probeKeys =
        split.keys().stream()
            .map(key -> leftKeys.variableFor(inWiderType(key.left(), key.right().type())))
            .toList();
    List<Variable> buildKeys =
        split.keys().stream()
            .map(key -> rightKeys.variableFor(inWiderType(key.right(), key.left().type())))
            .toList();
    EngineCallSplit left = split(leftKeys.over(join.left()));
    EngineCallSplit right = split(rightKeys.over(join.right()));
    Scalar residual = right.extract(left.extract(Scalars.and(split.residual())));

    Lowered probe = lower(left);
    Lowered build = lower(right);
    List<Variable> both = Relations.concatenate(probe.layout(), build.layout());
    List<PlanNode.JoinKey> keys =
        IntStream.range(0, probeKeys.size())
            .mapToObj(
                index ->
                    new PlanNode.JoinKey(
                        probe.position(probeKeys.get(index)),
                        build.position(buildKeys.get(index)),
                        split.keys().get(index).nullsMatch()))
            .toList();
    PlanNode node =
        new PlanNode.HashJoin(
            join.kind(),
            probe.node(),
            build.node(),
            keys,
            residual.equals(Scalars.TRUE)
                ? null
                : new ExpressionLowering(
                        both,
                        Relations.concatenate(probe.node().types(), build.node().types()),
                        this::slot)
                    .lower(residual),
            join.outputs().stream()
                .map(output -> output.equals(join.mark()) ? both.size() : both.indexOf(output))
                .toList(),
            join.filters().stream()
                .map(
                    filter ->
                        new RuntimeFilter(
                            filter.id(),
                            buildKeys.indexOf(filter.key()),
                            filter.complete(),
                            filter.mostKeys()))
                .toList(),
            types(join));
    return new Lowered(node, join.outputs(), join, List.of(probe, build));
  }

  /** Equal decimals of one scale may differ in precision, and a hash table needs one layout. */
  private static Scalar inWiderType(Scalar key, Type other) {
    return key.type() instanceof Type.Decimal own
            && other instanceof Type.Decimal wider
            && wider.precision() > own.precision()
        ? Scalars.call(Kernel.CAST, wider, key)
        : key;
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

  private Lowered exchange(Relation.Exchange exchange) {
    int id = stage(exchange);
    List<Variable> layout = exchange.outputs();
    return new Lowered(
        new PlanNode.Receive(id, Lowered.order(exchange.order(), layout), stageTypes(id)),
        layout,
        exchange,
        List.of());
  }

  private Lowered shared(Relation.Shared shared) {
    Integer id = sharedStages.get(shared.id());
    if (id == null) {
      id = stage((Relation.Exchange) shared.definition());
      sharedStages.put(shared.id(), id);
    }
    Map<Variable, Variable> outputs = new HashMap<>();
    shared.columns().forEach((output, column) -> outputs.put(column, output));
    List<Variable> layout =
        shared.definition().outputs().stream()
            .map(column -> outputs.computeIfAbsent(column, variables::like))
            .toList();
    return new Lowered(new PlanNode.Reread(id, stageTypes(id)), layout, shared, List.of())
        .arranged(shared.outputs());
  }

  /** Adds the stage that ends in an exchange, and gives its id. */
  private int stage(Relation.Exchange exchange) {
    int id = stageCount++;
    Lowered input = lower(exchange.input()).arranged(exchange.outputs());
    Stage.Output output =
        exchange.route() instanceof Stage.Output.Hash hash
            ? new Stage.Output.Hash(input.positions(exchange.keys()), hash.spread(), hash.copied())
            : exchange.route();
    add(new Stage(id, input.node(), exchange.source(), output), input);
    return id;
  }

  private List<Type> stageTypes(int id) {
    return requireNonNull(stages.get(id)).root().types();
  }

  private ExpressionLowering expressions(Lowered input) {
    return new ExpressionLowering(input.layout(), input.node().types(), this::slot);
  }

  private List<Type> types(Relation relation) {
    Set<Variable> nullable = nullability.outputs(relation);
    return relation.outputs().stream()
        .map(output -> output.type().nullableIf(nullable.contains(output)))
        .toList();
  }

  private int slot(Scalar.Parameter parameter) {
    ParameterSlot slot = parameter.slot();
    if (!parameters.contains(slot)) {
      parameters.add(slot);
    }
    return parameters.indexOf(slot);
  }
}
