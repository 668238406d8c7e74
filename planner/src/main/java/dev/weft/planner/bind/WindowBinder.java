package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.WindowCall;
import dev.weft.planner.function.ScalarFunctions;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Term;
import dev.weft.planner.resolved.TimeStep;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Collects the window functions of one SELECT. Those with the same partition and order share an
 * operator.
 */
final class WindowBinder {
  /** They see only peers, so a subquery's order would change their meaning. */
  private static final Pattern RANKS = Pattern.compile("(?i)(dense_?|percent_?)?rank|cume_dist");

  /** Over a whole partition, their results do not depend on its order. */
  private static final Pattern COMMUTATIVE = Pattern.compile("(?i)count|sum|avg|min|max");

  private record Specification(List<Scalar> partition, List<Scalar> keys, List<Form> directions) {}

  /** The calls over one specification. They name their columns by index among the arguments. */
  private static final class Group {
    final List<Term> order;
    final List<Scalar> arguments = new ArrayList<>();
    final Map<WindowCall, Variable> calls = new LinkedHashMap<>();

    Group(List<Term> order) {
      this.order = order;
    }

    int index(Scalar argument) {
      if (!arguments.contains(argument)) {
        arguments.add(argument);
      }
      return arguments.indexOf(argument);
    }
  }

  private final Binding binding;
  private final ExpressionBinder binder;
  private final Map<Specification, Group> groups = new LinkedHashMap<>();

  private final List<OrderKey> inherited;
  private final EngineWindows inEngine;

  /** {@code inherited} is the input's order, which a window without ORDER BY keeps. */
  WindowBinder(Binding binding, ExpressionBinder binder, List<OrderKey> inherited) {
    this.inherited = inherited;
    this.inEngine = new EngineWindows(binding);
    this.binding = binding;
    this.binder = binder;
  }

  Scalar bind(Term term) {
    Form.Over over = (Form.Over) term.form();
    boolean filtered = term.part(0).form() instanceof Form.Filtered;
    Term call = filtered ? term.part(0).part(0) : term.part(0);
    if (!(call.form() instanceof Form.Call function)) {
      throw call.place().error(ErrorCode.BAD_ARGUMENTS, "OVER must follow a function");
    }
    List<Term> written = term.operands().subList(1 + over.partitionKeys(), term.operands().size());
    boolean inherits = written.isEmpty() && takesInheritedOrder(function.name(), over.frame());
    List<Term> order =
        inherits
            ? inherited.stream()
                .map(
                    key ->
                        Term.leaf(new Form.Order(key.descending(), key.nullsFirst()), term.place()))
                .toList()
            : written;
    Specification specification =
        new Specification(
            binder.bindAll(term.operands().subList(1, 1 + over.partitionKeys())).stream()
                .map(binding.collations::groupKey)
                .toList(),
            inherits
                ? List.copyOf(OrderKey.variables(inherited))
                : order.stream()
                    .map(key -> binding.collations.orderKey(binder.bind(key.part(0))))
                    .toList(),
            order.stream().map(Term::form).toList());
    Group group = groups.computeIfAbsent(specification, _ -> new Group(order));
    // Without ORDER BY all rows are peers, so a RANGE frame is the whole partition.
    Form.Frame edges =
        inherits && !over.frame().rows()
            ? new Form.Frame(true, new Form.Edge(-1, null), new Form.Edge(1, null))
            : over.frame();
    WindowCall.Frame frame =
        new WindowCall.Frame(
            bound(edges, edges.start(), specification, group),
            bound(edges, edges.end(), specification, group));
    List<Scalar> operands = binder.bindAll(call.operands());
    Scalar filter = filtered ? binder.condition(term.part(0).part(1)) : null;
    return term.place()
        .locating(
            () ->
                function(
                    function,
                    operands,
                    filter,
                    frame,
                    group,
                    () -> forEngine(specification, edges, group)));
  }

  private boolean takesInheritedOrder(String function, Form.Frame frame) {
    return !inherited.isEmpty()
        && !RANKS.matcher(function).matches()
        && (frame.rows() || (!hasDistance(frame) && !COMMUTATIVE.matcher(function).matches()));
  }

  private static boolean hasDistance(Form.Frame frame) {
    return frame.start().distance() != null || frame.end().distance() != null;
  }

  /**
   * ClickHouse sorts by the workers' ranks, so that both agree on NaN, on NULLs in arrays, and on
   * the order of ties.
   */
  private EngineWindows.Over forEngine(Specification specification, Form.Frame frame, Group group) {
    if (frame.rows() || !hasDistance(frame)) {
      WindowCall rank =
          new WindowCall.Ranking(
              frame.rows() ? WindowCall.Rank.ROW_NUMBER : WindowCall.Rank.DENSE_RANK,
              List.of(),
              Types.INT64);
      return new EngineWindows.Over(
          specification.partition(),
          specification.keys().isEmpty() ? null : add(rank, "place", group),
          EngineWindows.frame(frame, distance -> count(binder.bind(distance), 0).orElseThrow()));
    }
    Scalar key = specification.keys().getFirst();
    Form.Order order = (Form.Order) specification.directions().getFirst();
    return new EngineWindows.Over(
        specification.partition(),
        key,
        (order.descending() ? " DESC" : "")
            + (order.nullsFirst() ? " NULLS FIRST" : "")
            + EngineWindows.frame(frame, distance -> units(distance, key.type())));
  }

