package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.function.EngineCalls;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.Formulas;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Term;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the window functions of one SELECT that only ClickHouse computes. Those with the same
 * partition share a statement.
 */
final class EngineWindows {
  /** ClickHouse's functions that are no aggregates without OVER. */
  private static final Pattern WINDOW_ONLY =
      Pattern.compile(
          "(?i)(lag|lead)InFrame|nonNegativeDerivative|exponentialTimeDecayed(Sum|Max|Count|Avg)");

  /** The largest distance of a frame that ClickHouse takes. */
  private static final long FARTHEST = Integer.MAX_VALUE - 1;

  /**
   * A window as ClickHouse gets it.
   *
   * @param key the one sort key, if any
   * @param rest what follows that key: its direction, and the frame
   */
  record Over(List<Scalar> partition, @Nullable Scalar key, String rest) {}

  private final Binding binding;
  private final Map<List<Scalar>, Map<Scalar, Variable>> calls = new LinkedHashMap<>();

  EngineWindows(Binding binding) {
    this.binding = binding;
  }

  static boolean isWindowOnly(String name) {
    return WINDOW_ONLY.matcher(name).matches();
  }

  /**
   * A frame's text. {@code distance} gives one of its distances, in rows or in units of the key.
   */
  static String frame(Form.Frame frame, ToLongFunction<Term> distance) {
    Function<Form.Edge, String> text =
        edge ->
            edge.direction() == 0
                ? "CURRENT ROW"
                : (edge.distance() == null
                        ? "UNBOUNDED"
                        : Long.toString(
                            frame.rows()
                                ? Math.min(FARTHEST, distance.applyAsLong(edge.distance()))
                                : distance.applyAsLong(edge.distance())))
                    + (edge.direction() < 0 ? " PRECEDING" : " FOLLOWING");
    return (frame.rows() ? " ROWS" : " RANGE")
        + " BETWEEN "
        + text.apply(frame.start())
        + " AND "
        + text.apply(frame.end());
  }

  /** A call for which {@link #isWindowOnly} holds. */
  Scalar function(Form.Call call, List<Scalar> operands, Over over) {
    String name = binding.engine.find(call.name()).orElseThrow().name();
    String head =
        name + escaped(EngineCalls.parameters(name, operands.subList(0, call.parameters())));
    List<Scalar> arguments = operands.subList(call.parameters(), operands.size());
    if (!name.endsWith("InFrame")) {
      return binding
          .functions
          .engineArguments()
          .call(
              name,
              arguments,
              _ -> false,
              fitted -> add(name, applied(head, fitted), fitted, over));
    }
    if (arguments.size() != 3) {
      return add(name, applied(head, arguments), arguments, over);
    }
    // The default must have the value's type.
    List<Scalar> values =
        binding.coercions.unify(List.of(arguments.getFirst(), arguments.getLast()));
    String first = binding.mayBeNull(values.getLast()) ? "toNullable($1)" : "$1";
    return add(
        name,
        head + "(" + first + ", $2, $3)",
        List.of(values.getFirst(), arguments.get(1), values.getLast()),
        over);
  }

  /** One of ClickHouse's aggregates. States come and go as strings. */
  Scalar aggregate(
      Aggregation.InEngine method, List<Scalar> arguments, @Nullable Scalar filter, Over over) {
    Aggregation.Phase phase = method.phase();
    String head =
        method.name()
            + (phase.readsStates ? "Merge" : "")
            + (phase.givesState ? "State" : "")
            + escaped(method.parameters());
    if (phase.readsStates && binding.mayBeNull(arguments.getFirst())) {
      throw refusal(method.name() + "Merge with a condition");
    }
    List<Scalar> all = Relations.concatenate(arguments, Stream.ofNullable(filter).toList());
    // The types are those for which the result's and the state's were named.
    String applied =
        IntStream.range(0, all.size())
            .mapToObj(
                index ->
                    "CAST($"
                        + (index + 1)
                        + " AS "
                        + escaped(
                            phase.readsStates
                                ? method.stateType()
                                : method.argumentTypes().get(index).sql())
                        + ")")
            .collect(Collectors.joining(", ", head + "(", ")"));
    Scalar result = add(method.name(), applied, all, over);
    return phase.givesState ? binding.coercions.cast(result, Types.STRING) : result;
  }

