package dev.weft.planner.bind;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the {@link Relation.EngineSelect}s that pass all their input's columns on. */
record EngineSelects(Binding binding) {
  /**
   * Adds the results of calls of ClickHouse's. Workers compute their arguments, but for the
   * constant ones.
   */
  Relation withCalls(
      Relation input, String label, Map<Variable, Scalar> calls, @Nullable List<Scalar> partition) {
    Computed computed = new Computed(binding.variables, input.outputs());
    Map<Variable, Scalar> added = new LinkedHashMap<>(calls);
    added.replaceAll(
        (_, call) ->
            Scalars.rewrite(
                call,
                part ->
                    part.equals(call)
                        ? null
                        : part instanceof Scalar.Constant ? part : computed.variableFor(part)));
    List<Variable> keys = partition == null ? null : computed.variablesFor(partition);
    return over(computed.over(input), label, added, Relation.Clause.NONE, keys);
  }

  /** Passes all the rows through a clause, in one statement. */
  Relation through(Relation input, String label, Relation.Clause clause) {
    return over(input, label, Map.of(), clause, List.of());
  }

  /** ClickHouse has no NULL array, map or tuple, so whether one is NULL travels beside it. */
  private Relation over(
      Relation input,
      String label,
      Map<Variable, Scalar> added,
      Relation.Clause clause,
      @Nullable List<Variable> partition) {
    List<Variable> padded =
        input.outputs().stream()
            .filter(
                column -> ClickHouseTypes.isCollection(column.type()) && binding.mayBeNull(column))
            .toList();
    Renaming inside = Renaming.of(padded, padded.stream().map(binding.variables::like).toList());
    Map<Variable, Scalar> flags = new LinkedHashMap<>();
    Map<Variable, Scalar> columns = Relations.identity(input.outputs());
    columns.putAll(added);
    Map<Variable, Scalar> restored = Relations.identity(columns.keySet());
    for (Variable column : padded) {
      Variable missing = binding.variables.fresh("missing", Types.BOOL);
      Variable value = binding.variables.like(column);
      flags.put(missing, Scalars.test(Kernel.IS_NULL, column));
      columns.remove(column);
      columns.put(missing, missing);
      columns.put(value, binding.engine.typed("assumeNotNull", null, List.of(column)));
      restored.put(column, Scalars.choose(missing, Scalars.none(column.type()), value));
    }
    Relation select =
        new Relation.EngineSelect(
            Relations.extend(input, flags),
            label,
            columns,
            clause,
            Relation.Clause.NONE,
            partition);
    return padded.isEmpty() ? select : new Relation.Project(inside.in(select), restored);
  }
}
