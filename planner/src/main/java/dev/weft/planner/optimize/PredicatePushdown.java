package dev.weft.planner.optimize;

import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.Conditions;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Moves each condition as near to the scans as it can go. On the way it turns outer joins into
 * inner joins, and mark joins into semi joins.
 */
public final class PredicatePushdown {
  private PredicatePushdown() {}

  public static Relation apply(Relation relation) {
    return push(relation, List.of());
  }

  private static Relation push(Relation relation, List<Scalar> incoming) {
    List<Scalar> conditions = Conditions.factored(incoming);
    if (conditions.contains(Scalars.FALSE)) {
      return Relations.empty(relation.outputs());
    }
    return switch (relation) {
      case Relation.Leaf leaf -> Relations.filter(leaf, conditions);
      case Relation.Filter filter ->
          push(filter.input(), Relations.concatenate(filter.conditions(), conditions));
      case Relation.Project project -> {
        Map<Boolean, List<Scalar>> cheap =
            split(
                conditions,
                condition ->
                    Scalars.variables(condition).stream()
                        .allMatch(
                            variable ->
                                Scalars.size(project.assignments().getOrDefault(variable, variable))
                                    <= Scalars.LARGEST_COPY));
        List<Scalar> below =
            cheap.getOrDefault(true, List.of()).stream()
                .map(condition -> Scalars.substitute(condition, project.assignments()))
                .toList();
        yield Relations.filter(
            new Relation.Project(push(project.input(), below), project.assignments()),
            cheap.getOrDefault(false, List.of()));
      }
      case Relation.Expand expand -> through(expand, conditions, expand.input().outputs());
      case Relation.Aggregate aggregate -> through(aggregate, conditions, aggregate.keys());
      case Relation.EngineSelect select ->
          through(
              select,
              conditions,
              Objects.requireNonNullElse(select.partition(), select.outputs()).stream()
                  .filter(column -> column.equals(select.columns().get(column)))
                  .toList());
      case Relation.Window window -> through(window, conditions, window.partition());
      case Relation.Sort sort ->
          through(
              sort, conditions, sort.limit() == Relations.NO_LIMIT ? sort.outputs() : List.of());
      case Relation.Unnest unnest -> through(unnest, conditions, unnest.input().outputs());
      case Relation.Recursion recursion -> through(recursion, conditions, List.of());
      case Relation.Limit limit -> through(limit, conditions, List.of());
      case Relation.Exchange exchange -> through(exchange, conditions, List.of());
      case Relation.Union union -> union(union, conditions);
      case Relation.Join join -> {
        // Below the join, a check for a subquery's second row would also see groups that no row
        // asks for.
        Map<Boolean, List<Scalar>> checks =
            split(
                conditions,
                condition -> checksRows(condition) && !equalsLoneValue(condition, join));
        yield Relations.filter(
            join(join, checks.getOrDefault(false, List.of())),
            checks.getOrDefault(true, List.of()));
      }
    };
  }

  private static boolean checksRows(Scalar scalar) {
    return Scalars.contains(scalar, part -> Scalars.is(part, Kernel.TOO_MANY_ROWS));
  }

  /**
   * Whether a condition equates a column with an uncorrelated subquery, which has one group. It can
   * then be a join's key.
   */
  private static boolean equalsLoneValue(Scalar condition, Relation joins) {
    if (!Scalars.is(condition, Kernel.EQUAL)) {
      return false;
    }
    List<Scalar> checked =
        condition.arguments().stream().filter(PredicatePushdown::checksRows).toList();
    return checked.size() == 1 && inOneRow(Scalars.variables(checked), joins);
  }

  private static boolean inOneRow(Set<Variable> columns, Relation relation) {
    if (relation instanceof Relation.Join join && JoinKinds.allowsCopiesOfRight(join.kind())) {
      return inOneRow(columns, join.left())
          || (join.kind() == JoinKind.INNER && inOneRow(columns, join.right()));
    }
    if (relation instanceof Relation.Project project && project.input() instanceof Relation.Join) {
      return inOneRow(columns, project.input());
    }
    return Relations.hasExactlyOneRow(relation) && relation.outputs().containsAll(columns);
  }

  /** Lets through the conditions that read only these columns. */
  private static Relation through(
      Relation.Unary operator, List<Scalar> conditions, List<Variable> columns) {
    Map<Boolean, List<Scalar>> passes =
        split(
            conditions,
            condition -> !columns.isEmpty() && columns.containsAll(Scalars.variables(condition)));
    return Relations.filter(
        Relations.withInputs(
            operator, List.of(push(operator.input(), passes.getOrDefault(true, List.of())))),
        passes.getOrDefault(false, List.of()));
  }