  /** One of the workers' aggregates, with DISTINCT. */
  Scalar distinct(
      String name,
      AggregateCall.Function function,
      List<Scalar> arguments,
      @Nullable Scalar filter,
      Type type,
      Over over) {
    if (function != AggregateCall.Function.COUNT && function != AggregateCall.Function.SUM) {
      throw refusal(name + " with DISTINCT");
    }
    List<Scalar> kept = new ArrayList<>(Stream.ofNullable(filter).toList());
    arguments.forEach(argument -> kept.add(Scalars.not(Scalars.test(Kernel.IS_NULL, argument))));
    // A sum gets room not to wrap. Adding 0 makes -0 into 0, which ClickHouse would tell apart.
    List<Scalar> all =
        new ArrayList<>(
            arguments.stream()
                .map(
                    value ->
                        value.type() instanceof Type.Floating
                            ? binding.functions.apply("plus", List.of(value, Scalars.integer(0)))
                            : type instanceof Type.Decimal(_, int scale)
                                ? binding.coercions.cast(
                                    value, new Type.Decimal(2 * Numbers.MOST_DIGITS, scale))
                                : value)
                .toList());
    all.add(Scalars.call(Kernel.COALESCE, Types.BOOL, Scalars.and(kept), Scalars.FALSE));
    return binding.coercions.cast(
        add(
            name,
            applied(
                function == AggregateCall.Function.COUNT ? "uniqExactIf" : "sumDistinctOrNullIf",
                all),
            all,
            over),
        type);
  }

  private Variable add(String name, String call, List<Scalar> arguments, Over over) {
    List<Scalar> all = Relations.concatenate(arguments, over.partition());
    String partition =
        over.partition().isEmpty()
            ? ""
            : "PARTITION BY " + Formulas.placeholders(arguments.size() + 1, all.size());
    Optional.ofNullable(over.key()).ifPresent(all::add);
    String order = over.key() == null ? "" : " ORDER BY $" + all.size();
    Scalar value =
        binding.engine.typed(name, call + " OVER (" + partition + order + over.rest() + ")", all);
    return calls
        .computeIfAbsent(over.partition(), _ -> new LinkedHashMap<>())
        .computeIfAbsent(
            value,
            _ ->
                binding.derived(
                    name,
                    value.type(),
                    binding.mayBeNull(value),
                    arguments.stream().limit(1).toList()));
  }

  List<Variable> results() {
    return calls.values().stream().flatMap(results -> results.values().stream()).toList();
  }

  Relation over(Relation input) {
    Relation rows = input;
    for (Map.Entry<List<Scalar>, Map<Scalar, Variable>> entry : calls.entrySet()) {
      Map<Variable, Scalar> added = new LinkedHashMap<>();
      entry.getValue().forEach((call, result) -> added.put(result, call));
      rows = new EngineSelects(binding).withCalls(rows, "Window", added, entry.getKey());
    }
    return rows;
  }

  private static String applied(String head, List<Scalar> arguments) {
    return head + "(" + Formulas.placeholders(1, arguments.size()) + ")";
  }

  /**
   * SQL that may stand in a formula. Only its quoted parts can have the characters that mark a
   * placeholder or a parameter.
   */
  private static String escaped(String sql) {
    return sql.replace("$", "\\x24").replace("@", "\\x40");
  }

  static WeftException refusal(String what) {
    return new WeftException(
        ErrorCode.NOT_IMPLEMENTED,
        what + " over a window is not supported under use_mpp_engine = 1");
  }
}
