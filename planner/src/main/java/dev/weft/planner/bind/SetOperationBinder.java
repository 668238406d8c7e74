package dev.weft.planner.bind;

import com.google.common.collect.Streams;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Binds UNION as a concatenation, and INTERSECT and EXCEPT as joins in which NULLs match. */
final class SetOperationBinder {
  private final Binding binding;
  private final QueryBinder queries;

  SetOperationBinder(Binding binding, QueryBinder queries) {
    this.binding = binding;
    this.queries = queries;
  }

  LogicalPlan bind(Query.SetOperation operation) {
    List<Query> operands = new ArrayList<>();
    collect(operation.left(), operation, operands);
    collect(operation.right(), operation, operands);
    List<LogicalPlan> bound = operands.stream().map(queries::query).toList();
    List<LogicalPlan> sides = operation.place().locating(() -> inCommonTypes(bound));
    if (operation.operator() == Query.Operator.UNION) {
      LogicalPlan all = union(sides);
      return operation.all() ? all : distinct(all);
    }
    LogicalPlan left = operation.all() ? numbered(sides.getFirst()) : distinct(sides.getFirst());
    LogicalPlan right = operation.all() ? numbered(sides.getLast()) : sides.getLast();
    List<Variable> result = left.columns().subList(0, sides.getFirst().columns().size());
    List<Scalar> equalities =
        Streams.zip(
                left.columns().stream(),
                right.columns().stream(),
                (one, other) ->
                    one.type() instanceof Type.Text
                        ? binding.functions.comparisons().compare(Kernel.NOT_DISTINCT, one, other)
                        : Scalars.test(Kernel.NOT_DISTINCT, one, other))
            .toList();
    JoinKind kind =
        operation.operator() == Query.Operator.INTERSECT ? JoinKind.SEMI : JoinKind.ANTI;
    return new LogicalPlan(
        new Relation.Join(kind, left.relation(), right.relation(), equalities), result);
  }

  /** Flattens a run of one kind of union. */
  private static void collect(Query query, Query.SetOperation parent, List<Query> operands) {
    if (query instanceof Query.SetOperation inner
        && parent.operator() == Query.Operator.UNION
        && inner.operator() == Query.Operator.UNION
        && inner.all() == parent.all()) {
      collect(inner.left(), parent, operands);
      collect(inner.right(), parent, operands);
    } else {
      operands.add(query);
    }
  }

  private List<LogicalPlan> inCommonTypes(List<LogicalPlan> sides) {
    List<Type> types =
        IntStream.range(0, sides.getFirst().columns().size())
            .mapToObj(
                index ->
                    binding.coercions.commonType(
                        sides.stream().map(side -> side.columns().get(index).type()).toList()))
            .toList();
    return sides.stream().map(side -> binding.converted(side, types)).toList();
  }

  private LogicalPlan union(List<LogicalPlan> sides) {
    List<Variable> outputs = new ArrayList<>();
    for (Variable column : sides.getFirst().columns()) {
      int index = outputs.size();
      List<Variable> origins = sides.stream().map(side -> side.columns().get(index)).toList();
      outputs.add(
          binding.taken(
              column.name(),
              column.type(),
              origins.stream().anyMatch(binding::mayBeNull),
              origins));
    }
    return new LogicalPlan(
        new Relation.Union(
            sides.stream().map(LogicalPlan::relation).toList(),
            sides.stream().map(LogicalPlan::columns).toList(),
            outputs),
        outputs);
  }

  private LogicalPlan distinct(LogicalPlan side) {
    return CollatedGroups.distinct(binding, side);
  }

  /**
   * Numbers the duplicates of each row, which turns a multiset into a set, for INTERSECT ALL and
   * EXCEPT ALL.
   */
  private LogicalPlan numbered(LogicalPlan side) {
    Variable copy = binding.fresh("copy", Types.INT64, false);
    Computed computed = new Computed(binding.variables, side.relation().outputs());
    List<Variable> keys =
        computed.variablesFor(side.columns().stream().map(binding.collations::groupKey).toList());
    return new LogicalPlan(
        Relations.numbered(computed.over(side.relation()), keys, List.of(), copy),
        Relations.concatenate(side.columns(), List.of(copy)));
  }
}
