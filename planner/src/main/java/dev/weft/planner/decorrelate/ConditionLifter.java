package dev.weft.planner.decorrelate;

import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Conditions;
import dev.weft.planner.logical.JoinKeys;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decorrelates by pulling the correlated conditions up to the top of a subquery, where that keeps
 * its meaning.
 */
final class ConditionLifter {
  private final Set<Variable> outer;
  private final Variables variables;

  ConditionLifter(Set<Variable> outer, Variables variables) {
    this.outer = outer;
    this.variables = variables;
  }

  Optional<Correlated> lift(Relation relation) {
    if (Collections.disjoint(Relations.free(relation), outer)) {
      return Optional.of(new Correlated(relation, List.of()));
    }
    return switch (relation) {
      case Relation.Filter filter ->
          lift(filter.input()).map(input -> filtered(input, filter.conditions()));
      case Relation.Project project when !readsOuter(project) ->
          lift(project.input())
              .map(
                  input -> {
                    Map<Variable, Scalar> assignments = new LinkedHashMap<>(project.assignments());
                    Set<Variable> needed = Scalars.variables(input.conditions());
                    needed.retainAll(Relations.outputSet(input.relation()));
                    assignments.putAll(Relations.identity(needed));
                    return new Correlated(
                        new Relation.Project(input.relation(), assignments), input.conditions());
                  });
      case Relation.Join join -> liftFromJoin(join);
      case Relation.Aggregate aggregate when !aggregate.keys().isEmpty() ->
          liftThroughGroups(aggregate);
      case Relation.Sort sort when sort.limit() == Relations.NO_LIMIT -> lift(sort.input());
      default -> Optional.empty();
    };
  }

  /** Equalities with outer columns become further keys, so each outer row meets whole groups. */
  Optional<Correlated> liftThroughGroups(Relation.Aggregate aggregate) {
    return lift(aggregate.input())
        .flatMap(
            input -> {
              Set<Variable> inner = Relations.outputSet(input.relation());
              JoinKeys split = JoinKeys.of(input.conditions(), outer, inner);
              if (split.keys().isEmpty()
                  || !Collections.disjoint(Scalars.variables(split.residual()), inner)) {
                return Optional.empty();
              }
              Computed computed = new Computed(variables, inner);
              Set<Variable> keys = new LinkedHashSet<>(aggregate.keys());
              List<Scalar> conditions = new ArrayList<>(split.residual());
              for (JoinKeys.Key key : split.keys()) {
                Variable column = computed.variableFor(key.right());
                keys.add(column);
                conditions.add(new JoinKeys.Key(key.left(), column, key.nullsMatch()).condition());
              }
              return Optional.of(
                  new Correlated(
                      new Relation.Aggregate(
                          computed.over(input.relation()), List.copyOf(keys), aggregate.calls()),
                      conditions));
            });
  }

  private Optional<Correlated> liftFromJoin(Relation.Join join) {
    if (join.kind() == JoinKind.INNER) {
      return lift(join.left())
          .flatMap(
              left ->
                  lift(join.right())
                      .map(
                          right ->
                              filtered(
                                  new Correlated(
                                      new Relation.Join(
                                          JoinKind.INNER,
                                          left.relation(),
                                          right.relation(),
                                          List.of()),
                                      Relations.concatenate(left.conditions(), right.conditions())),
                                  join.conditions())));
    }
    if (!JoinKinds.allowsCopiesOfRight(join.kind())
        || readsOuter(join)
        || !Collections.disjoint(Relations.free(join.right()), outer)) {
      return Optional.empty();
    }
    return lift(join.left())
        .map(
            left ->
                new Correlated(
                    Relations.withInputs(join, List.of(left.relation(), join.right())),
                    left.conditions()));
  }

  private Correlated filtered(Correlated input, List<Scalar> conditions) {
    List<Scalar> lifted = new ArrayList<>(input.conditions());
    List<Scalar> kept = new ArrayList<>();
    for (Scalar condition : Conditions.factored(conditions)) {
      (Collections.disjoint(Scalars.variables(condition), outer) ? kept : lifted).add(condition);
    }
    return new Correlated(Relations.filter(input.relation(), kept), lifted);
  }

  private boolean readsOuter(Relation relation) {
    return !Collections.disjoint(Relations.used(relation), outer);
  }
}
