package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.resolved.Form;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves an aggregate call: to an expression over primitive aggregates (folds) that workers
 * compute, or else to ClickHouse's function.
 */
public final class AggregateFunctions {
  /** Where the folds of one call are computed: over a group, or over a window's frame. */
  public interface Folds {
    /** The fold's result. The filter, if any, is a Bool. */
    Scalar add(
        Aggregation.Method method,
        List<Scalar> arguments,
        boolean distinct,
        @Nullable Scalar filter,
        Type type);
  }

  /**
   * Those of a query without GROUP BY. Only there does MySQL add up the {@link HiddenValues hidden
   * digits} of quotients.
   */
  public interface FoldsOfAllRows extends Folds {}

  private enum Kind {
    COUNT,
    SUM,
    AVERAGE,
    MIN,
    MAX,
    ANY,
    ALL_TRUE,
    ANY_TRUE,
    SAMPLE_VARIANCE,
    POPULATION_VARIANCE,
    SAMPLE_DEVIATION,
    POPULATION_DEVIATION,
    SAMPLE_COVARIANCE,
    POPULATION_COVARIANCE,
    CORRELATION
  }

  private static final Type MOMENTS =
      new Type.Tuple(Collections.nCopies(6, Types.FLOAT64), List.of());
  private static final Map<String, Kind> KINDS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private static final Map<String, String> STANDARD_NAMES =
      Map.of(
          "approx_count_distinct",
          "uniq",
          "percentile_cont",
          "quantileExactInclusive",
          "quantile_cont",
          "quantileExactInclusive");

  static {
    Map.ofEntries(
            Map.entry(Kind.COUNT, "count"),
            Map.entry(Kind.SUM, "sum"),
            Map.entry(Kind.AVERAGE, "avg"),
            Map.entry(Kind.MIN, "min"),
            Map.entry(Kind.MAX, "max"),
            Map.entry(Kind.ANY, "any any_value"),
            Map.entry(Kind.ALL_TRUE, "bool_and every"),
            Map.entry(Kind.ANY_TRUE, "bool_or"),
            Map.entry(Kind.SAMPLE_VARIANCE, "var_samp varSamp"),
            Map.entry(Kind.POPULATION_VARIANCE, "var_pop varPop variance"),
            Map.entry(Kind.SAMPLE_DEVIATION, "stddev_samp stddevSamp"),
            Map.entry(Kind.POPULATION_DEVIATION, "stddev_pop stddevPop stddev std"),
            Map.entry(Kind.SAMPLE_COVARIANCE, "covar_samp covarSamp"),
            Map.entry(Kind.POPULATION_COVARIANCE, "covar_pop covarPop"),
            Map.entry(Kind.CORRELATION, "corr"))
        .forEach(
            (kind, names) ->
                Arrays.stream(names.split(" ")).forEach(name -> KINDS.put(name, kind)));
  }

  private final EngineCalls engine;
  private final ScalarFunctions scalars;
  private final Coercions coercions;

  public AggregateFunctions(EngineCalls engine, ScalarFunctions scalars) {
    this.engine = engine;
    this.scalars = scalars;
    this.coercions = scalars.coercions();
  }

  public boolean isAggregate(String name) {
    if (coercions.mysql() != null
        && (MySqlAggregates.defines(name) || MySqlFunctions.defines(name))) {
      return MySqlAggregates.defines(name);
    }
    return KINDS.containsKey(name)
        || STANDARD_NAMES.containsKey(name.toLowerCase(Locale.ROOT))
        || (!StandardFunctions.defines(name)
            && engine.find(name).filter(EngineFunctions.Known::aggregate).isPresent());
  }

