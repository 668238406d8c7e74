package dev.weft.planner.views;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes one aggregation of a query from a view that groups the same join as finely, or more so.
 */
final class Rollup {
  private static final Pattern SUMS = Pattern.compile("sum|sumIf|countIf");

  /** No repeated row changes their results. */
  private static final Pattern OF_SETS = Pattern.compile("min|max|uniq\\w*");

  private final Relation.Aggregate aggregate;
  private final JoinBlock block;
  private final ViewShape view;
  private final Variables variables;
  private final List<Variable> stored;
  private final Relation.Scan scan;

  Rollup(Relation.Aggregate aggregate, JoinBlock block, ViewShape view, Variables variables) {
    this.aggregate = aggregate;
    this.block = block;
    this.view = view;
    this.variables = variables;
    this.scan = view.scan(variables);
    this.stored = scan.outputs();
  }

  Optional<Relation> rewrite() {
    return withSameGroups().or(this::regrouped);
  }

  /** Each of the view's rows is one of the result's, so any aggregate will do. */
  private Optional<Relation> withSameGroups() {
    List<Scalar> keys = requireNonNull(view.keys());
    if (keys.isEmpty() != aggregate.keys().isEmpty()) {
      return Optional.empty();
    }
    return match(aggregate.calls().values())
        .filter(
            match -> {
              List<Scalar> grouped =
                  match.values().subList(0, aggregate.keys().size()).stream()
                      .filter(stored::contains)
                      .map(key -> column(key).holds())
                      .toList();
              return grouped.containsAll(keys)
                  && match.values().stream()
                      .skip(aggregate.keys().size())
                      .allMatch(stored::contains);
            })
        .map(
            match -> {
              Map<Variable, Scalar> outputs = new LinkedHashMap<>();
              Streams.forEachPair(
                  aggregate.outputs().stream(),
                  match.values().stream(),
                  (output, value) ->
                      outputs.put(
                          output, aggregate.keys().contains(output) ? value : result(value)));
              return new Relation.Project(Relations.filter(scan, match.conditions()), outputs);
            });
  }

  private Optional<Relation> regrouped() {
    if (requireNonNull(view.keys()).isEmpty()) {
      return Optional.empty();
    }
    Map<Variable, List<Aggregation>> parts =
        Maps.toMap(
            aggregate.calls().keySet(),
            result -> parts(requireNonNull(aggregate.calls().get(result))));
    CalciteMatcher.Match match =
        match(parts.values().stream().flatMap(List::stream).toList()).orElse(null);
    if (match == null) {
      return Optional.empty();
    }
    Iterator<Scalar> values = match.values().iterator();
    Map<Variable, Scalar> keys = new LinkedHashMap<>();
    aggregate.keys().forEach(key -> keys.put(key, values.next()));
    Computed arguments = new Computed(variables, stored);
    Map<Variable, Aggregation> calls = new LinkedHashMap<>();
    Map<Variable, Scalar> outputs = Relations.identity(aggregate.outputs());
    for (Map.Entry<Variable, List<Aggregation>> call : parts.entrySet()) {
      List<Variable> results = new ArrayList<>();
      for (Aggregation part : call.getValue()) {
        Scalar value = values.next();
        Aggregation merged =
            stored.contains(value)
                ? merging(part, value, arguments)
                : overKeys(part, value, arguments);
        if (merged == null) {
          return Optional.empty();
        }
        results.add(
            call.getValue().size() == 1
                ? call.getKey()
                : variables.fresh(part.name(), column(value).result()));
        calls.put(results.getLast(), merged);
      }
      if (results.size() > 1) {
        outputs.put(
            call.getKey(),
            new Scalar.EngineCall(
                "divide",
                "toFloat64($1) / $2",
                List.copyOf(results),
                results.stream().map(Variable::type).toList(),
                Types.FLOAT64,
                false));
      }
    }
    Relation rows =
        Relations.extend(arguments.over(Relations.filter(scan, match.conditions())), keys);
    return Optional.of(
        new Relation.Project(new Relation.Aggregate(rows, aggregate.keys(), calls), outputs));
  }

  /** Its values are the keys, and then the calls. */
  private Optional<CalciteMatcher.Match> match(Collection<Aggregation> calls) {
    List<Scalar> wanted =
        Stream.concat(
                aggregate.keys().stream().map(block::inlined),
                calls.stream().map(call -> Measures.of(call, block)))
            .toList();
    return CalciteMatcher.match(block, wanted, view, stored);
  }

