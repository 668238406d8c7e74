package dev.weft.planner.optimize;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.RandomRows;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Rewrites DISTINCT in aggregates as a further grouping, which shuffles like any other and so stays
 * parallel however few the groups. Calls that cannot share one operator get one each, joined on the
 * keys.
 */
public final class DistinctAggregates {
  private final Variables variables;

  public DistinctAggregates(Variables variables) {
    this.variables = variables;
  }

  public Relation apply(Relation relation) {
    Relation rewritten = Relations.mapInputs(relation, this::apply);
    return rewritten instanceof Relation.Aggregate aggregate
        ? aggregate(withoutDistinctFilters(aggregate))
        : rewritten;
  }

  private Relation aggregate(Relation.Aggregate aggregate) {
    boolean inEngine = aggregate.calls().values().stream().anyMatch(Aggregation::inEngine);
    Optional<Set<Variable>> firstSet =
        aggregate.calls().values().stream()
            .filter(Aggregation::distinct)
            .map(call -> Set.copyOf(call.arguments()))
            .findFirst();
    Map<Variable, Aggregation> here = new LinkedHashMap<>();
    Map<Variable, Aggregation> apart = new LinkedHashMap<>();
    aggregate
        .calls()
        .forEach(
            (result, call) -> {
              boolean otherSet =
                  call.distinct() && !firstSet.equals(Optional.of(Set.copyOf(call.arguments())));
              (otherSet || (inEngine && isForWorkers(call)) ? apart : here).put(result, call);
            });
    Relation first =
        keepingNullKeys(new Relation.Aggregate(aggregate.input(), aggregate.keys(), here));
    if (apart.isEmpty()) {
      return first;
    }
    RandomRows.refuseIn(aggregate.input(), "A mix of aggregates that needs two passes");
    Renaming copy = Renaming.forCopyOf(aggregate.input(), variables);
    Relation second =
        aggregate(
            (Relation.Aggregate)
                copy.in(new Relation.Aggregate(aggregate.input(), aggregate.keys(), apart)));
    return new Relation.Join(
        JoinKind.INNER,
        first,
        second,
        Scalars.sameValues(aggregate.keys(), copy.of(aggregate.keys())));
  }

  /** ClickHouse has no moments, and would take a NULL array, map or tuple for an empty one. */
  private static boolean isForWorkers(Aggregation call) {
    return !call.inEngine()
        && (call.is(AggregateCall.Function.MOMENTS)
            || call.arguments().stream()
                .map(Variable::type)
                .anyMatch(ClickHouseTypes::isCollection));
  }

  /** Where ClickHouse groups by an array, a map or a tuple, whether it is NULL is a key too. */
  private Relation keepingNullKeys(Relation.Aggregate aggregate) {
    boolean inEngine = aggregate.calls().values().stream().anyMatch(Aggregation::inEngine);
    List<Variable> keys = new ArrayList<>();
    Map<Variable, Scalar> before = new LinkedHashMap<>();
    Map<Variable, Scalar> after = Relations.identity(aggregate.outputs());
    for (Variable key : aggregate.keys()) {
      if (inEngine
          && ClickHouseTypes.isCollection(key.type())
          && new Nullability().outputs(aggregate.input()).contains(key)) {
        Variable missing = variables.fresh("missing", Types.BOOL);
        Variable value = variables.like(key);
        before.put(missing, Scalars.test(Kernel.IS_NULL, key));
        before.put(value, key);
        after.put(key, Scalars.choose(missing, Scalars.none(key.type()), value));
        keys.addAll(List.of(missing, value));
      } else {
        keys.add(key);
      }
    }
    if (before.isEmpty()) {
      return inTwoLevels(aggregate);
    }
    Relation groups =
        inTwoLevels(
            new Relation.Aggregate(
                Relations.extend(aggregate.input(), before), keys, aggregate.calls()));
    // The projection defines those keys anew, so the rows below it need other variables for them.
    List<Variable> restored = aggregate.keys().stream().filter(key -> !keys.contains(key)).toList();
    return new Relation.Project(
        Renaming.of(restored, restored.stream().map(variables::like).toList()).in(groups), after);
  }

  /** A NULL argument is skipped just as a filtered row is. */
  private Relation.Aggregate withoutDistinctFilters(Relation.Aggregate aggregate) {
    Computed computed = new Computed(variables, aggregate.input().outputs());
    Map<Variable, Aggregation> calls = new LinkedHashMap<>(aggregate.calls());
    calls.replaceAll(
        (_, call) -> {
          Variable filter = call.filter();
          return !call.distinct() || filter == null
              ? call
              : new Aggregation(
                  call.method(),
                  computed.variablesFor(
                      call.arguments().stream()
                          .map(value -> Scalars.choose(filter, value, Scalars.none(value.type())))
                          .toList()),
                  true,
                  null);
        });
    return new Relation.Aggregate(computed.over(aggregate.input()), aggregate.keys(), calls);
  }

  private Relation inTwoLevels(Relation.Aggregate aggregate) {
    if (aggregate.calls().values().stream().noneMatch(Aggregation::distinct)) {
      return aggregate;
    }
    Set<Variable> keys = new LinkedHashSet<>(aggregate.keys());
    Aggregation.Phases phases = Aggregation.Phases.of(aggregate.calls(), variables);
    Map<Variable, Aggregation> outer = new LinkedHashMap<>(phases.second());
    outer.values().stream()
        .filter(Aggregation::distinct)
        .forEach(call -> keys.addAll(call.arguments()));
    outer.replaceAll((_, call) -> new Aggregation(call.method(), call.arguments(), false, null));
    return new Relation.Aggregate(
        new Relation.Aggregate(aggregate.input(), List.copyOf(keys), phases.first()),
        aggregate.keys(),
        outer);
  }
}