  /** A distance of RANGE in the key's own units, which are all that ClickHouse takes. */
  private long units(Term distance, Type key) {
    TimeStep unit = distance.form() instanceof Form.Interval interval ? interval.unit() : null;
    Kernel adder =
        key instanceof Type.Date || key instanceof Type.Date32
            ? Kernel.ADD_DAYS
            : key instanceof Type.DateTime ? Kernel.ADD_SECONDS : null;
    boolean fits =
        unit == null
            ? adder != null || Numbers.isInteger(key)
            : unit.adder() == adder && unit.digits() == 0;
    return count(binder.bind(unit == null ? distance : distance.part(0)), 0)
        .filter(amount -> fits && amount <= Integer.MAX_VALUE)
        .map(amount -> unit == null ? amount : amount * unit.multiple())
        .orElseThrow(
            () -> EngineWindows.refusal("ClickHouse's function with such a RANGE of " + key.sql()));
  }

  private Scalar function(
      Form.Call call,
      List<Scalar> operands,
      @Nullable Scalar filter,
      WindowCall.Frame frame,
      Group group,
      Supplier<EngineWindows.Over> forEngine) {
    String name =
        call.name().toUpperCase(Locale.ROOT).replaceFirst("^(DENSE|PERCENT)RANK$", "$1_RANK");
    WindowCall own =
        switch (name) {
          case "ROW_NUMBER", "RANK", "DENSE_RANK", "PERCENT_RANK", "CUME_DIST", "NTILE" ->
              ranking(WindowCall.Rank.valueOf(name), operands, group);
          case "LEAD", "LAG" -> offset(call, name.equals("LAG"), operands, group);
          case "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE" ->
              valueAt(call, name, operands, frame, group);
          default -> null;
        };
    if (own != null && filter == null && !call.distinct()) {
      return add(own, call.name(), group);
    }
    boolean windowOnly = EngineWindows.isWindowOnly(call.name());
    if (windowOnly && filter == null && !call.distinct() && !call.ignoreNulls()) {
      return inEngine.function(call, operands, forEngine.get());
    }
    if (own != null || windowOnly || !binding.aggregates.isAggregate(call.name())) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The function "
              + call.name()
              + " is not an aggregate, and cannot be used this way with OVER");
    }
    return binding.aggregates.apply(
        call,
        operands,
        filter,
        (method, arguments, distinct, condition, type) -> {
          if (!(method instanceof Aggregation.InWorker(AggregateCall.Function function))) {
            return inEngine.aggregate(
                (Aggregation.InEngine) method, arguments, condition, forEngine.get());
          }
          if (distinct) {
            return inEngine.distinct(
                call.name(), function, arguments, condition, type, forEngine.get());
          }
          if (function == AggregateCall.Function.ANY_VALUE && !group.order.isEmpty()) {
            // In an order, it is the first value.
            Scalar value =
                Scalars.choose(
                    Objects.requireNonNullElse(condition, Scalars.TRUE),
                    arguments.getFirst(),
                    Scalars.none(type));
            return add(
                new WindowCall.ValueAt(group.index(value), 1, false, true, frame, type.nullable()),
                call.name(),
                group);
          }
          AggregateCall fold =
              new AggregateCall(
                  function,
                  arguments.stream().map(group::index).toList(),
                  condition == null ? null : group.index(condition),
                  type.nullableIf(Aggregation.of(function).nullable()));
          return add(new WindowCall.Aggregated(fold, frame), call.name(), group);
        });
  }

  private Variable add(WindowCall call, String name, Group group) {
    return group.calls.computeIfAbsent(
        call,
        _ ->
            binding.derived(
                name.toLowerCase(Locale.ROOT),
                call.type(),
                call.type().allowsNull(),
                values(call).stream().map(group.arguments::get).toList()));
  }

  /** The arguments that a call's result is taken from. */
  private static List<Integer> values(WindowCall call) {
    return switch (call) {
      case WindowCall.Ranking _ -> List.of();
      case WindowCall.Offset offset -> List.of(offset.value());
      case WindowCall.ValueAt at -> List.of(at.value());
      case WindowCall.Aggregated aggregated -> aggregated.call().arguments();
    };
  }

  private WindowCall ranking(WindowCall.Rank rank, List<Scalar> operands, Group group) {
    int arity = rank == WindowCall.Rank.NTILE ? 1 : 0;
    ScalarFunctions.checkArity(rank.name(), operands.size(), arity, arity);
    boolean share = rank == WindowCall.Rank.PERCENT_RANK || rank == WindowCall.Rank.CUME_DIST;
    return new WindowCall.Ranking(
        rank,
        operands.stream()
            .map(tiles -> group.index(binding.coercions.cast(tiles, Types.INT64)))
            .toList(),
        (share ? Types.FLOAT64 : Types.INT64)
            .nullableIf(operands.stream().anyMatch(binding::mayBeNull)));
  }

  private WindowCall offset(Form.Call call, boolean backward, List<Scalar> operands, Group group) {
    ScalarFunctions.checkArity(call.name(), operands.size(), 1, 3);
    List<Scalar> values =
        binding.coercions.unify(
            List.of(
                operands.getFirst(),
                operands.size() == 3 ? operands.getLast() : Scalars.none(Types.NOTHING)));
    Scalar distance =
        operands.size() == 1
            ? Scalars.integer(1)
            : binding.coercions.cast(operands.get(1), Types.INT64);
    return new WindowCall.Offset(
        group.index(values.getFirst()),
        group.index(distance),
        group.index(values.getLast()),
        backward,
        call.ignoreNulls(),
        values.getFirst().type().nullable());
  }

  private static WindowCall valueAt(
      Form.Call call, String name, List<Scalar> operands, WindowCall.Frame frame, Group group) {
    int arity = name.equals("NTH_VALUE") ? 2 : 1;
    ScalarFunctions.checkArity(call.name(), operands.size(), arity, arity);
    long position =
        arity == 1
            ? 1
            : count(operands.getLast(), 1)
                .orElseThrow(
                    () ->
                        new WeftException(
                            ErrorCode.BAD_ARGUMENTS,
                            "The position of NTH_VALUE must be a constant from 1"));
    return new WindowCall.ValueAt(
        group.index(operands.getFirst()),
        position,
        name.equals("LAST_VALUE"),
        call.ignoreNulls(),
        frame,
        operands.getFirst().type().nullable());
  }

  private static Optional<Long> count(Scalar constant, long least) {
    return Numbers.valueOf(constant)
        .filter(number -> number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE)
        .map(BigDecimal::longValue)
        .filter(number -> number >= least);
  }

  private WindowCall.Bound bound(
      Form.Frame frame, Form.Edge edge, Specification specification, Group group) {
    Term distance = edge.distance();
    if (distance == null) {
      return edge.direction() != 0
          ? new WindowCall.Bound.Unbounded()
          : frame.rows() ? new WindowCall.Bound.Rows(0) : new WindowCall.Bound.Peer();
    }
    Scalar amount =
        binder.bind(distance.form() instanceof Form.Interval ? distance.part(0) : distance);
    if (frame.rows()) {
      long rows =
          count(amount, 0)
              .orElseThrow(
                  () ->
                      distance
                          .place()
                          .error(
                              ErrorCode.BAD_ARGUMENTS,
                              "A frame's distance in rows must be a whole number from 0"));
      return new WindowCall.Bound.Rows(edge.direction() * rows);
    }
    if (specification.keys().size() != 1
        || Numbers.valueOf(amount).filter(number -> number.signum() < 0).isPresent()) {
      throw distance
          .place()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "RANGE with a distance needs exactly one ORDER BY key, and a distance that is not negative");
    }
    Scalar key = specification.keys().getFirst();
    boolean backward =
        (edge.direction() < 0) != ((Form.Order) specification.directions().getFirst()).descending();
    List<Scalar> both =
        distance
            .place()
            .locating(
                () ->
                    binding.coercions.unify(
                        List.of(
                            key,
                            distance.form() instanceof Form.Interval(TimeStep unit)
                                ? binding
                                    .functions
                                    .arithmetic()
                                    .shifted(key, unit, amount, backward)
                                : binding.functions.apply(
                                    backward ? "minus" : "plus", List.of(key, amount)))));
    return new WindowCall.Bound.Range(group.index(both.getFirst()), group.index(both.getLast()));
  }

  List<Variable> results() {
    return Relations.concatenate(
        groups.values().stream().flatMap(group -> group.calls.values().stream()).toList(),
        inEngine.results());
  }

  Relation over(Relation input) {
    Relation rows = input;
    for (Map.Entry<Specification, Group> entry : groups.entrySet()) {
      Group group = entry.getValue();
      Computed computed = new Computed(binding.variables, rows.outputs());
      List<Variable> partition = computed.variablesFor(entry.getKey().partition());
      List<OrderKey> order =
          ExpressionBinder.order(group.order, computed.variablesFor(entry.getKey().keys()));
      List<Variable> arguments = computed.variablesFor(group.arguments);
      Map<Variable, WindowCall> calls = new LinkedHashMap<>();
      group.calls.forEach((call, result) -> calls.put(result, call));
      rows = new Relation.Window(computed.over(rows), partition, order, arguments, calls);
    }
    return inEngine.over(rows);
  }
}