  public Scalar apply(Form.Call call, List<Scalar> operands, @Nullable Scalar filter, Folds folds) {
    String name = call.name();
    MySqlCoercions mysql = coercions.mysql();
    if (mysql != null && MySqlAggregates.defines(name)) {
      MySqlAggregates.Folding folding =
          (function, argument, conditions) -> {
            Scalar kept =
                Scalars.and(Relations.concatenate(conditions, Stream.ofNullable(filter).toList()));
            return inEngine(
                function,
                List.of(),
                List.of(argument),
                false,
                kept.equals(Scalars.TRUE) ? null : kept,
                folds);
          };
      return new MySqlAggregates(
              new MySqlCall(name.toLowerCase(Locale.ROOT), operands, scalars, mysql), folding)
          .result(call);
    }
    List<Scalar> arguments = operands.subList(call.parameters(), operands.size());
    Scalar condition = filter;
    Kind kind = KINDS.get(name);
    if (kind == null && name.toLowerCase(Locale.ROOT).endsWith("if") && !arguments.isEmpty()) {
      Scalar last = coercions.condition(arguments.getLast());
      condition = filter == null ? last : Scalars.and(List.of(filter, last));
      arguments = arguments.subList(0, arguments.size() - 1);
      name = name.substring(0, name.length() - 2);
      kind = KINDS.get(name);
    }
    boolean exactDistinct =
        name.equalsIgnoreCase("uniqExact") || name.equalsIgnoreCase("countDistinct");
    if (call.parameters() == 0 && (kind != null || exactDistinct)) {
      return new InWorker(name, arguments, call.distinct() || exactDistinct, condition, folds)
          .result(kind == null ? Kind.COUNT : kind);
    }
    List<Scalar> parameters = operands.subList(0, call.parameters());
    String standard = STANDARD_NAMES.get(name.toLowerCase(Locale.ROOT));
    if (standard != null && standard.startsWith("quantile") && !arguments.isEmpty()) {
      parameters = Relations.concatenate(parameters, arguments.subList(1, arguments.size()));
      arguments = List.of(coercions.cast(arguments.getFirst(), Types.FLOAT64));
    }
    if (name.equalsIgnoreCase("approx_count_distinct")) {
      arguments = arguments.stream().map(scalars.collations()::groupKey).toList();
    }
    String known = standard != null ? standard : engine.find(name).orElseThrow().name();
    List<Scalar> constants = parameters;
    Scalar kept = condition;
    return scalars
        .engineArguments()
        .call(
            known,
            arguments,
            _ -> false,
            fitted -> inEngine(known, constants, fitted, call.distinct(), kept, folds));
  }

  /**
   * The call for rows that come in an order. Workers' {@code any} takes whichever value it meets,
   * and ClickHouse's the first.
   */
  public static Form.Call inOrder(Form.Call call) {
    return new Form.Call(
        call.name().replaceFirst("(?i)^any(_value)?(?=(If)?$)", "first_value"),
        call.parameters(),
        call.distinct(),
        call.ignoreNulls());
  }

  /**
   * A user's own -State and -Merge are phases of the function before them, with the states cast to
   * and from bytes.
   */
  private Scalar inEngine(
      String name,
      List<Scalar> parameters,
      List<Scalar> arguments,
      boolean distinct,
      @Nullable Scalar filter,
      Folds folds) {
    boolean givesState = name.endsWith("State") && !name.endsWith("SimpleState");
    String stem = givesState ? name.substring(0, name.length() - "State".length()) : name;
    if (stem.endsWith("Merge")
        && arguments.size() == 1
        && arguments.getFirst().type() instanceof Type.Opaque) {
      EngineCalls.TypedAggregate typed =
          engine.merging(
              stem.substring(0, stem.length() - "Merge".length()),
              parameters,
              arguments.getFirst());
      Scalar bytes = engine.call("CAST", arguments.getFirst(), Scalars.string("String"));
      Scalar kept =
          filter == null ? bytes : Scalars.choose(filter, bytes, Scalars.none(Types.STRING));
      return finished(typed, List.of(kept), null, givesState, folds);
    }
    // ClickHouse skips a NULL argument, but would take a NULL array for an empty one.
    List<Scalar> conditions = new ArrayList<>(Stream.ofNullable(filter).toList());
    arguments.stream()
        .filter(argument -> !givesState && engine.isPadded(argument))
        .forEach(argument -> conditions.add(Scalars.not(Scalars.test(Kernel.IS_NULL, argument))));
    Scalar kept = conditions.isEmpty() ? null : Scalars.and(conditions);
    return finished(
        engine.aggregate(
            stem + (distinct ? "Distinct" : ""), parameters, arguments, kept != null, !givesState),
        arguments,
        kept,
        givesState,
        folds);
  }

  private Scalar finished(
      EngineCalls.TypedAggregate typed,
      List<Scalar> arguments,
      @Nullable Scalar filter,
      boolean givesState,
      Folds folds) {
    if (!givesState) {
      return folds.add(typed.method(), arguments, false, filter, typed.type());
    }
    Scalar bytes = folds.add(typed.method().givingState(), arguments, false, filter, Types.STRING);
    return engine.call(
        "CAST", engine.call("assumeNotNull", bytes), Scalars.string(typed.method().stateType()));
  }

  /** One call that workers compute. */
  private final class InWorker {
    private final String name;
    private final List<Scalar> arguments;
    private final boolean distinct;
    private final @Nullable Scalar filter;
    private final Folds folds;

    InWorker(
        String name,
        List<Scalar> arguments,
        boolean distinct,
        @Nullable Scalar filter,
        Folds folds) {
      this.name = name;
      this.arguments = arguments;
      this.distinct = distinct;
      this.filter = filter;
      this.folds = folds;
    }

