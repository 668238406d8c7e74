package dev.weft.planner.logical;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate of a group.
 *
 * @param filter a Bool: only rows where it is true count
 */
public record Aggregation(
    Method method, List<Variable> arguments, boolean distinct, @Nullable Variable filter) {
  public sealed interface Method {}

  /** Workers compute it. */
  public record InWorker(AggregateCall.Function function) implements Method {}

  /**
   * Only ClickHouse computes it.
   *
   * @param parameters SQL for the parameters, in parentheses; or empty
   * @param argumentTypes those for which ClickHouse named the types of the result and of the state
   * @param overNoRows the result for an empty group
   */
  public record InEngine(
      String name,
      String parameters,
      List<Type> argumentTypes,
      String stateType,
      boolean nullable,
      Value overNoRows,
      Phase phase)
      implements Method {
    public InEngine givingState() {
      return in(phase.readsStates ? Phase.MERGE_STATE : Phase.STATE);
    }

    InEngine in(Phase other) {
      return new InEngine(name, parameters, argumentTypes, stateType, nullable, overNoRows, other);
    }
  }

  /** A call reads rows or states, and gives its result or a state. A state travels in a String. */
  public enum Phase {
    WHOLE(false, false),
    STATE(false, true),
    MERGE(true, false),
    MERGE_STATE(true, true);

    public final boolean readsStates;
    public final boolean givesState;

    Phase(boolean readsStates, boolean givesState) {
      this.readsStates = readsStates;
      this.givesState = givesState;
    }
  }

  public static Aggregation of(AggregateCall.Function function, Variable... arguments) {
    return new Aggregation(new InWorker(function), List.of(arguments), false, null);
  }

  public boolean is(AggregateCall.Function function) {
    return method.equals(new InWorker(function));
  }

  public boolean inEngine() {
    return method instanceof InEngine;
  }

  /** Whether it is ClickHouse's exact count of distinct values, from rows to a result. */
  public boolean countsDistinct() {
    return method instanceof InEngine engine
        && engine.name().equals("uniqExact")
        && engine.phase() == Phase.WHOLE
        && filter == null;
  }

  public List<Variable> variables() {
    return Stream.concat(arguments.stream(), Stream.ofNullable(filter)).toList();
  }

  public Aggregation renamed(UnaryOperator<Variable> rename) {
    return new Aggregation(
        method,
        arguments.stream().map(rename).toList(),
        distinct,
        filter == null ? null : rename.apply(filter));
  }

  /** The result for an empty group. */
  public Value overNoRows() {
    return switch (method) {
      case InEngine engine -> engine.phase().givesState ? Value.NULL : engine.overNoRows();
      case InWorker(AggregateCall.Function function) ->
          switch (function) {
            case COUNT, SUM_OF_COUNTS -> Value.of(0);
            case MOMENTS, MERGED_MOMENTS ->
                new Value.Items(Collections.nCopies(6, new Value.Real(0)));
            case SUM, MIN, MAX, ANY_VALUE -> Value.NULL;
          };
    };
  }

  public boolean nullable() {
    return method instanceof InEngine engine
        ? engine.nullable() && !engine.phase().givesState
        : overNoRows() instanceof Value.Null;
  }

  /** The partial phase of this aggregate. */
  private Aggregation partial() {
    return method instanceof InEngine engine
        ? new Aggregation(engine.givingState(), arguments, distinct, filter)
        : this;
  }

  /** The final phase, which merges the results of the partial one. */
  private Aggregation merging(Variable partial) {
    Method merge =
        switch (method) {
          case InEngine engine ->
              engine.in(engine.phase().givesState ? Phase.MERGE_STATE : Phase.MERGE);
          case InWorker worker ->
              new InWorker(
                  switch (worker.function()) {
                    case COUNT -> AggregateCall.Function.SUM_OF_COUNTS;
                    case MOMENTS -> AggregateCall.Function.MERGED_MOMENTS;
                    case SUM_OF_COUNTS, MERGED_MOMENTS, SUM, MIN, MAX, ANY_VALUE ->
                        worker.function();
                  });
        };
    return new Aggregation(merge, List.of(partial), false, null);
  }

  /** The calls of an aggregation in two phases. The second reads the results of the first. */
  public record Phases(Map<Variable, Aggregation> first, Map<Variable, Aggregation> second) {
    /** A DISTINCT call has no first phase, and is left to the second as it is. */
    public static Phases of(Map<Variable, Aggregation> calls, Variables variables) {
      Phases phases = new Phases(new LinkedHashMap<>(), new LinkedHashMap<>());
      calls.forEach(
          (result, call) -> {
            if (call.distinct()) {
              phases.second.put(result, call);
              return;
            }
            Variable partial =
                variables.fresh(
                    "partial_" + result.name(), call.inEngine() ? Types.STRING : result.type());
            phases.first.put(partial, call.partial());
            phases.second.put(result, call.merging(partial));
          });
      return phases;
    }
  }

  /** A name for the result, for EXPLAIN. */
  public String name() {
    return switch (method) {
      case InEngine engine -> engine.name();
      case InWorker(AggregateCall.Function function) -> function.name().toLowerCase(Locale.ROOT);
    };
  }

  /**
   * Reads the result after an outer join, replacing the NULL of a missing group with the
   * aggregate's value for no rows.
   */
  public Scalar orOverNoRows(Variable padded) {
    return Scalars.call(
        Kernel.COALESCE, padded.type(), padded, new Scalar.Constant(overNoRows(), padded.type()));
  }
}