  private static Relation union(Relation.Union union, List<Scalar> conditions) {
    List<Relation> inputs = new ArrayList<>();
    for (List<Variable> columns : union.columns()) {
      inputs.add(
          push(
              union.inputs().get(inputs.size()),
              Renaming.of(union.outputs(), columns).in(conditions)));
    }
    return Relations.withInputs(union, inputs);
  }

  private static Relation join(Relation.Join join, List<Scalar> conditions) {
    Variable mark = join.mark();
    if (mark != null && (conditions.contains(mark) || conditions.contains(Scalars.not(mark)))) {
      boolean wanted = conditions.contains(mark);
      Relation filtering =
          new Relation.Join(
              wanted ? JoinKind.SEMI : JoinKind.ANTI, join.left(), join.right(), join.conditions());
      return push(
          Relations.extend(filtering, Map.of(mark, wanted ? Scalars.TRUE : Scalars.FALSE)),
          conditions);
    }
    if (join.kind() == JoinKind.RIGHT) {
      return join(
          new Relation.Join(JoinKind.LEFT, join.right(), join.left(), join.conditions()),
          conditions);
    }
    Set<Variable> left = Relations.outputSet(join.left());
    Set<Variable> right = Relations.outputSet(join.right());
    JoinKind kind = join.kind();
    if ((kind == JoinKind.LEFT || kind == JoinKind.FULL) && rejectNulls(conditions, right)) {
      return join(
          new Relation.Join(
              kind == JoinKind.LEFT ? JoinKind.INNER : JoinKind.RIGHT,
              join.left(),
              join.right(),
              join.conditions()),
          conditions);
    }
    if (kind == JoinKind.FULL && rejectNulls(conditions, left)) {
      return join(
          new Relation.Join(JoinKind.LEFT, join.left(), join.right(), join.conditions()),
          conditions);
    }
    return kind == JoinKind.FULL
        ? Relations.filter(Relations.mapInputs(join, PredicatePushdown::apply), conditions)
        : toSides(join, conditions, left, right);
  }

  private static Relation toSides(
      Relation.Join join, List<Scalar> conditions, Set<Variable> left, Set<Variable> right) {
    boolean inner = join.kind() == JoinKind.INNER;
    List<Scalar> toLeft = new ArrayList<>();
    List<Scalar> above = new ArrayList<>();
    for (Scalar condition : inner ? List.<Scalar>of() : conditions) {
      distribute(condition, left, toLeft, above);
    }
    List<Scalar> own =
        Conditions.factored(
            inner ? Relations.concatenate(join.conditions(), conditions) : join.conditions());
    List<Scalar> toRight = new ArrayList<>();
    List<Scalar> between = new ArrayList<>();
    for (Scalar condition : own) {
      List<Scalar> rest = new ArrayList<>();
      if (JoinKinds.keepsUnmatchedLeft(join.kind())) {
        rest.add(condition);
      } else {
        distribute(condition, left, toLeft, rest);
      }
      rest.forEach(remaining -> distribute(remaining, right, toRight, between));
    }
    for (Scalar inferred : Equalities.infer(Relations.concatenate(own, toLeft))) {
      if (right.containsAll(Scalars.variables(inferred))) {
        toRight.add(inferred);
      } else if (!JoinKinds.keepsUnmatchedLeft(join.kind())) {
        toLeft.add(inferred);
      }
    }
    return Relations.filter(
        new Relation.Join(
            join.kind(),
            push(join.left(), toLeft),
            push(join.right(), toRight),
            between,
            join.mark()),
        above);
  }

  /**
   * A condition goes to a side if it reads only that side. Otherwise the side gets what the
   * condition implies.
   */
  private static void distribute(
      Scalar condition, Set<Variable> side, List<Scalar> toSide, List<Scalar> rest) {
    if (side.containsAll(Scalars.variables(condition))) {
      toSide.add(condition);
    } else {
      toSide.addAll(Scalars.conjuncts(Conditions.impliedOn(condition, side)));
      rest.add(condition);
    }
  }

  private static boolean rejectNulls(List<Scalar> conditions, Set<Variable> padded) {
    return conditions.stream().anyMatch(condition -> Nullability.rejectsNulls(condition, padded));
  }

  private static Map<Boolean, List<Scalar>> split(List<Scalar> conditions, Predicate<Scalar> test) {
    return conditions.stream().collect(Collectors.partitioningBy(test));
  }
}
