package dev.weft.planner.optimize;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.JoinKinds;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.print.ClickHouseTypes;
import dev.weft.planner.print.Translations;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Eager aggregation: pushes a partial aggregation below its joins, onto the one input that has all
 * its arguments, where that leaves far fewer rows to move and join. Rows that agree in every column
 * which the joins and the grouping read meet the same partners, so they can travel as one.
 */
public final class EarlyAggregation {
  /**
   * The largest share of rows that may be left, since grouping a row costs about as much as
   * shuffling and joining it.
   */
  private static final double MOST_LEFT = 0.25;

  private static final List<AggregateCall.Function> MOVABLE =
      List.of(
          AggregateCall.Function.COUNT,
          AggregateCall.Function.SUM,
          AggregateCall.Function.SUM_OF_COUNTS,
          AggregateCall.Function.MIN,
          AggregateCall.Function.MAX);

  private final Estimator estimator;
  private final Variables variables;
  private final int nodes;

  public EarlyAggregation(Estimator estimator, Variables variables, int nodes) {
    this.estimator = estimator;
    this.variables = variables;
    this.nodes = nodes;
  }

  public Relation apply(Relation relation) {
    Relation rewritten = Relations.mapInputs(relation, this::apply);
    if (!(rewritten instanceof Relation.Aggregate aggregate)) {
      return rewritten;
    }
    Relation input =
        aggregate.input() instanceof Relation.Project project
                && Relations.isSelection(project.assignments())
            ? project.input()
            : aggregate.input();
    Predicate<Aggregation> movable = call -> MOVABLE.stream().anyMatch(call::is);
    if (input instanceof Relation.Expand expand) {
      return aggregate.calls().values().stream().allMatch(movable.or(Aggregation::inEngine))
          ? beforeGroupingSets(aggregate, expand)
          : aggregate;
    }
    Optional<Relation> bySpelling =
        aggregate.calls().values().stream()
                .allMatch(
                    movable
                        .or(Aggregation::inEngine)
                        .or(call -> call.is(AggregateCall.Function.ANY_VALUE)))
            ? beforeCollationKeys(aggregate, movable)
            : Optional.empty();
    return bySpelling.orElseGet(
        () ->
            aggregate.calls().values().stream().allMatch(movable)
                ? new Move(aggregate).result()
                : aggregate);
  }

  /**
   * Groups by the texts as they are spelt first, so that a key is made for each spelling and not
   * for each row.
   */
  private Optional<Relation> beforeCollationKeys(
      Relation.Aggregate aggregate, Predicate<Aggregation> movable) {
    if (!(aggregate.input() instanceof Relation.Project project)
        || aggregate.calls().values().stream().anyMatch(Aggregation::distinct)) {
      return Optional.empty();
    }
    Map<Variable, Scalar> below = new LinkedHashMap<>(project.assignments());
    Map<Variable, Scalar> keys = new LinkedHashMap<>();
    Set<Variable> texts = new LinkedHashSet<>();
    for (Variable key : aggregate.keys()) {
      Scalar value = requireNonNull(below.get(key));
      Optional<Variable> text =
          below.keySet().stream()
              .filter(
                  other ->
                      Scalars.is(value, Kernel.COLLATION_KEY)
                          && value.arguments().getFirst().equals(below.get(other)))
              .findFirst();
      text.ifPresent(
          found -> {
            keys.put(key, CollationKeys.key(found, CollationKeys.collation(value)));
            texts.add(found);
          });
    }
    if (keys.isEmpty()) {
      return Optional.empty();
    }
    below.keySet().removeAll(keys.keySet());
    Relation rows = new Relation.Project(project.input(), below);
    List<Variable> spelt =
        Stream.concat(aggregate.keys().stream().filter(below::containsKey), texts.stream())
            .distinct()
            .toList();
    if (!spelt.stream().map(Variable::type).allMatch(Translations::hasSameOrder)
        || nodes * estimator.rows(Relations.distinct(rows, spelt))
            > MOST_LEFT * estimator.rows(rows)) {
      return Optional.empty();
    }
    Predicate<Aggregation> spelling =
        call -> call.is(AggregateCall.Function.MIN) && texts.containsAll(call.variables());
    Aggregation.Phases phases =
        Aggregation.Phases.of(
            Maps.filterValues(aggregate.calls(), spelling.negate()::test), variables);
    Map<Variable, Aggregation> merges = new LinkedHashMap<>(aggregate.calls());
    merges.putAll(phases.second());
    Relation.Aggregate first = new Relation.Aggregate(rows, spelt, phases.first(), true);
    return Optional.of(
        new Relation.Aggregate(
            Relations.extend(
                first.calls().values().stream().allMatch(movable)
                    ? new Move(first).result()
                    : first,
                keys),
            aggregate.keys(),
            merges));
  }

