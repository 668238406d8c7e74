package dev.weft.planner.decorrelate;

import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.ColumnPruning;
import dev.weft.planner.logical.RandomRows;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Joins a relation to one that reads its columns. The common shapes become one join, by {@link
 * ConditionLifter}; any other is computed once for each distinct value of those columns, by {@link
 * DomainJoiner}. Columns of queries further out are constants here, and are dealt with when their
 * own join is made.
 */
public final class Decorrelator {
  private final Variables variables;

  public Decorrelator(Variables variables) {
    this.variables = variables;
  }

  /** {@code kind} is INNER, LEFT or MARK. */
  public Relation join(JoinKind kind, Relation left, Relation right, @Nullable Variable mark) {
    Set<Variable> outer = Relations.free(right);
    outer.retainAll(Relations.outputSet(left));
    if (outer.isEmpty()) {
      return new Relation.Join(
          kind,
          left,
          kind == JoinKind.MARK ? new Relation.Limit(right, 0, 1) : right,
          List.of(),
          mark);
    }
    return switch (right) {
      case Relation.Project project when kind == JoinKind.MARK ->
          join(kind, left, project.input(), mark);
      case Relation.Sort sort when kind == JoinKind.MARK && sort.limit() > 0 ->
          join(kind, left, sort.input(), mark);
      case Relation.Limit(Relation input, long offset, long count)
          when kind == JoinKind.MARK && offset == 0 && count > 0 ->
          join(kind, left, input, mark);
      case Relation.Project project when kind == JoinKind.INNER -> {
        Map<Variable, Scalar> assignments = Relations.identity(left.outputs());
        assignments.putAll(project.assignments());
        yield new Relation.Project(join(kind, left, project.input(), null), assignments);
      }
      case Relation.Aggregate total when kind == JoinKind.INNER && total.keys().isEmpty() -> {
        Correlated grouped = grouped(total, left, outer);
        yield ScalarAggregateJoin.attach(
            left, (Relation.Aggregate) grouped.relation(), grouped.conditions(), variables);
      }
      default -> {
        Correlated plain =
            new ConditionLifter(outer, variables)
                .lift(right)
                .orElseGet(() -> overDomain(left, right, outer));
        yield new Relation.Join(kind, left, plain.relation(), plain.conditions(), mark);
      }
    };
  }

  /**
   * Rewrites the joins that are not inner, and whose conditions give one of ClickHouse's functions
   * the columns of both sides. A worker cannot ask ClickHouse in the middle of a probe, so the
   * matches are found first, by an inner join.
   */
  public Relation withoutEngineCallsAcrossSides(Relation relation) {
    Relation rewritten = Relations.mapInputs(relation, this::withoutEngineCallsAcrossSides);
    if (!(rewritten instanceof Relation.Join join) || !callsEngineAcrossSides(join)) {
      return rewritten;
    }
    if (join.kind() == JoinKind.FULL) {
      Relation fromLeft =
          new Relation.Join(JoinKind.LEFT, join.left(), join.right(), join.conditions());
      Relation unmatched =
          new Relation.Join(JoinKind.ANTI, join.right(), join.left(), join.conditions());
      return fullJoin(
          join.outputs(),
          withoutEngineCallsAcrossSides(fromLeft),
          withoutEngineCallsAcrossSides(unmatched));
    }
    boolean mirrored = join.kind() == JoinKind.RIGHT;
    Relation kept = mirrored ? join.right() : join.left();
    Set<Variable> read = Scalars.variables(join.conditions());
    read.retainAll(Relations.outputSet(kept));
    Correlated matches =
        overDomain(
            kept, Relations.filter(mirrored ? join.left() : join.right(), join.conditions()), read);
    return new Relation.Join(
        mirrored ? JoinKind.LEFT : join.kind(),
        kept,
        matches.relation(),
        matches.conditions(),
        join.mark());
  }

  /** Whether {@link #withoutEngineCallsAcrossSides} must rewrite a join. */
  public static boolean callsEngineAcrossSides(Relation.Join join) {
    if (join.kind() == JoinKind.INNER) {
      return false;
    }
    Set<Variable> left = Relations.outputSet(join.left());
    Set<Variable> right = Relations.outputSet(join.right());
    return Scalars.contains(
        Scalars.and(join.conditions()),
        part ->
            part instanceof Scalar.EngineCall
                && !left.containsAll(Scalars.variables(part))
                && !right.containsAll(Scalars.variables(part)));
  }

  /** A full join from its two halves: the left join, and the right rows that have no match. */
  public Relation fullJoin(List<Variable> outputs, Relation fromLeft, Relation unmatched) {
    RandomRows.refuseIn(unmatched, "Such a FULL JOIN");
    Set<Variable> present = Relations.outputSet(unmatched);
    Map<Variable, Scalar> padded = new LinkedHashMap<>();
    outputs.forEach(
        output ->
            padded.put(
                variables.like(output),
                present.contains(output) ? output : Scalars.none(output.type())));
    Relation second = new Relation.Project(unmatched, padded);
    Renaming first = Renaming.forCopyOf(fromLeft, variables);
    Renaming other = Renaming.forCopyOf(second, variables);
    return new Relation.Union(
        List.of(first.in(fromLeft), other.in(second)),
        List.of(first.of(outputs), other.of(second.outputs())),
        outputs);
  }

  /** The aggregate for each value of the outer columns that has rows. */
  private Correlated grouped(Relation.Aggregate total, Relation left, Set<Variable> outer) {
    return new ConditionLifter(outer, variables)
        .liftThroughGroups(total)
        .orElseGet(
            () -> {
              Correlated rows = overDomain(left, total.input(), outer);
              List<Variable> keys =
                  rows.conditions().stream()
                      .map(condition -> (Variable) condition.arguments().getLast())
                      .toList();
              return new Correlated(
                  new Relation.Aggregate(rows.relation(), keys, total.calls()), rows.conditions());
            });
  }

  private Correlated overDomain(Relation left, Relation right, Set<Variable> outer) {
    // The domain is copied for each table of the subquery, and nested subqueries copy the copies.
    Relation domain = ColumnPruning.apply(Relations.distinct(left, outer), outer);
    RandomRows.refuseIn(domain, "Such a correlated subquery or join");
    DomainJoiner.Result result =
        new DomainJoiner(domain, List.copyOf(outer), variables).join(right);
    return new Correlated(result.relation(), Scalars.sameValues(List.copyOf(outer), result.keys()));
  }
}
