package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Binds ARRAY JOIN, and the function arrayJoin, which multiplies a SELECT's rows before any of its
 * clauses.
 */
final class ArrayJoins {
  private static final int MOST_COPIED_ELEMENTS = 100;

  private ArrayJoins() {}

  /** Unnests arrays, and returns the rows with the elements as their columns. */
  static LogicalPlan unnest(
      Binding binding, Relation input, List<Term> arrays, boolean keepsEmpty) {
    Subqueries subqueries = new Subqueries(binding);
    List<Scalar> values =
        new ExpressionBinder(binding, subqueries, "an array that is unnested").bindAll(arrays);
    Relation rows = subqueries.attachTo(input);
    // A long array that is the same for all rows is unnested once, and not first copied into each.
    boolean once =
        !rows.equals(Relations.unit())
            && Scalars.variables(values).isEmpty()
            && !values.stream().allMatch(ArrayJoins::isShort);
    Relation holder = once ? Relations.unit() : rows;
    Computed computed = new Computed(binding.variables, holder.outputs());
    Map<Variable, Variable> elements = new LinkedHashMap<>();
    for (Scalar value : values) {
      Type element =
          switch (value.type()) {
            case Type.Array array -> array.element();
            case Type.Map map -> map.entry();
            default ->
                throw arrays
                    .get(elements.size())
                    .place()
                    .error(
                        ErrorCode.TYPE_MISMATCH,
                        "Only an Array or a Map can be unnested, not " + value.type().sql());
          };
      elements.put(
          binding.fresh("element", element, keepsEmpty || element.allowsNull()),
          computed.variableFor(value));
    }
    Relation unnested = new Relation.Unnest(computed.over(holder), elements, keepsEmpty, List.of());
    return new LogicalPlan(
        once ? new Relation.Join(JoinKind.INNER, rows, unnested, List.of()) : unnested,
        List.copyOf(elements.keySet()));
  }

  private static boolean isShort(Scalar array) {
    return array instanceof Scalar.Constant(Value.Items(List<Value> items), _)
        && items.size() <= MOST_COPIED_ELEMENTS;
  }

  /**
   * Unnests the argument of each arrayJoin in a SELECT. As in ClickHouse, calls written alike are
   * one.
   */
  static Relation unnestCalls(Binding binding, Relation from, Query.Select select) {
    List<Term> calls = new ArrayList<>();
    Set<Term> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Stream.of(
            select.items().stream(),
            select.order().stream(),
            Stream.of(select.where(), select.groups(), select.having()))
        .flatMap(terms -> terms)
        .filter(Objects::nonNull)
        .forEach(term -> collect(term, seen, calls));
    Relation rows = from;
    Map<Scalar, Variable> known = new HashMap<>();
    for (Term call : calls) {
      Scalar array =
          new ExpressionBinder(binding, new Subqueries(binding), "an array that is unnested")
              .bind(call.part(0));
      if (!known.containsKey(array)) {
        LogicalPlan unnested = unnest(binding, rows, call.operands(), false);
        rows = unnested.relation();
        known.put(array, unnested.columns().getFirst());
      }
      binding.elements.put(call, known.get(array));
    }
    return rows;
  }

  private static void collect(Term term, Set<Term> seen, List<Term> calls) {
    if (seen.add(term)) {
      term.operands().forEach(operand -> collect(operand, seen, calls));
      if (term.calls("arrayJoin") && term.operands().size() == 1) {
        calls.add(term);
      }
    }
  }
}
