package dev.weft.planner;

import static com.google.common.base.Preconditions.checkState;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.Stage;
import dev.weft.planner.decorrelate.Decorrelator;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the invariants that a logical plan has after a phase, and that later phases rely on. A
 * broken one is a bug in the planner, and throws an {@link IllegalStateException}.
 */
final class LogicalPlanChecker {
  /**
   * What the operators above allow below them.
   *
   * @param runtimeFilters those made by the joins on whose probe sides the operator lies
   * @param workingTypes the columns of the recursion in whose step the operator lies, if any
   */
  private record Context(Set<Integer> runtimeFilters, @Nullable List<Type> workingTypes) {
    static final Context TOP = new Context(Set.of(), null);
  }

  private final Phase phase;
  private final Map<Integer, Relation> sharedSubplans;

  /** The variables of the main plan, or of one shared subplan: each has a scope of its own. */
  private final Map<Variable, Type> defined = new HashMap<>();

  private LogicalPlanChecker(Phase phase, Map<Integer, Relation> sharedSubplans) {
    this.phase = phase;
    this.sharedSubplans = sharedSubplans;
  }

  static void check(Phase phase, LogicalPlan plan) {
    try {
      LogicalPlanChecker checker = new LogicalPlanChecker(phase, new HashMap<>());
      checker.visit(plan.relation(), Context.TOP);
      checker.checkReads(plan.columns(), List.of(plan.relation()));
    } catch (IllegalStateException broken) {
      throw new IllegalStateException(
          "Invalid plan after " + phase + ": " + broken.getMessage(), broken);
    }
  }

  private void visit(Relation relation, Context context) {
    visitInputs(relation, context);
    // This also finds a correlation: a column of an enclosing query is in no input.
    checkReads(Relations.used(relation), relation.inputs());
    for (Variable variable : definitions(relation)) {
      checkState(defined.put(variable, variable.type()) == null, "%s is defined twice", variable);
    }
    checkOperator(relation, context);
    List<Variable> outputs = relation.outputs();
    checkState(
        Set.copyOf(outputs).size() == outputs.size(), "an output is repeated in %s", outputs);
  }

  private void visitInputs(Relation relation, Context context) {
    if (relation instanceof Relation.Join join) {
      Set<Integer> filters = new HashSet<>(context.runtimeFilters());
      join.filters().forEach(filter -> filters.add(filter.id()));
      visit(join.left(), new Context(filters, context.workingTypes()));
      visit(join.right(), context);
    } else if (relation instanceof Relation.Recursion recursion) {
      checkState(
          recursion.input() instanceof Relation.Union union && union.inputs().size() == 2,
          "a recursion is not over the union of a seed and a step");
      visit(recursion.input(), new Context(Set.of(), types(recursion.outputs())));
    } else {
      relation.inputs().forEach(input -> visit(input, context));
    }
  }

  private void checkReads(Collection<Variable> read, List<Relation> inputs) {
    Set<Variable> available = new HashSet<>();
    inputs.forEach(input -> available.addAll(input.outputs()));
    for (Variable variable : read) {
      checkState(available.contains(variable), "%s is read, but no input has it", variable);
      checkState(
          variable.type().equals(defined.get(variable)),
          "%s is defined as %s",
          variable,
          defined.get(variable));
    }
  }

  /** The variables that an operator makes, as opposed to those that it passes on. */
  private static Collection<Variable> definitions(Relation relation) {
    return switch (relation) {
      case Relation.Leaf _, Relation.Union _ -> relation.outputs();
      case Relation.Project project ->
          project.outputs().stream()
              .filter(output -> !output.equals(project.assignments().get(output)))
              .toList();
      case Relation.EngineSelect select ->
          select.outputs().stream()
              .filter(output -> !output.equals(select.columns().get(output)))
              .toList();
      case Relation.Unnest unnest -> unnest.arrays().keySet();
      case Relation.Expand expand -> expand.added();
      case Relation.Aggregate aggregate -> aggregate.calls().keySet();
      case Relation.Window window -> window.calls().keySet();
      case Relation.Join join -> Stream.ofNullable(join.mark()).toList();
      case Relation.Filter _,
          Relation.Sort _,
          Relation.Limit _,
          Relation.Recursion _,
          Relation.Exchange _ ->
          List.of();
    };
  }

