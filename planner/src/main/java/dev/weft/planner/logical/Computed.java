package dev.weft.planner.logical;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Projects scalars into variables, for an operator that reads only variables. Equal scalars share
 * one.
 */
public final class Computed {
  private final Variables variables;
  private final Map<Scalar, Variable> names = new LinkedHashMap<>();
  private final Set<Variable> available;

  /**
   * Variables outside {@code available} belong to an enclosing query, and are copied like any other
   * scalar.
   */
  public Computed(Variables variables, Collection<Variable> available) {
    this.variables = variables;
    this.available = new HashSet<>(available);
  }

  public Variable variableFor(Scalar scalar) {
    return scalar instanceof Variable variable && available.contains(variable)
        ? variable
        : names.computeIfAbsent(
            scalar,
            _ ->
                variables.fresh(
                    scalar instanceof Variable outer ? outer.name() : "value", scalar.type()));
  }

  public List<Variable> variablesFor(List<Scalar> scalars) {
    return scalars.stream().map(this::variableFor).toList();
  }

  public Relation over(Relation input) {
    Map<Variable, Scalar> added = new LinkedHashMap<>();
    names.forEach((scalar, variable) -> added.put(variable, scalar));
    return Relations.extend(input, added);
  }
}
