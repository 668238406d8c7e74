package dev.weft.planner.distribute;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Shortcuts;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.print.Translations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Chooses how an aggregation is distributed: finished where its rows lie, finished after its rows
 * are shuffled, or split into a partial and a final phase.
 */
record AggregatePlacement(Estimator estimator, Variables variables, Layout layout) {
  /** Inputs up to this size are always split, and partial results up to it are gathered. */
  private static final double SMALL_ROWS = 20_000;

  /**
   * A partial phase pays if it leaves at most this share of its rows. Workers give one up by
   * themselves if it does not.
   */
  private static final double MOST_LEFT_BY_WORKERS = 0.9;

  /** Shuffling a row costs about a fifth of what a new entry in a large hash table does. */
  private static final double MOST_LEFT_AS_NUMBERS = 0.2;

  /** A state costs several rows' time to serialize and to read. */
  private static final double MOST_LEFT_AS_STATES = 0.1;

  /** The values that the sketch of {@code uniq} keeps, on average. */
  private static final double SKETCH_VALUES = 50_000;

  /** With fewer groups for each node, a shuffle by their keys would leave some nodes idle. */
  private static final double LEAST_GROUPS = 4;

  /** The functions whose states keep a value for each row. */
  private static final Pattern GROWING =
      Pattern.compile(
          "(quantiles?Exact|medianExact|groupArray|groupConcat|windowFunnel|sequence).*");

  /** A set of more distinct values is cut into slices, so that no one task merges it whole. */
  private static final double MOST_IN_SLICE = 500_000;

  private static final int MOST_SLICES = 4096;

  PlacedRelation place(Relation.Aggregate aggregate, PlacedRelation input) {
    boolean shortcut = !input.spread().isWhole() && Shortcuts.mayAnswer(aggregate);
    if (layout.keepsTogether(input.spread(), aggregate.keys())
        && (!shortcut || input.spread().keepsTogether(aggregate.keys()))) {
      boolean repeatable =
          aggregate.calls().entrySet().stream()
              .allMatch(call -> isRepeatable(call.getValue(), call.getKey().type()));
      return (repeatable ? input : input.once()).under(aggregate);
    }
    List<Variable> counted = countedValues(aggregate);
    // The coarser of some grouping sets have few groups, however many the finest has.
    if (shortcut || isExpanded(aggregate.input())) {
      return inPhases(aggregate, input, isSmall(aggregate));
    }
    if (!counted.isEmpty()
        && input.spread().keepsTogether(Relations.concatenate(aggregate.keys(), counted))) {
      return inDisjointParts(aggregate, input, List.of());
    }
    if (aggregate.keys().isEmpty() && counted.isEmpty()) {
      return inPhases(aggregate, input, true);
    }
    if (!isWorthSplitting(aggregate)) {
      boolean byValue =
          !counted.isEmpty()
              && hasFewGroups(aggregate)
              && (!hasGrowingState(aggregate) || !canSpread(aggregate));
      if (byValue) {
        return inDisjointParts(aggregate, input.hashed(layout.shuffled(), counted), List.of());
      }
      if (canSpread(aggregate)) {
        return layout.together(input, aggregate.keys()).under(aggregate);
      }
    }
    int slices =
        counted.isEmpty()
            ? 1
            : (int)
                Math.min(
                    MOST_SLICES,
                    pairs(aggregate, counted) / estimator.rows(aggregate) / MOST_IN_SLICE);
    return slices > 1
        ? inSlices(aggregate, input, counted.getFirst(), Math.max(slices, 2 * layout.nodes()))
        : inPhases(aggregate, input, isSmall(aggregate));
  }

  private boolean canSpread(Relation.Aggregate aggregate) {
    return estimator.rows(aggregate) >= LEAST_GROUPS * layout.nodes();
  }

  private boolean hasFewGroups(Relation.Aggregate aggregate) {
    return estimator.rows(aggregate) * layout.nodes() <= SMALL_ROWS;
  }

  /** The distinct combinations of the keys and some values. */
  private double pairs(Relation.Aggregate aggregate, List<Variable> values) {
    return estimator
        .groups(
            aggregate.input(),
            Stream.concat(aggregate.keys().stream(), values.stream()).distinct().toList())
        .rows();
  }

  private PlacedRelation inPhases(
      Relation.Aggregate aggregate, PlacedRelation input, boolean gathered) {
    Aggregation.Phases phases = Aggregation.Phases.of(aggregate.calls(), variables);
    PlacedRelation partial =
        input.under(
            new Relation.Aggregate(aggregate.input(), aggregate.keys(), phases.first(), true));
    return (gathered ? partial.gathered() : layout.together(partial, aggregate.keys()))
        .under(new Relation.Aggregate(partial.relation(), aggregate.keys(), phases.second()));
  }

  /** A few small groups need no stage of their own to be merged in. */
  private boolean isSmall(Relation.Aggregate aggregate) {
    return aggregate.keys().isEmpty()
        || (hasFewGroups(aggregate)
            && (!canSpread(aggregate)
                || valuesInStates(aggregate) * layout.nodes() <= MOST_IN_SLICE));
  }