  /**
   * What to look for in the view: the call itself, its state, or the sum and the count of an
   * average.
   */
  private List<Aggregation> parts(Aggregation call) {
    if (!(call.method() instanceof Aggregation.InEngine engine)
        || engine.phase() != Aggregation.Phase.WHOLE) {
      return List.of(call);
    }
    Aggregation state =
        new Aggregation(engine.givingState(), call.arguments(), call.distinct(), call.filter());
    String wanted = ((Scalar.EngineCall) Measures.of(state, block)).name();
    if (view.columns().stream()
        .anyMatch(
            column ->
                column.holds() instanceof Scalar.EngineCall held && held.name().equals(wanted))) {
      return List.of(state);
    }
    if (engine.name().equals("avg")
        && !engine.nullable()
        && call.filter() == null
        && Numbers.isNumber(call.arguments().getFirst().type())) {
      return List.of(
          new Aggregation(
              sum(call.arguments().getFirst().type(), Value.NULL), call.arguments(), false, null),
          Aggregation.of(AggregateCall.Function.COUNT));
    }
    return List.of(call);
  }

  /**
   * The aggregate of a view's column that gives the call's result for all its groups' rows; null if
   * there is none.
   */
  private @Nullable Aggregation merging(Aggregation call, Scalar value, Computed arguments) {
    if (call.distinct()) {
      return null;
    }
    Type type = column(value).stored().type();
    Aggregation.Method method =
        switch (call.method()) {
          case Aggregation.InWorker worker ->
              switch (worker.function()) {
                case COUNT -> new Aggregation.InWorker(AggregateCall.Function.SUM_OF_COUNTS);
                case SUM, MIN, MAX, ANY_VALUE -> worker;
                case SUM_OF_COUNTS, MOMENTS, MERGED_MOMENTS -> null;
              };
          case Aggregation.InEngine engine when engine.phase() == Aggregation.Phase.STATE -> {
            Aggregation.Phase phase =
                aggregate.calls().containsValue(call)
                    ? Aggregation.Phase.MERGE_STATE
                    : Aggregation.Phase.MERGE;
            yield new Aggregation.InEngine(
                engine.name(),
                engine.parameters(),
                engine.argumentTypes(),
                engine.stateType(),
                engine.nullable(),
                engine.overNoRows(),
                phase);
          }
          case Aggregation.InEngine engine
              when engine.phase() != Aggregation.Phase.WHOLE || type instanceof Type.Opaque ->
              null;
          case Aggregation.InEngine engine when SUMS.matcher(engine.name()).matches() ->
              sum(type, engine.overNoRows());
          case Aggregation.InEngine engine -> engine.name().matches("min|max") ? engine : null;
        };
    return method == null
        ? null
        : new Aggregation(method, List.of(arguments.variableFor(result(value))), false, null);
  }

  private static Aggregation.InEngine sum(Type summed, Value overNoRows) {
    Type type = summed.nullableIf(summed.allowsNull());
    return new Aggregation.InEngine(
        "sum",
        "",
        List.of(type),
        "AggregateFunction(sum, " + type.sql() + ")",
        type.allowsNull(),
        overNoRows,
        Aggregation.Phase.WHOLE);
  }

  /**
   * For a measure that the view lacks, but whose arguments are among its keys; null unless repeated
   * rows do not count.
   */
  private @Nullable Aggregation overKeys(Aggregation call, Scalar measure, Computed arguments) {
    boolean ofSet =
        call.distinct()
            || call.is(AggregateCall.Function.MIN)
            || call.is(AggregateCall.Function.MAX)
            || (call.inEngine() && OF_SETS.matcher(call.name()).matches());
    if (!ofSet || !aggregate.calls().containsValue(call)) {
      return null;
    }
    List<Variable> given = arguments.variablesFor(measure.arguments());
    return new Aggregation(
        call.method(),
        given.subList(0, call.arguments().size()),
        call.distinct(),
        call.filter() == null ? null : given.getLast());
  }

  /** A stored measure, in its aggregate's type. */
  private Scalar result(Scalar value) {
    Type type = column(value).result();
    return type.equals(value.type())
        ? value
        : value.type() instanceof Type.Opaque
            ? new Scalar.EngineCall(
                "CAST",
                null,
                List.of(value, Scalars.string(type.sql())),
                List.of(value.type(), Types.STRING),
                type,
                false)
            : Scalars.call(Kernel.CAST, type, value);
  }

  private ViewShape.Column column(Scalar variable) {
    return view.columns().get(stored.indexOf(variable));
  }
}
