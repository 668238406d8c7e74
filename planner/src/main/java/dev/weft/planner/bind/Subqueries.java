package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.SourceLocation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The subqueries of one clause. Each becomes a join, once the rows that it is evaluated for are
 * known.
 */
final class Subqueries {
  /**
   * A subquery that is not yet joined in. With a mark it is an EXISTS; without, a scalar subquery
   * of one row.
   */
  private record Pending(Relation relation, @Nullable Variable mark) {
    List<Variable> results() {
      return mark == null ? relation.outputs() : List.of(mark);
    }
  }

  private final Binding binding;
  private final List<Pending> pending = new ArrayList<>();

  Subqueries(Binding binding) {
    this.binding = binding;
  }

  Scalar bind(Form.Use use, List<Scalar> operands, Query query, SourceLocation place) {
    LogicalPlan bound = new QueryBinder(binding).query(query);
    return place.locating(
        () ->
            switch (use) {
              case Form.Use.Exists _ -> exists(bound.relation());
              case Form.Use.OnlyValue _ -> onlyValue(bound);
              case Form.Use.Any(Kernel comparison) -> any(comparison, operands, bound);
            });
  }

  /** As ANY, but false where that is NULL. */
  Scalar anyIsTrue(Kernel comparison, List<Scalar> operands, Query query, SourceLocation place) {
    LogicalPlan bound = new QueryBinder(binding).query(query);
    return place.locating(
        () ->
            exists(
                Relations.filter(
                    bound.relation(),
                    Scalars.conjuncts(compared(comparison, operands, bound.columns())))));
  }

  private Scalar exists(Relation relation) {
    Variable mark = binding.fresh("exists", Types.BOOL, false);
    pending.add(new Pending(relation, mark));
    return mark;
  }

  private Scalar onlyValue(LogicalPlan bound) {
    if (bound.columns().size() != 1) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "A scalar subquery must have one column, not " + bound.columns().size());
    }
    Variable column = bound.columns().getFirst();
    if (Relations.hasExactlyOneRow(bound.relation())) {
      pending.add(new Pending(bound.relation(), null));
      return column;
    }
    Variable rows = binding.fresh("rows", Types.INT64, false);
    Variable value =
        binding.fresh(column.name(), column.type(), true, binding.collations.of(column));
    fold(bound.relation(), rows, value, Aggregation.of(AggregateCall.Function.ANY_VALUE, column));
    Scalar failure =
        Scalars.call(
            Kernel.TOO_MANY_ROWS,
            value.type(),
            Scalars.string("A scalar subquery returned more than one row"));
    return Scalars.choose(Scalars.test(Kernel.GREATER, rows, Scalars.integer(1)), failure, value);
  }

  /**
   * Binds ANY: true if the comparison holds for some row; else NULL if some comparison is NULL;
   * else false.
   */
  private Scalar any(Kernel comparison, List<Scalar> operands, LogicalPlan bound) {
    Scalar test = compared(comparison, operands, bound.columns());
    Scalar found = exists(Relations.filter(bound.relation(), Scalars.conjuncts(test)));
    if (!binding.mayBeNull(test)) {
      return found;
    }
    Renaming copy = Renaming.forCopyOf(bound.relation(), binding.variables);
    Scalar unknown;
    if (operands.size() == 1) {
      Variable rows = binding.fresh("rows", Types.INT64, false);
      Variable values = binding.fresh("values", Types.INT64, false);
      fold(
          copy.in(bound.relation()),
          rows,
          values,
          Aggregation.of(AggregateCall.Function.COUNT, copy.of(bound.columns().getFirst())));
      Scalar nullOperand =
          Scalars.and(
              List.of(
                  Scalars.test(Kernel.IS_NULL, operands.getFirst()),
                  Scalars.test(Kernel.GREATER, rows, Scalars.integer(0))));
      unknown = Scalars.or(List.of(nullOperand, Scalars.test(Kernel.LESS, values, rows)));
    } else {
      unknown =
          exists(
              copy.in(
                  Relations.filter(bound.relation(), List.of(Scalars.test(Kernel.IS_NULL, test)))));
    }
    return Scalars.or(List.of(found, Scalars.and(List.of(unknown, Scalars.none(Types.BOOL)))));
  }

  private Scalar compared(Kernel comparison, List<Scalar> operands, List<Variable> columns) {
    return binding.functions.comparisons().compareRows(comparison, operands, List.copyOf(columns));
  }

  private void fold(Relation relation, Variable rows, Variable result, Aggregation call) {
    Map<Variable, Aggregation> calls = new LinkedHashMap<>();
    calls.put(rows, Aggregation.of(AggregateCall.Function.COUNT));
    calls.put(result, call);
    pending.add(new Pending(new Relation.Aggregate(relation, List.of(), calls), null));
  }

  Subqueries copy() {
    Subqueries copy = new Subqueries(binding);
    copy.pending.addAll(pending);
    return copy;
  }

  boolean isEmpty() {
    return pending.isEmpty();
  }

  Set<Variable> results() {
    return pending.stream()
        .flatMap(subquery -> subquery.results().stream())
        .collect(Collectors.toSet());
  }

  void rewrite(UnaryOperator<Relation> change) {
    pending.replaceAll(subquery -> new Pending(change.apply(subquery.relation()), subquery.mark()));
  }

  Relation attachTo(Relation rows) {
    return attachThoseWithout(List.of(), rows);
  }

  /** Joins in the subqueries that do not need these variables. */
  Relation attachThoseWithout(List<Variable> missing, Relation rows) {
    Set<Variable> absent = new HashSet<>(missing);
    Relation result = rows;
    for (Iterator<Pending> each = pending.iterator(); each.hasNext(); ) {
      Pending subquery = each.next();
      if (absent.isEmpty() || Collections.disjoint(Relations.free(subquery.relation()), absent)) {
        result =
            binding.decorrelator.join(
                subquery.mark() == null ? JoinKind.INNER : JoinKind.MARK,
                result,
                subquery.relation(),
                subquery.mark());
        each.remove();
      } else {
        absent.addAll(subquery.results());
      }
    }
    return result;
  }
}
