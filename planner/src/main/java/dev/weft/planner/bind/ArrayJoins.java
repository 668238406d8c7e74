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
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Unnests arrays, for ARRAY JOIN and the function arrayJoin. */
final class ArrayJoins {
  private static final int MOST_COPIED_ELEMENTS = 100;

  private ArrayJoins() {}

  /** Unnests arrays, and returns the rows with the elements as their columns. */
  static LogicalPlan unnest(
      Binding binding, Relation input, List<Term> arrays, boolean keepsEmpty) {
    Subqueries subqueries = new Subqueries(binding);
    List<Scalar> values =
        new ExpressionBinder(binding, subqueries, "an array that is unnested").bindAll(arrays);
    List<Variable> elements =
        IntStream.range(0, values.size())
            .mapToObj(
                index -> element(binding, values.get(index), keepsEmpty, arrays.get(index).place()))
            .toList();
    return new LogicalPlan(
        unnest(binding, subqueries.attachTo(input), values, elements, keepsEmpty), elements);
  }

  static Variable element(Binding binding, Scalar value, boolean keepsEmpty, SourceLocation place) {
    Type element =
        switch (value.type()) {
          case Type.Array array -> array.element();
          case Type.Map map -> map.entry();
          default ->
              throw place.error(
                  ErrorCode.TYPE_MISMATCH,
                  "Only an Array or a Map can be unnested, not " + value.type().sql());
        };
    return binding.derived("element", element, keepsEmpty || element.allowsNull(), List.of(value));
  }

  /** Adds one {@link #element} for each of the values. */
  static Relation unnest(
      Binding binding,
      Relation rows,
      List<Scalar> values,
      List<Variable> elements,
      boolean keepsEmpty) {
    // A long array that is the same for all rows is unnested once, and not first copied into each.
    boolean once =
        !rows.equals(Relations.unit())
            && Scalars.variables(values).isEmpty()
            && !values.stream().allMatch(ArrayJoins::isShort);
    Relation holder = once ? Relations.unit() : rows;
    Computed computed = new Computed(binding.variables, holder.outputs());
    Map<Variable, Variable> arrays = new LinkedHashMap<>();
    elements.forEach(
        element -> arrays.put(element, computed.variableFor(values.get(arrays.size()))));
    Relation unnested = new Relation.Unnest(computed.over(holder), arrays, keepsEmpty, List.of());
    return once ? new Relation.Join(JoinKind.INNER, rows, unnested, List.of()) : unnested;
  }

  private static boolean isShort(Scalar array) {
    return array instanceof Scalar.Constant(Value.Items(List<Value> items), _)
        && items.size() <= MOST_COPIED_ELEMENTS;
  }
}
