package dev.weft.planner.optimize;

import dev.weft.block.type.Value;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Removes what the binder and earlier rules leave behind: renamings, orders that nothing sees, and
 * empty branches.
 */
public final class Simplification {
  private final Map<Variable, Variable> names = new HashMap<>();
  private final Renaming renaming = new Renaming(names);

  private Simplification() {}

  public static LogicalPlan apply(LogicalPlan query) {
    Simplification tidying = new Simplification();
    Relation relation = tidying.visit(query.relation(), true);
    return new LogicalPlan(relation, tidying.renaming.of(query.columns()));
  }

  private Relation visit(Relation relation, boolean orderSeen) {
    boolean seenBelow =
        switch (relation) {
          case Relation.Filter _, Relation.Project _ -> orderSeen;
          case Relation.Limit _ -> true;
          // Some of ClickHouse's aggregates, such as groupArray, keep the order of their rows.
          case Relation.Aggregate aggregate ->
              aggregate.calls().values().stream().anyMatch(Aggregation::inEngine);
          default -> false;
        };
    Relation below =
        relation instanceof Relation.Recursion recursion
            ? Relations.withInputs(recursion, List.of(rounds(recursion.rounds())))
            : withoutEmptyBranches(Relations.mapInputs(relation, input -> visit(input, seenBelow)));
    if (below instanceof Relation.Project project) {
      return project(project);
    }
    return switch (renaming.at(below)) {
      case Relation.Sort sort when !orderSeen && sort.limit() == Relations.NO_LIMIT -> sort.input();
      case Relation.Recursion(Relation.Values rows, boolean distinct) ->
          distinct ? Relations.distinct(rows, rows.outputs()) : rows;
      case Relation.Union union -> constantRows(union).orElse(union);
      case Relation other -> other;
    };
  }

  /** A recursion keeps both its branches, unless both are constant. */
  private Relation rounds(Relation.Union rounds) {
    Relation.Union union =
        (Relation.Union) renaming.at(Relations.mapInputs(rounds, input -> visit(input, false)));
    return constantRows(union).orElse(union);
  }

  /** A filter on a constant that tells a union's branches apart empties all but one. */
  private Relation withoutEmptyBranches(Relation relation) {
    if (!(relation instanceof Relation.Union union)) {
      return relation;
    }
    List<Integer> kept =
        IntStream.range(0, union.inputs().size())
            .filter(index -> !isEmpty(union.inputs().get(index)))
            .boxed()
            .toList();
    if (kept.size() != 1) {
      return kept.isEmpty()
          ? union
          : new Relation.Union(
              kept.stream().map(union.inputs()::get).toList(),
              kept.stream().map(union.columns()::get).toList(),
              union.outputs());
    }
    Map<Variable, Scalar> assignments = new LinkedHashMap<>();
    Iterator<Variable> columns = union.columns().get(kept.getFirst()).iterator();
    union.outputs().forEach(output -> assignments.put(output, columns.next()));
    return new Relation.Project(union.inputs().get(kept.getFirst()), assignments);
  }

  private static boolean isEmpty(Relation relation) {
    return relation instanceof Relation.Project project
        ? isEmpty(project.input())
        : relation instanceof Relation.Values values && values.rows().isEmpty();
  }

  private Relation project(Relation.Project project) {
    Set<Variable> available = Relations.outputSet(project.input());
    Map<Variable, Scalar> assignments = new LinkedHashMap<>();
    project
        .assignments()
        .forEach(
            (output, written) -> {
              Scalar value = renaming.in(written);
              if (value instanceof Variable same && available.contains(same)) {
                names.put(output, same);
                assignments.put(same, same);
              } else {
                assignments.put(output, value);
              }
            });

    if (project.input() instanceof Relation.Values values && values.rows().size() == 1) {
      Map<Variable, Scalar> constants = new HashMap<>();
      values
          .outputs()
          .forEach(
              output ->
                  constants.put(
                      output,
                      new Scalar.Constant(
                          values.rows().getFirst().get(constants.size()), output.type())));
      List<Scalar> row =
          assignments.values().stream().map(value -> Scalars.substitute(value, constants)).toList();
      if (row.stream().allMatch(Scalar.Constant.class::isInstance)) {
        return new Relation.Values(
            List.copyOf(assignments.keySet()),
            List.of(row.stream().map(value -> ((Scalar.Constant) value).value()).toList()));
      }
    }
    return Relations.isSelection(assignments)
        ? project.input()
        : new Relation.Project(project.input(), assignments);
  }

  /** VALUES is parsed as a union of its rows. */
  private static Optional<Relation> constantRows(Relation.Union union) {
    List<List<Value>> rows = new ArrayList<>();
    for (int index = 0; index < union.inputs().size(); index++) {
      if (!(union.inputs().get(index) instanceof Relation.Values values)) {
        return Optional.empty();
      }
      rows.addAll(Relations.select(values, union.columns().get(index)).rows());
    }
    return Optional.of(new Relation.Values(union.outputs(), rows));
  }
}
