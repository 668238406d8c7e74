package dev.weft.planner.bind;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.weft.block.collation.Collation;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The functional dependencies among a relation's columns, from unique keys, groupings and
 * equalities. No foreign key counts, since none is enforced.
 */
final class Dependencies {
  /** Rows that agree in the first columns agree in the others. */
  private record Dependency(Collection<Variable> from, Collection<Variable> to) {}

  private final List<Dependency> all = new ArrayList<>();

  private Dependencies() {}

  /** The columns that have one value among the rows that agree in these. */
  static Set<Variable> closure(Relation relation, Collection<Variable> given) {
    Dependencies dependencies = new Dependencies();
    dependencies.collect(relation, false);
    Set<Variable> known = new HashSet<>(given);
    for (int before = -1; known.size() > before; ) {
      before = known.size();
      dependencies.all.stream()
          .filter(dependency -> known.containsAll(dependency.from()))
          .forEach(dependency -> known.addAll(dependency.to()));
    }
    return known;
  }

  /**
   * @param padded whether an outer join above may make its columns NULL, so that a constant is no
   *     longer one
   */
  private void collect(Relation relation, boolean padded) {
    switch (relation) {
      case Relation.Scan scan ->
          scan.table()
              .mySql()
              .uniqueKeys()
              .forEach(
                  key -> {
                    List<Variable> parts =
                        scan.outputs().stream()
                            .filter(
                                output -> {
                                  TableColumn column = requireNonNull(scan.columns().get(output));
                                  return key.columns().contains(column.name())
                                      && !column.type().allowsNull();
                                })
                            .toList();
                    if (parts.size() == key.parts().size()) {
                      add(parts, scan.outputs(), padded);
                    }
                  });
      case Relation.Filter filter -> equalities(filter.conditions(), padded);
      case Relation.Project project ->
          project
              .assignments()
              .forEach(
                  (output, value) -> {
                    add(Scalars.variables(value), List.of(output), padded);
                    column(value).ifPresent(same -> add(List.of(output), List.of(same), padded));
                  });
      case Relation.Aggregate aggregate -> {
        add(aggregate.keys(), aggregate.outputs(), padded);
        // A collated key's spelling is the least of its texts.
        aggregate
            .calls()
            .forEach(
                (result, call) -> {
                  if (call.is(AggregateCall.Function.MIN)
                      && aggregate.input() instanceof Relation.Project below) {
                    Scalar text = below.assignments().get(call.arguments().getFirst());
                    add(
                        List.of(result),
                        aggregate.keys().stream()
                            .filter(
                                key ->
                                    CollationKeys.source(below.assignments().getOrDefault(key, key))
                                        .equals(text))
                            .toList(),
                        padded);
                  }
                });
      }
      case Relation.Join join -> {
        boolean keepsLeft = JoinKinds.keepsUnmatchedLeft(join.kind());
        boolean keepsRight = JoinKinds.keepsUnmatchedRight(join.kind());
        if (join.kind() == JoinKind.INNER) {
          equalities(join.conditions(), padded);
        } else if (join.kind() == JoinKind.LEFT || join.kind() == JoinKind.RIGHT) {
          matches(join, Relations.outputSet(keepsLeft ? join.left() : join.right()), padded);
        }
        collect(join.left(), padded || keepsRight);
        collect(join.right(), padded || keepsLeft);
        return;
      }
      case Relation.Sort _, Relation.Limit _, Relation.Window _ -> {}
      default -> {
        return;
      }
    }
    relation.inputs().forEach(input -> collect(input, padded));
  }

  private void equalities(List<Scalar> conditions, boolean padded) {
    sides(conditions)
        .forEach(
            sides ->
                column(sides.getLast())
                    .ifPresent(
                        column ->
                            add(Scalars.variables(sides.getFirst()), List.of(column), padded)));
  }

  /** The kept side's columns in the condition decide what a row is matched with. */
  private void matches(Relation.Join join, Set<Variable> kept, boolean padded) {
    Set<Variable> deciding = Sets.intersection(Scalars.variables(join.conditions()), kept);
    sides(join.conditions())
        .filter(sides -> kept.containsAll(Scalars.variables(sides.getFirst())))
        .forEach(
            sides ->
                column(sides.getLast())
                    .filter(column -> !kept.contains(column))
                    .ifPresent(column -> add(deciding, List.of(column), padded)));
  }

  /** Each equality, both ways round. */
  private static Stream<List<Scalar>> sides(List<Scalar> conditions) {
    return conditions.stream()
        .filter(condition -> Scalars.is(condition, Kernel.EQUAL))
        .flatMap(condition -> Stream.of(condition.arguments(), condition.arguments().reversed()));
  }

  /** The column that a value tells as exactly as the column's own collation does. */
  private static Optional<Variable> column(Scalar value) {
    if (!(CollationKeys.source(value) instanceof Variable column)) {
      return Optional.empty();
    }
    Collation own = column.declared() == null ? null : column.declared().collation();
    return value.equals(column)
            || (own != null
                && (own.canonical() == CollationKeys.collation(value)
                    || (own.pads() && !CollationKeys.collation(value).folds())))
        ? Optional.of(column)
        : Optional.empty();
  }

  private void add(Collection<Variable> from, Collection<Variable> to, boolean padded) {
    if (!padded || !from.isEmpty()) {
      all.add(new Dependency(from, to));
    }
  }
}