  private void checkOperator(Relation relation, Context context) {
    switch (relation) {
      case Relation.Scan scan ->
          scan.columns()
              .forEach(
                  (variable, column) ->
                      checkTypes("a scan", List.of(variable), List.of(column.type().bare())));
      case Relation.Values values ->
          checkState(
              values.rows().stream().allMatch(row -> row.size() == values.outputs().size()),
              "a constant row does not fit %s",
              values.outputs());
      case Relation.WorkingRows working ->
          checkState(
              types(working.outputs()).equals(context.workingTypes()),
              "%s are not the columns of a recursion around them",
              working.outputs());
      case Relation.Shared shared -> checkShared(shared);
      case Relation.Filter filter ->
          checkConditions(
              filter.conditions(),
              filter.input() instanceof Relation.Scan ? context.runtimeFilters() : Set.of());
      case Relation.Project project ->
          checkTypes("a projection", project.outputs(), types(project.assignments().values()));
      case Relation.EngineSelect select ->
          checkTypes("a select", select.outputs(), types(select.columns().values()));
      case Relation.Generator _ -> {}
      case Relation.Expand expand ->
          expand
              .variants()
              .forEach(variant -> checkTypes("a grouping set", expand.added(), types(variant)));
      case Relation.Join join -> checkJoin(join);
      case Relation.Aggregate aggregate ->
          aggregate.calls().values().forEach(this::checkAggregation);
      case Relation.Union union -> checkUnion(union);
      case Relation.Exchange exchange -> {
        checkState(hasRun(Phase.DISTRIBUTE), "an exchange comes before distribution");
        checkState(!Relations.readsWorkingRows(exchange), "a recursion's rounds cross an exchange");
        checkState(
            exchange.route() instanceof Stage.Output.Hash == !exchange.keys().isEmpty(),
            "an exchange has keys unless it hashes, or hashes without keys");
      }
      case Relation.Unnest _,
          Relation.Window _,
          Relation.Sort _,
          Relation.Limit _,
          Relation.Recursion _ -> {}
    }
  }

  private void checkShared(Relation.Shared use) {
    checkState(hasRun(Phase.SHARE_SUBPLANS), "a subplan is shared too early");
    Relation first = sharedSubplans.putIfAbsent(use.id(), use.definition());
    if (first == null) {
      new LogicalPlanChecker(phase, sharedSubplans).visit(use.definition(), Context.TOP);
    } else {
      checkState(first.equals(use.definition()), "the uses of shared subplan %s differ", use.id());
    }
    checkState(
        use.definition().outputs().containsAll(use.columns().values()),
        "shared subplan %s lacks some of %s",
        use.id(),
        use.columns().values());
    checkTypes("a shared subplan", use.outputs(), types(use.columns().values()));
    checkState(
        !hasRun(Phase.DISTRIBUTE)
            || (use.definition() instanceof Relation.Exchange exchange
                && exchange.route() instanceof Stage.Output.Keep),
        "shared subplan %s has no stage of its own",
        use.id());
  }

  private void checkJoin(Relation.Join join) {
    checkConditions(join.conditions(), Set.of());
    checkState(
        (join.kind() == JoinKind.MARK) == (join.mark() != null),
        "a %s join has the mark %s",
        join.kind(),
        join.mark());
    for (JoinKeys.Key key : JoinKeys.of(join).keys()) {
      checkState(
          areComparable(key.left().type(), key.right().type()),
          "the join keys %s and %s differ in type",
          key.left(),
          key.right());
      checkState(
          !hasRun(Phase.DISTRIBUTE)
              || Relations.readsWorkingRows(join)
              || (key.left() instanceof Variable && key.right() instanceof Variable),
          "a distributed join computes its key %s",
          key);
    }
    checkState(
        !hasRun(Phase.LIFT_ENGINE_CALLS) || !Decorrelator.callsEngineAcrossSides(join),
        "a %s join calls ClickHouse on columns of both sides",
        join.kind());
    for (Relation.KeyFilter filter : join.filters()) {
      checkState(hasRun(Phase.ADD_RUNTIME_FILTERS), "a runtime filter is made too early");
      checkReads(List.of(filter.key()), List.of(join.right()));
    }
  }

  /**
   * Lowering casts the narrower of two decimals, and a hash table takes all integers that Int64
   * holds.
   */
  private static boolean areComparable(Type left, Type right) {
    return left.equals(right)
        || (Numbers.fitsInt64(left) && Numbers.fitsInt64(right))
        || (left instanceof Type.Decimal first
            && right instanceof Type.Decimal second
            && first.scale() == second.scale());
  }

  private static void checkConditions(List<Scalar> conditions, Set<Integer> runtimeFilters) {
    for (Scalar condition : conditions) {
      checkState(condition.type().equals(Types.BOOL), "the condition %s is not a Bool", condition);
      checkState(
          !(condition instanceof Scalar.KeyTest test)
              || runtimeFilters.contains(test.runtimeFilter()),
          "%s is not on a scan below the probe side of its join",
          condition);
    }
  }

  private void checkAggregation(Aggregation call) {
    checkConditions(Stream.<Scalar>ofNullable(call.filter()).toList(), Set.of());
    checkState(
        !call.distinct() || !hasRun(Phase.REWRITE_DISTINCT_AGGREGATES),
        "%s is still DISTINCT",
        call.name());
  }

  private void checkUnion(Relation.Union union) {
    checkState(
        union.columns().size() == union.inputs().size(), "a union lacks the columns of some input");
    for (int index = 0; index < union.inputs().size(); index++) {
      checkReads(union.columns().get(index), List.of(union.inputs().get(index)));
      checkTypes("a union", union.outputs(), types(union.columns().get(index)));
    }
  }

  private static void checkTypes(String operator, List<Variable> outputs, List<Type> given) {
    checkState(types(outputs).equals(given), "%s gives %s for %s", operator, given, outputs);
  }

  private static List<Type> types(Collection<? extends Scalar> scalars) {
    return scalars.stream().map(Scalar::type).toList();
  }

  private boolean hasRun(Phase other) {
    return phase.compareTo(other) >= 0;
  }
}
