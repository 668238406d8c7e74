package dev.weft.planner.decorrelate;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * General decorrelation: computes a subquery for every distinct value of the outer columns that it
 * reads, its domain, by pushing a join with the domain down to where nothing reads them (Neumann
 * and Kemper, "Unnesting Arbitrary Queries").
 */
final class DomainJoiner {
  /** The subquery's rows for all of the domain, and the columns that say for which value. */
  record Result(Relation relation, List<Variable> keys) {}

  private final Relation domain;
  private final List<Variable> outer;
  private final Variables variables;

  DomainJoiner(Relation domain, List<Variable> outer, Variables variables) {
    this.domain = domain;
    this.outer = outer;
    this.variables = variables;
  }

  Result join(Relation relation) {
    if (isIndependent(relation)) {
      Result copy = copyOfDomain();
      return new Result(
          new Relation.Join(JoinKind.INNER, relation, copy.relation(), List.of()), copy.keys());
    }
    return switch (relation) {
      case Relation.Filter _, Relation.Expand _, Relation.Unnest _ ->
          above(join(relation.inputs().getFirst()), relation);
      case Relation.Project project -> {
        Result input = join(project.input());
        Map<Variable, Scalar> assignments = new LinkedHashMap<>(project.assignments());
        assignments.putAll(Relations.identity(input.keys()));
        yield above(input, new Relation.Project(project.input(), assignments));
      }
      case Relation.Aggregate aggregate -> aggregate(aggregate);
      case Relation.Window window -> {
        Result input = join(window.input());
        yield above(
            input,
            new Relation.Window(
                window.input(),
                Relations.concatenate(input.keys(), window.partition()),
                window.order(),
                window.arguments(),
                window.calls()));
      }
      case Relation.Sort sort -> join(sort.input());
      case Relation.EngineSelect select ->
          throw new WeftException(
              ErrorCode.NOT_IMPLEMENTED,
              select.label() + " in a correlated subquery is not supported");
      case Relation.Limit limit -> {
        Result input = join(limit.input());
        List<OrderKey> order =
            limit.input() instanceof Relation.Sort sort ? sort.order() : List.of();
        yield new Result(
            Relations.limitEach(
                input.relation(), input.keys(), order, limit.offset(), limit.count(), variables),
            input.keys());
      }
      case Relation.Join join -> joinSides(join);
      case Relation.Union union -> union(union);
      case Relation.Leaf _, Relation.Exchange _, Relation.Recursion _ ->
          throw new IllegalStateException("Reads outer columns: " + relation);
    };
  }

  private Result aggregate(Relation.Aggregate aggregate) {
    Result input = join(aggregate.input());
    Relation.Aggregate groups =
        new Relation.Aggregate(
            input.relation(),
            Relations.concatenate(input.keys(), aggregate.keys()),
            aggregate.calls());
    if (!aggregate.keys().isEmpty()) {
      return new Result(groups, input.keys());
    }
    Result all = copyOfDomain();
    return new Result(
        ScalarAggregateJoin.attach(
            all.relation(), groups, Scalars.sameValues(all.keys(), input.keys()), variables),
        all.keys());
  }

  private Result joinSides(Relation.Join join) {
    if (isIndependent(join.right()) && JoinKinds.allowsCopiesOfRight(join.kind())) {
      Result left = join(join.left());
      return new Result(
          reading(left.keys())
              .at(Relations.withInputs(join, List.of(left.relation(), join.right()))),
          left.keys());
    }
    Result right = join(join.right());
    if (isIndependent(join.left()) && JoinKinds.allowsCopiesOfLeft(join.kind())) {
      return new Result(
          reading(right.keys())
              .at(Relations.withInputs(join, List.of(join.left(), right.relation()))),
          right.keys());
    }
    Result left = join(join.left());
    List<Scalar> conditions =
        Relations.concatenate(
            reading(left.keys()).in(join.conditions()),
            Scalars.sameValues(left.keys(), right.keys()));
    Relation joined =
        new Relation.Join(join.kind(), left.relation(), right.relation(), conditions, join.mark());
    if (join.kind() != JoinKind.FULL) {
      return new Result(
          joined, JoinKinds.allowsCopiesOfRight(join.kind()) ? left.keys() : right.keys());
    }
    Map<Variable, Scalar> keys = new LinkedHashMap<>();
    for (Variable key : left.keys()) {
      keys.put(
          variables.like(key),
          Scalars.call(Kernel.COALESCE, key.type(), key, right.keys().get(keys.size())));
    }
    return new Result(Relations.extend(joined, keys), List.copyOf(keys.keySet()));
  }

  private Result union(Relation.Union union) {
    List<Result> inputs = union.inputs().stream().map(this::join).toList();
    List<Variable> keys = outer.stream().map(variables::like).toList();
    List<List<Variable>> columns =
        IntStream.range(0, inputs.size())
            .mapToObj(
                index ->
                    Relations.<Variable>concatenate(
                        union.columns().get(index), inputs.get(index).keys()))
            .toList();
    return new Result(
        new Relation.Union(
            inputs.stream().map(Result::relation).toList(),
            columns,
            Relations.concatenate(union.outputs(), keys)),
        keys);
  }

  /** The operator over its new input, reading that input's keys in place of the outer columns. */
  private Result above(Result input, Relation operator) {
    return new Result(
        reading(input.keys()).at(Relations.withInputs(operator, List.of(input.relation()))),
        input.keys());
  }

  private Renaming reading(List<Variable> keys) {
    return Renaming.of(outer, keys);
  }

  private Result copyOfDomain() {
    Renaming copy = Renaming.forCopyOf(domain, variables);
    return new Result(copy.in(domain), copy.of(outer));
  }

  private boolean isIndependent(Relation relation) {
    return Collections.disjoint(Relations.free(relation), outer);
  }
}
