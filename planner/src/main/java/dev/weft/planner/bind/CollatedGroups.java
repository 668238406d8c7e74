package dev.weft.planner.bind;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Groups rows by their keys' collations. Of the spellings in a group, the first by its bytes stands
 * for all, however the rows are spread.
 */
final class CollatedGroups {
  private final Binding binding;
  private final Map<Variable, Scalar> computed = new LinkedHashMap<>();
  private final List<Variable> keys = new ArrayList<>();
  private final Map<Variable, Aggregation> spellings = new LinkedHashMap<>();

  CollatedGroups(Binding binding) {
    this.binding = binding;
  }

  /** The distinct rows of these values, each as its variable. */
  static Relation distinct(
      Binding binding, Relation input, Map<Variable, ? extends Scalar> columns) {
    CollatedGroups groups = new CollatedGroups(binding);
    columns.forEach(groups::add);
    Relation rows = new Relation.Project(input, groups.computed);
    return groups.spellings.isEmpty()
        ? Relations.distinct(rows, groups.keys)
        : new Relation.Aggregate(rows, groups.keys, groups.spellings);
  }

  static LogicalPlan distinct(Binding binding, LogicalPlan plan) {
    if (plan.columns().stream()
        .allMatch(column -> binding.collations.groupKey(column).equals(column))) {
      return new LogicalPlan(Relations.distinct(plan.relation(), plan.columns()), plan.columns());
    }
    Map<Variable, Scalar> columns = new LinkedHashMap<>();
    plan.columns().forEach(column -> columns.put(binding.holding(column.name(), column), column));
    return new LogicalPlan(
        distinct(binding, plan.relation(), columns), List.copyOf(columns.keySet()));
  }

  /** Adds a key, which has this variable after the grouping. */
  void add(Variable result, Scalar value) {
    Scalar key = binding.collations.groupKey(value);
    if (key.equals(value)) {
      computed.put(result, value);
      keys.add(result);
      return;
    }
    Variable text = binding.variables.like(result);
    keys.add(binding.variables.fresh(result.name(), Types.STRING));
    computed.put(text, value);
    computed.put(keys.getLast(), key);
    spellings.put(result, Aggregation.of(AggregateCall.Function.MIN, text));
  }

  /** What the rows need before they are grouped. */
  Map<Variable, Scalar> computed() {
    return computed;
  }

  List<Variable> keys() {
    return keys;
  }

  /** The calls that give the collated keys' texts. */
  Map<Variable, Aggregation> spellings() {
    return spellings;
  }
}