  /** Grouping sets copy each row, so the rows are first grouped by all the sets' keys. */
  private Relation beforeGroupingSets(Relation.Aggregate aggregate, Relation.Expand expand) {
    Set<Variable> keys = Relations.used(expand);
    boolean ofSets =
        aggregate.calls().values().stream()
            .anyMatch(call -> !Collections.disjoint(call.variables(), expand.added()));
    // ClickHouse would take a NULL array, map or tuple for an empty one.
    boolean losesNulls =
        aggregate.calls().values().stream().anyMatch(Aggregation::inEngine)
            && keys.stream().map(Variable::type).anyMatch(ClickHouseTypes::isCollection);
    if (ofSets || losesNulls || keys.isEmpty() || !expand.added().containsAll(aggregate.keys())) {
      return aggregate;
    }
    Map<Variable, Aggregation> merges = new LinkedHashMap<>();
    Relation first = firstPhase(aggregate, expand.input(), List.copyOf(keys), merges);
    return new Relation.Aggregate(
        Relations.withInputs(expand, List.of(first)), aggregate.keys(), merges);
  }

  /** Builds the partial aggregation, and fills in the calls of the final one. */
  private Relation firstPhase(
      Relation.Aggregate aggregate,
      Relation rows,
      List<Variable> keys,
      Map<Variable, Aggregation> merges) {
    Aggregation.Phases phases = Aggregation.Phases.of(aggregate.calls(), variables);
    merges.putAll(phases.second());
    return new Relation.Aggregate(rows, keys, phases.first(), true);
  }

  /** The attempt to move one aggregation below its joins. */
  private final class Move {
    private final Relation.Aggregate aggregate;
    private final Relation joins;
    private final Map<Variable, Scalar> keys = new LinkedHashMap<>();
    private final Map<Variable, Scalar> arguments = new LinkedHashMap<>();
    private final Map<Variable, Aggregation> merges = new LinkedHashMap<>();

    Move(Relation.Aggregate aggregate) {
      this.aggregate = aggregate;
      Map<Variable, Scalar> computed =
          aggregate.input() instanceof Relation.Project project ? project.assignments() : Map.of();
      joins =
          aggregate.input() instanceof Relation.Project project
              ? project.input()
              : aggregate.input();
      aggregate.keys().forEach(key -> keys.put(key, computed.getOrDefault(key, key)));
      aggregate.calls().values().stream()
          .flatMap(call -> call.variables().stream())
          .forEach(argument -> arguments.put(argument, computed.getOrDefault(argument, argument)));
    }

    Relation result() {
      // Below the joins, an argument is also computed for rows that they would have dropped.
      boolean mayFail =
          arguments.values().stream()
              .anyMatch(
                  argument ->
                      FailureAnalysis.possibleIn(argument)
                          || Scalars.contains(argument, Scalar.EngineCall.class::isInstance));
      Relation thinned = mayFail ? null : within(joins, Scalars.variables(keys.values()));
      if (thinned == null) {
        return aggregate;
      }
      Map<Variable, Scalar> columns = new LinkedHashMap<>(keys);
      merges.values().forEach(merge -> columns.putAll(Relations.identity(merge.arguments())));
      return new Relation.Aggregate(
          new Relation.Project(thinned, columns), aggregate.keys(), merges, aggregate.partial());
    }

    /** The relation with the first phase somewhere below its top; or null if that gains nothing. */
    private @Nullable Relation within(Relation relation, Set<Variable> readAbove) {
      if (relation instanceof Relation.Project project
          && Relations.isSelection(project.assignments())) {
        return within(project.input(), readAbove);
      }
      if (!(relation instanceof Relation.Join join)) {
        return null;
      }
      Set<Variable> read = Relations.used(join);
      read.addAll(readAbove);
      Set<Variable> measured = Scalars.variables(arguments.values());
      boolean left = join.left().outputs().containsAll(measured);
      Relation side = left ? join.left() : join.right();
      boolean padded =
          left
              ? JoinKinds.keepsUnmatchedRight(join.kind())
              : JoinKinds.keepsUnmatchedLeft(join.kind());
      boolean hidden =
          left && (join.kind() == JoinKind.RIGHT_SEMI || join.kind() == JoinKind.RIGHT_ANTI);
      if (hidden || !side.outputs().containsAll(measured) || (padded && !skipsPaddedRows())) {
        return null;
      }
      Relation thinned = within(side, read);
      thinned = thinned == null ? grouped(side, read) : thinned;
      return thinned == null
          ? null
          : Relations.withInputs(
              join, left ? List.of(thinned, join.right()) : List.of(join.left(), thinned));
    }

    private boolean skipsPaddedRows() {
      return arguments.values().stream().allMatch(Variable.class::isInstance)
          && aggregate.calls().values().stream().noneMatch(call -> call.arguments().isEmpty());
    }

    private @Nullable Relation grouped(Relation side, Set<Variable> read) {
      List<Variable> columns = side.outputs().stream().filter(read::contains).toList();
      // Grouping makes 0 and -0 one, which an expression above may tell apart.
      if (columns.isEmpty()
          || !columns.stream().map(Variable::type).allMatch(Translations::hasSameOrder)) {
        return null;
      }
      double copies =
          Collections.disjoint(PartitioningEstimator.hashedOn(side), columns) ? nodes : 1;
      if (copies * estimator.rows(Relations.distinct(side, columns))
          > MOST_LEFT * estimator.rows(side)) {
        return null;
      }
      return firstPhase(aggregate, Relations.extend(side, arguments), columns, merges);
    }
  }
}