  private boolean isWorthSplitting(Relation.Aggregate aggregate) {
    double rows = estimator.rows(aggregate.input()) / layout.nodes();
    boolean asStates = aggregate.calls().values().stream().anyMatch(Aggregation::inEngine);
    double most =
        asStates
            ? MOST_LEFT_AS_STATES
            : Relations.isPlainScan(aggregate.input())
                ? MOST_LEFT_AS_NUMBERS
                : MOST_LEFT_BY_WORKERS;
    if (rows <= SMALL_ROWS) {
      return true;
    }
    // With few groups, a state that keeps each row's value is still the cheapest way to send that
    // value.
    return seenBy(rows, estimator.rows(aggregate)) <= most * rows
        && (valuesInSets(aggregate) <= MOST_LEFT_AS_NUMBERS * rows)
        && (!hasGrowingState(aggregate) || hasFewGroups(aggregate));
  }

  private double valuesInStates(Relation.Aggregate aggregate) {
    return hasGrowingState(aggregate)
        ? estimator.rows(aggregate.input()) / layout.nodes()
        : valuesInSets(aggregate);
  }

  /** The most values that one node's sets for a distinct count hold together. */
  private double valuesInSets(Relation.Aggregate aggregate) {
    double rows = estimator.rows(aggregate.input()) / layout.nodes();
    return aggregate.calls().values().stream()
        .filter(
            call ->
                call.name().matches("uniq(Exact)?")
                    && !((Aggregation.InEngine) call.method()).phase().readsStates)
        .mapToDouble(
            call ->
                rows <= SMALL_ROWS
                    ? rows
                    : Math.min(
                        seenBy(rows, pairs(aggregate, call.arguments())),
                        call.name().equals("uniq")
                            ? SKETCH_VALUES * estimator.rows(aggregate)
                            : rows))
        .max()
        .orElse(0);
  }

  /** How many of some equally frequent values occur among these rows. */
  private static double seenBy(double rows, double values) {
    return values * -Math.expm1(-rows / values);
  }

  private static boolean hasGrowingState(Relation.Aggregate aggregate) {
    return aggregate.calls().values().stream()
        .anyMatch(call -> call.inEngine() && GROWING.matcher(call.name()).matches());
  }

  /** The one column whose distinct values ClickHouse counts; or none. */
  private static List<Variable> countedValues(Relation.Aggregate aggregate) {
    List<List<Variable>> all =
        aggregate.calls().values().stream()
            .filter(Aggregation::countsDistinct)
            .map(Aggregation::arguments)
            .distinct()
            .toList();
    return all.size() == 1
            && all.getFirst().size() == 1
            && Translations.hasSameOrder(all.getFirst().getFirst().type())
        ? all.getFirst()
        : List.of();
  }

  private PlacedRelation inSlices(
      Relation.Aggregate aggregate, PlacedRelation input, Variable value, int slices) {
    Type type = new Type.Int(16, false);
    Variable slice = variables.fresh("slice", type);
    Scalar number =
        new Scalar.EngineCall(
            "slice",
            "toUInt16(cityHash64(assumeNotNull($1)) % " + slices + ")",
            List.of(value),
            List.of(
                value
                    .type()
                    .nullableIf(new Nullability().outputs(aggregate.input()).contains(value))),
            type,
            false);
    return inDisjointParts(
        aggregate,
        input.under(Relations.extend(input.relation(), Map.of(slice, number))),
        List.of(slice));
  }

  /**
   * Where each value is in only one part of a group, the parts' distinct counts add up.
   *
   * @param more further keys, by which the parts are first brought together; none if each lies in
   *     one task already
   */
  private PlacedRelation inDisjointParts(
      Relation.Aggregate aggregate, PlacedRelation input, List<Variable> more) {
    Aggregation.Phases phases =
        Aggregation.Phases.of(
            Maps.filterValues(aggregate.calls(), call -> !call.countsDistinct()), variables);
    Map<Variable, Aggregation> first = new LinkedHashMap<>(phases.first());
    Map<Variable, Aggregation> second = new LinkedHashMap<>();
    aggregate
        .calls()
        .forEach(
            (result, call) -> {
              Variable part = variables.like(result);
              if (call.countsDistinct()) {
                first.put(part, call);
              }
              second.put(
                  result,
                  call.countsDistinct()
                      ? Aggregation.of(AggregateCall.Function.SUM_OF_COUNTS, part)
                      : requireNonNull(phases.second().get(result)));
            });
    Relation.Aggregate parts =
        new Relation.Aggregate(
            input.relation(), Relations.concatenate(aggregate.keys(), more), first, more.isEmpty());
    PlacedRelation counted = more.isEmpty() ? input.under(parts) : inPhases(parts, input, false);
    return (hasFewGroups(aggregate)
            ? counted.gathered()
            : layout.together(counted, aggregate.keys()))
        .under(new Relation.Aggregate(counted.relation(), aggregate.keys(), second));
  }

  private static boolean isExpanded(Relation relation) {
    return relation instanceof Relation.Project project
        ? isExpanded(project.input())
        : relation instanceof Relation.Expand;
  }

  /** Whether every node that computes it from the same rows gets the same result. */
  private static boolean isRepeatable(Aggregation call, Type type) {
    return !call.inEngine()
        && !call.is(AggregateCall.Function.ANY_VALUE)
        && !(type instanceof Type.Floating)
        && !(type instanceof Type.Tuple);
  }
}
