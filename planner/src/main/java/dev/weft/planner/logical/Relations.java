package dev.weft.planner.logical;

import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.WindowCall;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Builds, walks and copies relations. */
public final class Relations {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  private Relations() {}

  public static <T> List<T> concatenate(
      Collection<? extends T> first, Collection<? extends T> second) {
    List<T> all = new ArrayList<>(first.size() + second.size());
    all.addAll(first);
    all.addAll(second);
    return all;
  }

  /** One row without columns. */
  public static Relation unit() {
    return new Relation.Values(List.of(), List.of(List.of()));
  }

  public static Relation empty(List<Variable> outputs) {
    return new Relation.Values(outputs, List.of());
  }

  public static Relation filter(Relation input, List<Scalar> conditions) {
    return conditions.isEmpty() ? input : new Relation.Filter(input, conditions);
  }

  public static Relation distinct(Relation input, Collection<Variable> keys) {
    return keys.isEmpty()
        ? new Relation.Limit(input, 0, 1)
        : new Relation.Aggregate(input, keys.stream().distinct().toList(), Map.of());
  }

  public static Map<Variable, Scalar> identity(Collection<Variable> variables) {
    Map<Variable, Scalar> assignments = new LinkedHashMap<>();
    variables.forEach(variable -> assignments.put(variable, variable));
    return assignments;
  }

  /** Whether it only filters and projects one table. */
  public static boolean isPlainScan(Relation relation) {
    return relation instanceof Relation.Scan
        || ((relation instanceof Relation.Filter || relation instanceof Relation.Project)
            && isPlainScan(relation.inputs().getFirst()));
  }

  /** The input's columns and some more. */
  public static Relation extend(Relation input, Map<Variable, ? extends Scalar> added) {
    if (added.isEmpty()) {
      return input;
    }
    Map<Variable, Scalar> assignments = identity(input.outputs());
    assignments.putAll(added);
    return new Relation.Project(input, assignments);
  }

  public static Set<Variable> outputSet(Relation relation) {
    return new HashSet<>(relation.outputs());
  }

  /** What the operator itself reads, from its inputs or from a query around it. */
  public static Set<Variable> used(Relation relation) {
    return Scalars.variables(scalars(relation));
  }

  /** The operator's own expressions. */
  public static Collection<? extends Scalar> scalars(Relation relation) {
    return switch (relation) {
      case Relation.Leaf _, Relation.Limit _ -> List.<Scalar>of();
      case Relation.Recursion recursion -> recursion.outputs();
      case Relation.EngineSelect select ->
          concatenate(
              select.scalars(),
              Objects.requireNonNullElse(select.partition(), List.<Variable>of()));
      case Relation.Unnest unnest -> unnest.arrays().values();
      case Relation.Filter filter -> filter.conditions();
      case Relation.Project project -> project.assignments().values();
      case Relation.Expand expand -> expand.variants().stream().flatMap(List::stream).toList();
      case Relation.Join join -> join.conditions();
      case Relation.Aggregate aggregate ->
          concatenate(
              aggregate.keys(),
              aggregate.calls().values().stream()
                  .flatMap(call -> call.variables().stream())
                  .toList());
      case Relation.Window window ->
          concatenate(
              concatenate(window.partition(), OrderKey.variables(window.order())),
              window.arguments());
      case Relation.Sort sort -> OrderKey.variables(sort.order());
      case Relation.Union union -> union.columns().stream().flatMap(List::stream).toList();
      case Relation.Exchange exchange ->
          concatenate(exchange.keys(), OrderKey.variables(exchange.order()));
    };
  }

  /** A relation's free variables: those of enclosing queries that it reads. */
  public static Set<Variable> free(Relation relation) {
    Set<Variable> free = used(relation);
    for (Relation input : relation.inputs()) {
      input.outputs().forEach(free::remove);
    }
    relation.inputs().forEach(input -> free.addAll(free(input)));
    return free;
  }

  public static Relation mapInputs(Relation relation, UnaryOperator<Relation> change) {
    return withInputs(relation, relation.inputs().stream().map(change).toList());
  }

