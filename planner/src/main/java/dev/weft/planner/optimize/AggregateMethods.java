package dev.weft.planner.optimize;

import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Shortcuts;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.print.Translations;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses between the workers' form of an aggregate and ClickHouse's, where both give the same. A
 * worker's partial result is a plain number, where ClickHouse's is a serialized state; but
 * ClickHouse counts distinct values in one pass, where workers group twice.
 *
 * @param pushesDown whether aggregates may be pushed down
 */
public record AggregateMethods(Estimator estimator, Variables variables, boolean pushesDown) {
  /** The states of up to this many groups cost little. */
  private static final double FEW_GROUPS = 10_000;

  public Relation apply(Relation relation) {
    Relation rewritten = Relations.mapInputs(relation, this::apply);
    if (!(rewritten instanceof Relation.Aggregate written)) {
      return rewritten;
    }
    Relation.Aggregate aggregate =
        written.input()
                    instanceof
                    Relation.Project(Relation.Expand expand, Map<Variable, Scalar> columns)
                && Relations.isSelection(columns)
            ? new Relation.Aggregate(expand, written.keys(), written.calls(), written.partial())
            : written;
    boolean inScan = pushesDown && Relations.isPlainScan(belowGroupingSets(aggregate));
    Collection<Aggregation> calls = aggregate.calls().values();
    if (pushesDown
        && calls.stream().anyMatch(Aggregation::distinct)
        && (inScan || !calls.stream().allMatch(call -> !call.inEngine() || isForWorkers(call)))) {
      return withDistinctInEngine(aggregate);
    }
    if (calls.stream().noneMatch(Aggregation::inEngine)
        || !calls.stream().allMatch(call -> !call.inEngine() || isForWorkers(call))) {
      return aggregate;
    }
    // A projection matches only the functions that it was declared with.
    boolean keepsText =
        calls.stream()
            .allMatch(
                call ->
                    !call.inEngine()
                        || call.name().matches("min|max")
                        || (call.name().equals("sum")
                            && (!aggregate.keys().isEmpty()
                                || call.arguments().getFirst().type() instanceof Type.Int)));
    return !inScan
            || keepsText
            || (estimator.rows(aggregate) > FEW_GROUPS && !Shortcuts.mayAnswer(aggregate))
        ? inWorkers(aggregate)
        : aggregate;
  }

  /** The rows that have the arguments. Grouping sets copy them only once they are aggregated. */
  private static Relation belowGroupingSets(Relation.Aggregate aggregate) {
    return aggregate.input() instanceof Relation.Expand expand
            && aggregate.calls().values().stream()
                .allMatch(call -> Collections.disjoint(call.variables(), expand.added()))
        ? expand.input()
        : aggregate.input();
  }

  private Relation withDistinctInEngine(Relation.Aggregate aggregate) {
    Set<Variable> nullable = new Nullability().outputs(aggregate.input());
    Map<Variable, Aggregation> calls = new LinkedHashMap<>(aggregate.calls());
    calls.replaceAll(
        (_, call) -> {
          if (!call.distinct()
              || !call.is(AggregateCall.Function.COUNT)
              || call.filter() != null
              || call.arguments().size() != 1) {
            return call;
          }
          Variable value = call.arguments().getFirst();
          if (!Translations.hasSameOrder(value.type()) && !(value.type() instanceof Type.Uuid)) {
            return call;
          }
          Type type = value.type().nullableIf(nullable.contains(value));
          return new Aggregation(
              new Aggregation.InEngine(
                  "uniqExact",
                  "",
                  List.of(type),
                  "AggregateFunction(uniqExact, " + type.sql() + ")",
                  false,
                  Value.of(0),
                  Aggregation.Phase.WHOLE),
              call.arguments(),
              false,
              null);
        });
    return new Relation.Aggregate(aggregate.input(), aggregate.keys(), calls, aggregate.partial());
  }

