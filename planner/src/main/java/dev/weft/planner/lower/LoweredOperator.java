package dev.weft.planner.lower;

import dev.weft.block.type.Type;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.physical.PlanNode;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variable;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A physical operator, the variable at each of its positions, and how EXPLAIN shows it.
 *
 * @param shown null for an operator that only rearranges columns
 */
record LoweredOperator(
    PlanNode node, List<Variable> layout, @Nullable Relation shown, List<LoweredOperator> inputs) {
  int position(Variable variable) {
    int position = layout.indexOf(variable);
    if (position < 0) {
      throw new IllegalStateException(variable + " is not among " + layout);
    }
    return position;
  }

  List<Integer> positions(List<Variable> variables) {
    return variables.stream().map(this::position).toList();
  }

  List<SortKey> order(List<OrderKey> order) {
    return order(order, layout);
  }

  static List<SortKey> order(List<OrderKey> order, List<Variable> layout) {
    return order.stream()
        .map(key -> new SortKey(layout.indexOf(key.variable()), key.descending(), key.nullsFirst()))
        .toList();
  }

  /** An operator over this one that keeps its columns, and perhaps adds some. */
  LoweredOperator under(PlanNode above, Relation shownAs, Collection<Variable> added) {
    return new LoweredOperator(above, Relations.concatenate(layout, added), shownAs, List.of(this));
  }

  /** Exactly these columns, in this order. */
  LoweredOperator arranged(List<Variable> columns) {
    if (columns.equals(layout)) {
      return this;
    }
    List<Type> types = node.types();
    List<Integer> positions = positions(columns);
    if (node instanceof PlanNode.HashJoin join) {
      return new LoweredOperator(
          new PlanNode.HashJoin(
              join.kind(),
              join.probe(),
              join.build(),
              join.keys(),
              join.residual(),
              positions.stream().map(join.outputs()::get).toList(),
              join.runtimeFilters(),
              positions.stream().map(types::get).toList()),
          columns,
          shown,
          inputs);
    }
    List<Expression> references =
        positions.stream()
            .<Expression>map(
                position -> new Expression.ColumnReference(position, types.get(position)))
            .toList();
    return new LoweredOperator(
        new PlanNode.Project(node, references), columns, null, List.of(this));
  }
}
