package dev.weft.master.bind;

import dev.weft.block.type.Type;
import dev.weft.master.logical.Relation;
import dev.weft.master.logical.Scalar;
import dev.weft.master.logical.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A query's relation, and its result's columns in order. A variable may stand for several. */
public record Bound(Relation relation, List<Variable> columns) {
  /** The same rows in these types, each column with a variable of its own. */
  Bound converted(List<Type> types, Binding binding) {
    Map<Variable, Scalar> assignments = new LinkedHashMap<>();
    for (Variable column : columns) {
      Scalar value = binding.coercions.cast(column, types.get(assignments.size()));
      assignments.put(binding.holding(column.name(), value), value);
    }
    return new Bound(
        new Relation.Project(relation, assignments), List.copyOf(assignments.keySet()));
  }

  /** Two columns of a table are two keys of a grouping set, even if their values are the same. */
  Bound withDistinctColumns(Binding binding) {
    return Set.copyOf(columns).size() == columns.size()
        ? this
        : converted(columns.stream().map(Variable::type).toList(), binding);
  }
}