  private static boolean isForWorkers(Aggregation call) {
    if (!(call.method() instanceof Aggregation.InEngine engine)
        || engine.phase() != Aggregation.Phase.WHOLE
        || call.distinct()
        || call.filter() != null
        || call.arguments().isEmpty()
        || engine.argumentTypes().stream().anyMatch(Type::allowsNull)) {
      return false;
    }
    Type type = call.arguments().getFirst().type();
    boolean whole = type instanceof Type.Int(int bits, _) && bits <= Long.SIZE;
    boolean summable =
        whole
            || type.equals(Types.FLOAT64)
            || (type instanceof Type.Decimal && type.width() <= Long.BYTES);
    return switch (engine.name()) {
      case "countIf" -> call.arguments().size() == 1;
      case "sum", "sumIf" -> summable;
      case "avg" -> whole;
      case "min", "max" -> Translations.hasSameOrder(type) && !(type instanceof Type.Enumeration);
      default -> false;
    };
  }

  private Relation inWorkers(Relation.Aggregate aggregate) {
    Relation rows = belowGroupingSets(aggregate);
    Computed before = new Computed(variables, rows.outputs());
    Map<Variable, Aggregation> calls = new LinkedHashMap<>();
    Map<Variable, Scalar> after = Relations.identity(aggregate.outputs());
    aggregate
        .calls()
        .forEach(
            (result, call) -> {
              if (!call.inEngine()) {
                calls.put(result, call);
                return;
              }
              Variable value = call.arguments().getFirst();
              Variable filter =
                  call.name().endsWith("If")
                      ? before.variableFor(truth(call.arguments().getLast()))
                      : null;
              Adder add =
                  (function, type, arguments) -> {
                    Variable part = variables.fresh(result.name(), type);
                    calls.put(
                        part,
                        new Aggregation(
                            new Aggregation.InWorker(function), List.of(arguments), false, filter));
                    return part;
                  };
              after.put(
                  result,
                  switch (call.name()) {
                    case "countIf" ->
                        Scalars.call(
                            Kernel.CAST,
                            result.type(),
                            add.call(AggregateCall.Function.COUNT, Types.INT64));
                    case "avg" ->
                        Scalars.call(
                            Kernel.COALESCE,
                            Types.FLOAT64,
                            Scalars.call(
                                Kernel.DIVIDE,
                                Types.FLOAT64,
                                Scalars.call(
                                    Kernel.CAST, Types.FLOAT64, wrappingSum(value, before, add)),
                                Scalars.call(
                                    Kernel.CAST,
                                    Types.FLOAT64,
                                    add.call(AggregateCall.Function.COUNT, Types.INT64))),
                            new Scalar.Constant(new Value.Real(Double.NaN), Types.FLOAT64));
                    case "min" ->
                        orDefault(add.call(AggregateCall.Function.MIN, result.type(), value));
                    case "max" ->
                        orDefault(add.call(AggregateCall.Function.MAX, result.type(), value));
                    default ->
                        value.type() instanceof Type.Int
                            ? wrappingSum(value, before, add)
                            : orDefault(add.call(AggregateCall.Function.SUM, result.type(), value));
                  });
            });
    Relation input =
        rows.equals(aggregate.input())
            ? before.over(rows)
            : Relations.withInputs(aggregate.input(), List.of(before.over(rows)));
    return new Relation.Project(
        new Relation.Aggregate(input, aggregate.keys(), calls, aggregate.partial()), after);
  }

  private interface Adder {
    Variable call(AggregateCall.Function function, Type type, Variable... arguments);
  }

  private static Variable wrappingSum(Variable value, Computed before, Adder add) {
    Type type = value.type().unsigned() ? Types.UINT64 : Types.INT64;
    return add.call(
        AggregateCall.Function.SUM_OF_COUNTS,
        type,
        before.variableFor(
            value.type().equals(type) ? value : Scalars.call(Kernel.CAST, type, value)));
  }

  private static Scalar truth(Variable condition) {
    return condition.type() instanceof Type.Bool
        ? condition
        : Scalars.test(
            Kernel.NOT_EQUAL, condition, new Scalar.Constant(Value.of(0), condition.type()));
  }

  private static Scalar orDefault(Variable result) {
    return Scalars.call(
        Kernel.COALESCE,
        result.type(),
        result,
        new Scalar.Constant(ClickHouseForm.defaultValue(result.type()), result.type()));
  }
}
