package dev.weft.planner.logical;

import dev.weft.plan.physical.JoinKind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Replaces variables throughout a relation. */
public final class Renaming {
  private final Map<Variable, Variable> names;

  public Renaming(Map<Variable, Variable> names) {
    this.names = names;
  }

  /** Each of some distinct variables becomes the one at its place in the other list. */
  public static Renaming of(List<Variable> from, List<Variable> to) {
    return new Renaming(
        IntStream.range(0, from.size()).boxed().collect(Collectors.toMap(from::get, to::get)));
  }

  /**
   * Gives each variable that the relation defines a new one, so that a copy can stand beside the
   * original.
   */
  public static Renaming forCopyOf(Relation relation, Variables variables) {
    return ofAll(relation, variables::like);
  }

  /**
   * Renames each variable that the relation defines, in an order that depends only on its shape.
   */
  public static Renaming ofAll(Relation relation, UnaryOperator<Variable> rename) {
    Map<Variable, Variable> names = new HashMap<>();
    Deque<Relation> pending = new ArrayDeque<>(List.of(relation));
    while (!pending.isEmpty()) {
      Relation next = pending.pop();
      next.outputs().forEach(output -> names.computeIfAbsent(output, rename));
      pending.addAll(next.inputs());
    }
    return new Renaming(names);
  }

  public Variable of(Variable variable) {
    return names.getOrDefault(variable, variable);
  }

  public List<Variable> of(List<Variable> variables) {
    return variables.stream().map(this::of).toList();
  }

  public Scalar in(Scalar scalar) {
    return Scalars.substitute(scalar, names);
  }

  public List<Scalar> in(List<Scalar> scalars) {
    return scalars.stream().map(this::in).toList();
  }

  public Relation in(Relation relation) {
    return at(Relations.mapInputs(relation, this::in));
  }

  /** Renames in one operator, and leaves its inputs as they are. */
  public Relation at(Relation relation) {
    return switch (relation) {
      case Relation.Scan scan -> scan.with(entries(scan.columns(), column -> column));
      case Relation.Generator generator ->
          new Relation.Generator(
              generator.source(),
              entries(generator.columns(), column -> column),
              Set.copyOf(of(List.copyOf(generator.nullable()))),
              generator.rows(),
              generator.asWritten());
      case Relation.EngineSelect select ->
          new Relation.EngineSelect(
              select.input(),
              select.label(),
              entries(select.columns(), this::in),
              in(select.before()),
              in(select.after()),
              select.partition() == null ? null : of(select.partition()));
      case Relation.Values values -> new Relation.Values(of(values.outputs()), values.rows());
      case Relation.Filter filter -> new Relation.Filter(filter.input(), in(filter.conditions()));
      case Relation.Project project ->
          new Relation.Project(project.input(), entries(project.assignments(), this::in));
      case Relation.Expand expand ->
          new Relation.Expand(
              expand.input(),
              of(expand.added()),
              expand.variants().stream().map(this::in).toList());
      case Relation.Join(
              JoinKind kind,
              Relation left,
              Relation right,
              List<Scalar> conditions,
              Variable mark,
              _) ->
          new Relation.Join(kind, left, right, in(conditions), mark == null ? null : of(mark));
      case Relation.Aggregate aggregate ->
          new Relation.Aggregate(
              aggregate.input(),
              of(aggregate.keys()).stream().distinct().toList(),
              entries(aggregate.calls(), call -> call.renamed(this::of)),
              aggregate.partial());
      case Relation.Window window ->
          new Relation.Window(
              window.input(),
              of(window.partition()),
              order(window.order()),
              of(window.arguments()),
              entries(window.calls(), call -> call));
      case Relation.Sort sort -> new Relation.Sort(sort.input(), order(sort.order()), sort.limit());
      case Relation.Limit _, Relation.Recursion _ -> relation;
      case Relation.Shared shared ->
          new Relation.Shared(
              shared.id(), entries(shared.columns(), column -> column), shared.definition());
      case Relation.WorkingRows working -> new Relation.WorkingRows(of(working.outputs()));
      case Relation.Unnest unnest ->
          new Relation.Unnest(
              unnest.input(),
              entries(unnest.arrays(), this::of),
              unnest.keepsEmpty(),
              of(unnest.dropped()));
      case Relation.Union union ->
          new Relation.Union(
              union.inputs(), union.columns().stream().map(this::of).toList(), of(union.outputs()));
      case Relation.Exchange exchange ->
          new Relation.Exchange(
              exchange.input(),
              exchange.source(),
              exchange.route(),
              of(exchange.keys()),
              order(exchange.order()));
    };
  }

  private Relation.Clause in(Relation.Clause clause) {
    return new Relation.Clause(clause.formula(), in(clause.arguments()));
  }

  private List<OrderKey> order(List<OrderKey> order) {
    return order.stream()
        .map(key -> new OrderKey(of(key.variable()), key.descending(), key.nullsFirst()))
        .toList();
  }

  private <T> Map<Variable, T> entries(Map<Variable, T> entries, UnaryOperator<T> change) {
    Map<Variable, T> renamed = new LinkedHashMap<>();
    entries.forEach((variable, value) -> renamed.put(of(variable), change.apply(value)));
    return renamed;
  }
}
