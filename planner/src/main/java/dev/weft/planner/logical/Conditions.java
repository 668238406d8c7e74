package dev.weft.planner.logical;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Rewrites of conditions that only filter, and so may be false where they were NULL. */
public final class Conditions {
  private Conditions() {}

  /** The conjuncts, with what all the branches of an OR share taken out of it. */
  public static List<Scalar> factored(List<Scalar> conditions) {
    Set<Scalar> result = new LinkedHashSet<>();
    for (Scalar condition : Scalars.conjuncts(withoutNulls(Scalars.and(conditions)))) {
      if (!Scalars.is(condition, Kernel.OR)) {
        result.add(condition);
        continue;
      }
      List<List<Scalar>> branches = condition.arguments().stream().map(Scalars::conjuncts).toList();
      Set<Scalar> shared = new LinkedHashSet<>(branches.getFirst());
      branches.forEach(shared::retainAll);
      result.addAll(shared);
      result.addAll(
          Scalars.conjuncts(
              Scalars.or(
                  branches.stream()
                      .map(
                          branch ->
                              Scalars.and(
                                  branch.stream().filter(part -> !shared.contains(part)).toList()))
                      .toList())));
    }
    return List.copyOf(result);
  }

  /**
   * The strongest condition on only these variables that this one implies, as far as its ANDs and
   * ORs show.
   */
  public static Scalar impliedOn(Scalar condition, Set<Variable> variables) {
    if (Scalars.is(condition, Kernel.AND) || Scalars.is(condition, Kernel.OR)) {
      return Scalars.call(
          ((Scalar.Call) condition).kernel(),
          Types.BOOL,
          condition.arguments().stream().map(part -> impliedOn(part, variables)).toList());
    }
    return variables.containsAll(Scalars.variables(condition))
            && !FailureAnalysis.possibleIn(condition)
        ? condition
        : Scalars.TRUE;
  }

  private static Scalar withoutNulls(Scalar condition) {
    if (Scalars.is(condition, Kernel.AND) || Scalars.is(condition, Kernel.OR)) {
      return Scalars.call(
          ((Scalar.Call) condition).kernel(),
          Types.BOOL,
          condition.arguments().stream().map(Conditions::withoutNulls).toList());
    }
    return Scalars.isNull(condition) ? Scalars.FALSE : condition;
  }
}
