package dev.weft.planner.lower;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Builds the physical plan, with a stage below each exchange. */
public final class StageBuilder {
  private final Variables variables;
  private final OperatorLowering operators;
  private final Map<Integer, Stage> stages = new TreeMap<>();
  private final Map<Integer, Explanation.ShownStage> shown = new TreeMap<>();
  private final Map<Integer, Integer> sharedStages = new HashMap<>();
  private int stageCount;

  public StageBuilder(Variables variables, Nullability nullability, ScanPushdown engine) {
    this.variables = variables;
    operators = new OperatorLowering(this, variables, nullability, engine);
  }

  public PhysicalPlan build(
      Relation relation,
      Stage.Placement placement,
      List<Variable> columns,
      List<Field> declared,
      long catalogVersion,
      long work,
      boolean soleNode) {
    int id = stageCount++;
    LoweredOperator root = operators.lower(relation).arranged(columns);
    add(new Stage(id, root.node(), placement, new Stage.Output.Gather()), root);
    List<Type> types = root.node().types();
    List<Field> fields =
        IntStream.range(0, types.size())
            .mapToObj(index -> field(declared.get(index), types.get(index)))
            .toList();
    return new PhysicalPlan(
        catalogVersion,
        List.copyOf(stages.values()),
        fields,
        operators.parameters(),
        work,
        soleNode,
        List.of(),
        Map.of());
  }

  /** A bare type is Nullable if the column can be NULL. Any other is what the client is told. */
  private static Field field(Field declared, Type computed) {
    return declared.type().equals(declared.type().bare())
        ? new Field(declared.name(), declared.type().nullableIf(computed.allowsNull()))
        : declared;
  }

  /** The lines of EXPLAIN for the plan that was built. */
  public List<ExplainLine> explain(Estimator estimator) {
    return Explanation.lines(shown.values(), estimator, operators.parameters());
  }

  public List<Caption> captions(Estimator estimator) {
    return Explanation.captions(shown.values(), estimator);
  }

  private void add(Stage stage, LoweredOperator root) {
    stages.put(stage.id(), stage);
    shown.put(stage.id(), new Explanation.ShownStage(stage, root));
  }

  LoweredOperator exchange(Relation.Exchange exchange) {
    int id = stage(exchange);
    List<Variable> layout = exchange.outputs();
    return new LoweredOperator(
        new PlanNode.Receive(id, LoweredOperator.order(exchange.order(), layout), stageTypes(id)),
        layout,
        exchange,
        List.of());
  }

  LoweredOperator shared(Relation.Shared shared) {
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
    return new LoweredOperator(new PlanNode.Reread(id, stageTypes(id)), layout, shared, List.of())
        .arranged(shared.outputs());
  }

  /** Adds the stage that ends in an exchange, and gives its id. */
  private int stage(Relation.Exchange exchange) {
    int id = stageCount++;
    LoweredOperator input = operators.lower(exchange.input()).arranged(exchange.outputs());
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
}
