package dev.weft.planner.function;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Gives the arguments of ClickHouse's functions the types that those expect. Weft's own types are
 * wider than ClickHouse's: {@code 1.5} and a sum of integers are decimals. Every conversion is
 * checked, so a value that does not fit is an error.
 */
public final class EngineArguments {
  /** They give a mean of their values, which ClickHouse would cut to a decimal's scale. */
  private static final Pattern AVERAGING =
      Pattern.compile(
          "arrayAvg|(quantiles?(Deterministic|InterpolatedWeighted|ExactWeightedInterpolated)?|groupArrayMovingAvg)(Array|ForEach|OrNull|OrDefault|Distinct)*");

  /** They treat a whole decimal as they do an integer, so a sum beyond Int64 may enter them. */
  private static final Pattern TAKING_ANY_NUMBER =
      Pattern.compile(
          "to(TypeName|String|Nullable|Float\\d+|Decimal\\w+|U?Int\\d+)|assumeNotNull|materialize|identity|ignore|accurateCast\\w*|arg(Min|Max)|uniq|sign|sqrt|log\\d*|pow|formatReadable(Size|DecimalSize|Quantity)");

  /** A Float64 gives back as many digits as it was read from. */
  private static final int EXACT_FLOAT_DIGITS = 15;

  private final Coercions coercions;
  private final Predicate<Variable> integers;

  /** {@code integers} tells the variables for which {@link #standsForIntegers} holds. */
  EngineArguments(Coercions coercions, Predicate<Variable> integers) {
    this.coercions = coercions;
    this.integers = integers;
  }

  /**
   * Whether a value, or each element of an array, is an integer, or a decimal only so that
   * arithmetic on integers cannot overflow.
   */
  public static boolean standsForIntegers(Scalar value, Predicate<Variable> integers) {
    Type type = value.type();
    while (type instanceof Type.Array(Type element)) {
      type = element.bare();
    }
    if (!(type instanceof Type.Decimal(_, int scale))) {
      return Numbers.isInteger(type);
    }
    if (value instanceof Variable variable) {
      return scale == 0 && integers.test(variable);
    }
    boolean computed =
        value instanceof Scalar.Call
            || (value instanceof Scalar.EngineCall call && call.name().equals("array"));
    return scale == 0
        && computed
        && value.arguments().stream()
            .allMatch(part -> part instanceof Scalar.Constant || standsForIntegers(part, integers));
  }

  /**
   * Makes a call with the first types that ClickHouse accepts. If it accepts none, its first
   * refusal is thrown.
   *
   * @param untyped whether the argument at an index has only its literals to take a type from
   */
  public Scalar call(
      String name,
      List<Scalar> arguments,
      IntPredicate untyped,
      Function<List<Scalar>, Scalar> call) {
    // A lambda's parameters already have the types of its arrays.
    boolean lambda = !arguments.isEmpty() && arguments.getFirst() instanceof Scalar.Lambda;
    List<Scalar> expected =
        IntStream.range(0, arguments.size())
            .mapToObj(
                index ->
                    lambda && ClickHouseTypes.isCollection(arguments.get(index).type())
                        ? arguments.get(index)
                        : expected(name, arguments.get(index), untyped.test(index)))
            .toList();
    try {
      return call.apply(expected);
    } catch (WeftException refused) {
      return (lambda ? Optional.<Scalar>empty() : retry(arguments, expected, call))
          .orElseThrow(() -> refused);
    }
  }

  private Scalar expected(String name, Scalar argument, boolean untyped) {
    if (AVERAGING.matcher(name).matches()) {
      UnaryOperator<Type> floats = type -> type instanceof Type.Decimal ? Types.FLOAT64 : type;
      return argument instanceof Scalar.Lambda(List<Variable> parameters, Scalar body)
          ? new Scalar.Lambda(parameters, converted(body, floats))
          : converted(argument, floats);
    }
    if (untyped) {
      // A subscript is Weft's syntax too, and keeps the exact element.
      return name.endsWith("Element")
          ? argument
          : converted(
              argument,
              type ->
                  type instanceof Type.Decimal(int precision, int scale)
                          && scale > 0
                          && precision <= EXACT_FLOAT_DIGITS
                      ? Types.FLOAT64
                      : type);
    }
    boolean narrows =
        standsForIntegers(argument, integers) && !TAKING_ANY_NUMBER.matcher(name).matches();
    return narrows
        ? converted(argument, type -> type instanceof Type.Decimal ? Types.INT64 : type)
        : argument;
  }

  /**
   * Tries the arguments as they are, then in native types, then with unsigned integers, first the
   * last one, which is often a weight; and at last with arrays that have no NULL.
   */
  private Optional<Scalar> retry(
      List<Scalar> arguments, List<Scalar> refused, Function<List<Scalar>, Scalar> call) {
    Set<List<Scalar>> tried = new HashSet<>(List.of(refused));
    UnaryOperator<Type> unsigned =
        type -> nativeType(type).equals(Types.INT64) ? Types.UINT64 : nativeType(type);
    List<IntFunction<Scalar>> choices =
        List.of(
            arguments::get,
            index -> converted(arguments.get(index), EngineArguments::nativeType),
            index ->
                converted(
                    arguments.get(index),
                    index == arguments.size() - 1 ? unsigned : EngineArguments::nativeType),
            index -> converted(arguments.get(index), unsigned),
            index -> withoutNulls(refused.get(index)),
            index -> withoutNulls(converted(arguments.get(index), EngineArguments::nativeType)));
    for (IntFunction<Scalar> choice : choices) {
      try {
        List<Scalar> others = IntStream.range(0, arguments.size()).mapToObj(choice).toList();
        if (tried.add(others)) {
          return Optional.of(call.apply(others));
        }
      } catch (WeftException _) {
        // The next choice may fit.
      }
    }
    return Optional.empty();
  }

  /** The cast fails on a NULL element. */
  private Scalar withoutNulls(Scalar value) {
    return value.type() instanceof Type.Array(Type element) && element.allowsNull()
        ? coercions.cast(value, new Type.Array(element.bare()))
        : value;
  }

  private static Type nativeType(Type type) {
    return switch (type) {
      case Type.Decimal(_, int scale) -> scale == 0 ? Types.INT64 : Types.FLOAT64;
      case Type.Date32 _ -> Types.DATE;
      case Type.DateTime64(int precision, String zone) when precision == 0 ->
          new Type.DateTime(zone);
      default -> type;
    };
  }

  private Scalar converted(Scalar value, UnaryOperator<Type> change) {
    return coercions.cast(value, changed(value.type(), change));
  }

  /** Changes a type, or the types inside an array or a tuple. */
  private static Type changed(Type type, UnaryOperator<Type> change) {
    Type bare =
        switch (type.bare()) {
          case Type.Array(Type element) -> new Type.Array(changed(element, change));
          case Type.Tuple(List<Type> fields, List<String> names) ->
              new Type.Tuple(fields.stream().map(field -> changed(field, change)).toList(), names);
          default -> change.apply(type.bare());
        };
    return bare.equals(type.bare()) ? type : bare.nullableIf(type.allowsNull());
  }
}