    Scalar result(Kind kind) {
      int arity = kind.compareTo(Kind.SAMPLE_COVARIANCE) >= 0 ? 2 : 1;
      ScalarFunctions.checkArity(
          name,
          arguments.size(),
          kind == Kind.COUNT && !distinct ? 0 : arity,
          kind == Kind.COUNT ? Integer.MAX_VALUE : arity);
      return switch (kind) {
        case COUNT ->
            count(
                distinct
                    ? arguments.stream().map(scalars.collations()::groupKey).toList()
                    : arguments.stream()
                        .filter(
                            value -> !(value instanceof Scalar.Constant) || Scalars.isNull(value))
                        .toList());
        case SUM -> sum();
        case AVERAGE -> divide(sum(), count(List.of(number())));
        case MIN ->
            scalars
                .collations()
                .extreme(ordered(), value -> pick(AggregateCall.Function.MIN, value));
        case MAX ->
            scalars
                .collations()
                .extreme(ordered(), value -> pick(AggregateCall.Function.MAX, value));
        case ANY -> pick(AggregateCall.Function.ANY_VALUE, arguments.getFirst());
        case ALL_TRUE ->
            pick(AggregateCall.Function.MIN, coercions.condition(arguments.getFirst()));
        case ANY_TRUE ->
            pick(AggregateCall.Function.MAX, coercions.condition(arguments.getFirst()));
        case SAMPLE_VARIANCE, SAMPLE_COVARIANCE -> covariance(true);
        case POPULATION_VARIANCE, POPULATION_COVARIANCE -> covariance(false);
        case SAMPLE_DEVIATION -> engine.call("sqrt", covariance(true));
        case POPULATION_DEVIATION -> engine.call("sqrt", covariance(false));
        case CORRELATION ->
            divide(
                moment(5),
                engine.call("sqrt", scalars.apply("multiply", List.of(moment(3), moment(4)))));
      };
    }

    /** MySQL sorts an Enum by its numbers, but takes the least and the greatest by its names. */
    private Scalar ordered() {
      Scalar value = Comparisons.ordered(arguments.getFirst());
      return coercions.mysql() != null && value.type() instanceof Type.Enumeration
          ? coercions.text(value)
          : value;
    }

    private Scalar count(List<Scalar> counted) {
      return fold(AggregateCall.Function.COUNT, counted, Types.INT64);
    }

    private Scalar number() {
      Scalar value = asNumber(arguments.getFirst());
      if (!Numbers.isAnyNumber(value.type()) && !(value.type() instanceof Type.Nothing)) {
        throw new WeftException(
            ErrorCode.TYPE_MISMATCH,
            "The function " + name + " takes a number, not " + value.type().sql());
      }
      return value.type() instanceof Type.Nothing ? coercions.cast(value, Types.INT64) : value;
    }

    private Scalar asNumber(Scalar value) {
      MySqlCoercions mysql = coercions.mysql();
      return mysql != null
          ? mysql.number(value)
          : value.type() instanceof Type.Enumeration ? coercions.number(value) : value;
    }

    private Scalar sum() {
      Type type = number().type();
      if (WideArithmetic.isWide(type)) {
        if (distinct) {
          throw new WeftException(
              ErrorCode.NOT_IMPLEMENTED,
              name
                  + " with DISTINCT of "
                  + type.sql()
                  + " is not supported under use_mpp_engine = 1");
        }
        return new WideArithmetic(coercions, engine)
            .sum(
                number(),
                value -> inEngine("sum", List.of(), List.of(value), false, filter, folds));
      }
      Scalar summed =
          folds instanceof FoldsOfAllRows && !distinct
              ? coercions.hidden().behind(number())
              : number();
      return coercions
          .hidden()
          .showing(
              fold(
                  AggregateCall.Function.SUM,
                  List.of(summed),
                  type instanceof Type.Floating
                      ? Types.FLOAT64
                      : new Type.Decimal(Numbers.MOST_DIGITS, Numbers.scale(summed.type()))),
              Numbers.scale(type));
    }

    private Scalar pick(AggregateCall.Function function, Scalar value) {
      return folds.add(
          new Aggregation.InWorker(function), List.of(value), false, filter, value.type());
    }

    private Scalar covariance(boolean sample) {
      Scalar count = moment(0);
      if (!sample) {
        return divide(moment(5), count);
      }
      Scalar some = scalars.comparisons().compare(Kernel.GREATER, count, Scalars.integer(0));
      return Scalars.choose(
          some,
          divide(moment(5), scalars.apply("minus", List.of(count, Scalars.integer(1)))),
          Scalars.none(Types.FLOAT64));
    }

    private Scalar moment(int index) {
      List<Scalar> pair =
          Stream.of(arguments.getFirst(), arguments.getLast())
              .map(value -> coercions.cast(asNumber(value), Types.FLOAT64))
              .toList();
      return Scalars.call(
          Kernel.TUPLE_ELEMENT,
          Types.FLOAT64,
          fold(AggregateCall.Function.MOMENTS, pair, MOMENTS),
          Scalars.integer(index));
    }

    private Scalar divide(Scalar dividend, Scalar divisor) {
      return scalars.apply("divide", List.of(dividend, divisor));
    }

    private Scalar fold(AggregateCall.Function function, List<Scalar> values, Type type) {
      return folds.add(new Aggregation.InWorker(function), values, distinct, filter, type);
    }
  }
}
