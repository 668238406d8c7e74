package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.WindowCall;
import dev.weft.planner.function.ScalarFunctions;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Computed;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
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
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Collects the window functions of one SELECT. Those with the same partition and order share an
 * operator.
 */
final class WindowBinder {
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

  WindowBinder(Binding binding, ExpressionBinder binder) {
    this.binding = binding;
    this.binder = binder;
  }

  Scalar bind(Term term) {
    Form.Over over = (Form.Over) term.form();
    List<Term> order = term.operands().subList(1 + over.partitionKeys(), term.operands().size());
    Specification specification =
        new Specification(
            binder.bindAll(term.operands().subList(1, 1 + over.partitionKeys())),
            binder.bindAll(order.stream().map(key -> key.part(0)).toList()),
            order.stream().map(Term::form).toList());
    Group group = groups.computeIfAbsent(specification, _ -> new Group(order));
    WindowCall.Frame frame =
        new WindowCall.Frame(
            bound(over.frame(), over.frame().start(), specification, group),
            bound(over.frame(), over.frame().end(), specification, group));
    boolean filtered = term.part(0).form() instanceof Form.Filtered;
    Term call = filtered ? term.part(0).part(0) : term.part(0);
    List<Scalar> operands = binder.bindAll(call.operands());
    Scalar filter = filtered ? binder.condition(term.part(0).part(1)) : null;
    return term.place()
        .locating(() -> function((Form.Call) call.form(), operands, filter, frame, group));
  }

  private Scalar function(
      Form.Call call,
      List<Scalar> operands,
      @Nullable Scalar filter,
      WindowCall.Frame frame,
      Group group) {
    String name = call.name().toUpperCase(Locale.ROOT);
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
    if (own != null || !binding.aggregates.isAggregate(call.name())) {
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
          if (distinct
              || !(method instanceof Aggregation.InWorker(AggregateCall.Function function))) {
            throw new WeftException(
                ErrorCode.NOT_IMPLEMENTED,
                call.name()
                    + (distinct ? " with DISTINCT" : "")
                    + " over a window is not supported under use_mpp_engine = 1");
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
        _ -> binding.fresh(name.toLowerCase(Locale.ROOT), call.type(), call.type().allowsNull()));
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
    return groups.values().stream().flatMap(group -> group.calls.values().stream()).toList();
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
    return rows;
  }
}