  public static Relation withInputs(Relation relation, List<Relation> inputs) {
    return switch (relation) {
      case Relation.Leaf leaf -> leaf;
      case Relation.EngineSelect select ->
          new Relation.EngineSelect(
              inputs.getFirst(),
              select.label(),
              select.columns(),
              select.before(),
              select.after(),
              select.partition());
      case Relation.Recursion recursion ->
          new Relation.Recursion(inputs.getFirst(), recursion.distinct());
      case Relation.Unnest unnest ->
          new Relation.Unnest(
              inputs.getFirst(), unnest.arrays(), unnest.keepsEmpty(), unnest.dropped());
      case Relation.Filter filter -> new Relation.Filter(inputs.getFirst(), filter.conditions());
      case Relation.Project project ->
          new Relation.Project(inputs.getFirst(), project.assignments());
      case Relation.Expand expand ->
          new Relation.Expand(inputs.getFirst(), expand.added(), expand.variants());
      case Relation.Join join ->
          new Relation.Join(
              join.kind(),
              inputs.getFirst(),
              inputs.getLast(),
              join.conditions(),
              join.mark(),
              join.filters());
      case Relation.Aggregate aggregate ->
          new Relation.Aggregate(
              inputs.getFirst(), aggregate.keys(), aggregate.calls(), aggregate.partial());
      case Relation.Window window ->
          new Relation.Window(
              inputs.getFirst(),
              window.partition(),
              window.order(),
              window.arguments(),
              window.calls());
      case Relation.Sort sort -> new Relation.Sort(inputs.getFirst(), sort.order(), sort.limit());
      case Relation.Limit limit ->
          new Relation.Limit(inputs.getFirst(), limit.offset(), limit.count());
      case Relation.Union union -> new Relation.Union(inputs, union.columns(), union.outputs());
      case Relation.Exchange exchange ->
          new Relation.Exchange(
              inputs.getFirst(),
              exchange.source(),
              exchange.route(),
              exchange.keys(),
              exchange.order());
    };
  }

  /** The input with each row's number in its partition, from 1. */
  public static Relation numbered(
      Relation input, List<Variable> partition, List<OrderKey> order, Variable number) {
    WindowCall call = new WindowCall.Ranking(WindowCall.Rank.ROW_NUMBER, List.of(), Types.INT64);
    return new Relation.Window(input, partition, order, List.of(), Map.of(number, call));
  }

  /** An offset and a limit that hold within each partition. */
  public static Relation limitEach(
      Relation input,
      List<Variable> partition,
      List<OrderKey> order,
      long offset,
      long count,
      Variables variables) {
    Variable number = variables.fresh("row_number", Types.INT64);
    return filter(
        numbered(input, partition, order, number),
        List.of(
            Scalars.test(Kernel.GREATER, number, Scalars.integer(offset)),
            Scalars.test(Kernel.LESS_OR_EQUAL, number, Scalars.integer(lastRow(offset, count)))));
  }

  /** How many rows an offset and a limit need. */
  public static long lastRow(long offset, long count) {
    return count > NO_LIMIT - offset ? NO_LIMIT : offset + count;
  }

  public static boolean hasExactlyOneRow(Relation relation) {
    return switch (relation) {
      case Relation.Project project -> hasExactlyOneRow(project.input());
      case Relation.Aggregate aggregate -> aggregate.keys().isEmpty();
      case Relation.Values values -> values.rows().size() == 1;
      case Relation.Shared shared -> hasExactlyOneRow(shared.definition());
      default -> false;
    };
  }

  /** Whether a projection only passes columns on. */
  public static boolean isSelection(Map<Variable, Scalar> assignments) {
    return assignments.entrySet().stream()
        .allMatch(entry -> entry.getKey().equals(entry.getValue()));
  }

  public static Relation.Values select(Relation.Values values, List<Variable> columns) {
    List<Integer> positions = columns.stream().map(values.outputs()::indexOf).toList();
    return new Relation.Values(
        columns,
        values.rows().stream().map(row -> positions.stream().map(row::get).toList()).toList());
  }

  public static Stream<Relation.Scan> scans(Relation relation) {
    return switch (relation) {
      case Relation.Scan scan -> Stream.of(scan);
      case Relation.Shared shared -> scans(shared.definition());
      default -> relation.inputs().stream().flatMap(Relations::scans);
    };
  }

  /** Whether a relation is a part of a recursion's step that changes from round to round. */
  public static boolean readsWorkingRows(Relation relation) {
    return relation instanceof Relation.WorkingRows
        || (!(relation instanceof Relation.Recursion)
            && relation.inputs().stream().anyMatch(Relations::readsWorkingRows));
  }

  /** Changes the definition of each shared subplan once, those within it first. */
  public static Relation mapShared(Relation relation, UnaryOperator<Relation> change) {
    return mapShared(relation, change, new HashMap<>());
  }

  private static Relation mapShared(
      Relation relation, UnaryOperator<Relation> change, Map<Integer, Relation> done) {
    if (!(relation instanceof Relation.Shared shared)) {
      return mapInputs(relation, input -> mapShared(input, change, done));
    }
    Relation definition = done.get(shared.id());
    if (definition == null) {
      definition = change.apply(mapShared(shared.definition(), change, done));
      done.put(shared.id(), definition);
    }
    return new Relation.Shared(shared.id(), shared.columns(), definition);
  }
}
