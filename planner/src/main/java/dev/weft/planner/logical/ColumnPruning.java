package dev.weft.planner.logical;

import dev.weft.plan.expression.WindowCall;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Column pruning: makes each relation give exactly the columns that its reader needs. */
public final class ColumnPruning {
  private ColumnPruning() {}

  public static Relation apply(Relation relation, Collection<Variable> needed) {
    Set<Variable> wanted = new HashSet<>(needed);
    Relation pruned = prune(relation, wanted);
    List<Variable> kept = pruned.outputs().stream().filter(wanted::contains).toList();
    return kept.size() == pruned.outputs().size()
        ? pruned
        : new Relation.Project(pruned, Relations.identity(kept));
  }

  private static Relation prune(Relation relation, Set<Variable> needed) {
    return switch (relation) {
      case Relation.Scan scan -> scan.with(keep(scan.columns(), needed));
      case Relation.Generator generator ->
          generator.asWritten() ? generator : generator.with(keep(generator.columns(), needed));
      case Relation.EngineSelect select -> {
        Map<Variable, Scalar> columns = keep(select.columns(), needed);
        boolean idle =
            Relations.isSelection(columns)
                && select.after().equals(Relation.Clause.NONE)
                && select
                    .before()
                    .formula()
                    .matches("(ORDER BY (\\$\\d+( DESC)?( NULLS FIRST)?(, )?)++)?");
        yield idle
            ? prune(select.input(), needed)
            : below(
                new Relation.EngineSelect(
                    select.input(),
                    select.label(),
                    columns,
                    select.before(),
                    select.after(),
                    select.partition()),
                Set.of());
      }
      case Relation.Values values ->
          Relations.select(values, values.outputs().stream().filter(needed::contains).toList());
      case Relation.Project project -> {
        Map<Variable, Scalar> assignments = keep(project.assignments(), needed);
        Relation input = prune(project.input(), Scalars.variables(assignments.values()));
        yield Relations.isSelection(assignments) ? input : new Relation.Project(input, assignments);
      }
      case Relation.Aggregate aggregate -> {
        Map<Variable, Aggregation> calls = keep(aggregate.calls(), needed);
        yield calls.isEmpty() && aggregate.keys().isEmpty()
            ? Relations.unit()
            : below(
                new Relation.Aggregate(
                    aggregate.input(), aggregate.keys(), calls, aggregate.partial()),
                Set.of());
      }
      case Relation.Window window -> {
        Map<Variable, WindowCall> calls = keep(window.calls(), needed);
        yield calls.isEmpty()
            ? prune(window.input(), needed)
            : below(
                new Relation.Window(
                    window.input(),
                    window.partition(),
                    window.order(),
                    AsofJoins.withoutUnread(window, calls.values()),
                    calls),
                needed);
      }
      case Relation.Union union -> {
        List<Integer> kept =
            IntStream.range(0, union.outputs().size())
                .filter(index -> needed.contains(union.outputs().get(index)))
                .boxed()
                .toList();
        UnaryOperator<List<Variable>> pick = columns -> kept.stream().map(columns::get).toList();
        yield below(
            new Relation.Union(
                union.inputs(),
                union.columns().stream().map(pick).toList(),
                pick.apply(union.outputs())),
            Set.of());
      }
      case Relation.Join join when join.mark() != null && !needed.contains(join.mark()) ->
          prune(join.left(), needed);
      case Relation.WorkingRows working -> working;
      case Relation.Shared shared ->
          new Relation.Shared(shared.id(), keep(shared.columns(), needed), shared.definition());
      case Relation.Unnest unnest ->
          below(
              new Relation.Unnest(
                  unnest.input(),
                  unnest.arrays(),
                  unnest.keepsEmpty(),
                  unnest.arrays().values().stream()
                      .filter(array -> !needed.contains(array))
                      .toList()),
              needed);
      case Relation.Join _,
          Relation.Recursion _,
          Relation.Filter _,
          Relation.Expand _,
          Relation.Sort _,
          Relation.Limit _,
          Relation.Exchange _ ->
          below(relation, needed);
    };
  }

  private static Relation below(Relation operator, Set<Variable> passedOn) {
    Set<Variable> needed = Relations.used(operator);
    needed.addAll(passedOn);
    return Relations.mapInputs(operator, input -> apply(input, needed));
  }

  private static <T> Map<Variable, T> keep(Map<Variable, T> entries, Set<Variable> needed) {
    Map<Variable, T> kept = new LinkedHashMap<>(entries);
    kept.keySet().retainAll(needed);
    return kept;
  }
}
