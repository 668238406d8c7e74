package dev.weft.planner.lower;

import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Splits scalars into the parts that only ClickHouse computes and the rest, which workers compute.
 */
final class EngineCallSplit {
  private final Variables variables;
  private final Predicate<Scalar> proven;
  private final Relation input;
  private final Computed beforeEngine;
  private final Map<Scalar, Variable> inEngine = new LinkedHashMap<>();

  EngineCallSplit(Relation input, Variables variables, Predicate<Scalar> proven) {
    this.variables = variables;
    this.proven = proven;
    this.input = input;
    this.beforeEngine = new Computed(variables, input.outputs());
  }

  static boolean isNeeded(Collection<Scalar> scalars) {
    return scalars.stream()
        .anyMatch(scalar -> Scalars.contains(scalar, Scalar.EngineCall.class::isInstance));
  }

  /** The scalar with variables in place of ClickHouse's parts that read only the input. */
  Scalar extract(Scalar scalar) {
    Set<Variable> available = Relations.outputSet(input);
    return Scalars.rewrite(
        scalar,
        part -> {
          if (!available.containsAll(Scalars.variables(part))) {
            // A call on a join's other input keeps its constant arguments.
            return part instanceof Scalar.EngineCall ? part : null;
          }
          if (!(part instanceof Scalar.EngineCall || guardsEngineCall(part))) {
            return null;
          }
          return inEngine.computeIfAbsent(
              withArgumentsReady(part),
              _ ->
                  variables.fresh(
                      part instanceof Scalar.EngineCall call ? call.name() : "value", part.type()));
        });
  }

  /**
   * Whether a scalar evaluates a call of ClickHouse's only conditionally. The condition must then
   * go to ClickHouse with it.
   */
  private boolean guardsEngineCall(Scalar scalar) {
    boolean choice = Scalars.is(scalar, Kernel.CASE) || Scalars.is(scalar, Kernel.COALESCE);
    boolean junction = Scalars.is(scalar, Kernel.AND) || Scalars.is(scalar, Kernel.OR);
    return ((choice && ClickHouseTypes.canBeNull(scalar.type()))
            || (junction && proven.test(scalar)))
        && isNeeded(scalar.arguments().subList(1, scalar.arguments().size()));
  }

  /**
   * Workers first compute the arguments that ClickHouse would not get quite right. Under a guard or
   * in a lambda, they take only those that cannot fail.
   */
  private Scalar withArgumentsReady(Scalar call) {
    return Scalars.rewrite(
        call,
        part -> {
          if (proven.test(part)) {
            return part;
          }
          if (part instanceof Scalar.Lambda || guardsEngineCall(part)) {
            return withSafePartsReady(part);
          }
          return part instanceof Scalar.EngineCall ? null : beforeEngine.variableFor(part);
        });
  }

  private Scalar withSafePartsReady(Scalar guarded) {
    Set<Variable> available = Relations.outputSet(input);
    return Scalars.rewrite(
        guarded,
        part -> {
          if (proven.test(part)) {
            return part;
          }
          boolean safe =
              part instanceof Scalar.Call
                  && !FailureAnalysis.possibleIn(part)
                  && !isNeeded(List.of(part))
                  && available.containsAll(Scalars.variables(part));
          return safe ? beforeEngine.variableFor(part) : null;
        });
  }

  /** The input, extended with the arguments that workers compute. */
  Relation arguments() {
    return beforeEngine.over(input);
  }

  /** What ClickHouse is to add to {@link #arguments()}. */
  Map<Variable, Scalar> calls() {
    Map<Variable, Scalar> calls = new LinkedHashMap<>();
    inEngine.forEach((call, result) -> calls.put(result, call));
    return calls;
  }
}
