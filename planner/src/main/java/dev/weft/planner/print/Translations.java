package dev.weft.planner.print;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Aggregation;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The list of what may be pushed down to ClickHouse: calls whose SQL gives the same value, or the
 * same failure, as the workers' kernel for every input. {@link ScalarPrinter} can write the other
 * kernels too, for a lambda's body, where there is no choice.
 */
public final class Translations {
  /** ClickHouse parses and analyses recursively, within limits and a stack of its own. */
  private static final int MOST_DEPTH = 40;

  /** ClickHouse takes about 10 microseconds to read each value of a list. */
  private static final int LONGEST_LIST = 5_000;

  /** Nested checks become nested lambdas, which fill that stack sooner. */
  private static final int MOST_CHECKED_DEPTH = 8;

  private static final int MOST_PARTS = 2_000;

  private Translations() {}

  public static boolean isProven(Scalar scalar, Predicate<Variable> nullable) {
    return Scalars.size(scalar) <= MOST_PARTS
        && !isDeeperThan(scalar, MOST_DEPTH)
        && !Scalars.contains(
            scalar, part -> part instanceof Scalar.Call call && !isProvenAt(call, nullable));
  }

  private static boolean isDeeperThan(Scalar scalar, int depth) {
    return depth == 0
        || scalar.arguments().stream().anyMatch(argument -> isDeeperThan(argument, depth - 1));
  }

  private static boolean isProvenAt(Scalar.Call call, Predicate<Variable> nullable) {
    List<Scalar> arguments = call.arguments();
    Type from = arguments.getFirst().type();
    // ClickHouse also computes on what lies under a NULL, where a decimal could overflow for
    // nothing.
    boolean checkable =
        (call.type() instanceof Type.Int && !isDeeperThan(call, MOST_CHECKED_DEPTH))
            || !FailureAnalysis.possibleAt(call)
            || !Nullability.of(call, nullable);
    return switch (call.kernel()) {
      case AND, OR, NOT, CONCATENATE, BYTE_LENGTH, CHARACTER_LENGTH, YEAR, QUARTER, MONTH, DAY ->
          true;
      case HOUR, MINUTE, SECOND ->
          from instanceof Type.DateTime
              || (from instanceof Type.DateTime64 && TimeFormulas.isPlain(from));
      case ADD_DAYS, ADD_MONTHS, ADD_SECONDS ->
          TimeFormulas.isProvenCalendar(from, call) && !isDeeperThan(call, 2 * MOST_CHECKED_DEPTH);
      case FLOOR, CEILING, SUBSTRING, COLLATE, COLLATION_KEY, COLLATION_FOLD -> true;
      case ROUND ->
          from instanceof Type.Decimal
              && Numbers.valueOf(arguments.getLast()).orElseThrow().signum() >= 0;
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL, NOT_DISTINCT ->
          hasSameOrder(from)
              || (from instanceof Type.Floating
                  && arguments.stream()
                      .allMatch(side -> Scalars.size(side) <= Scalars.LARGEST_COPY));
      case IN_SET ->
          hasSameOrder(from)
              && arguments.getLast() instanceof Scalar.Constant(Value.Items(List<Value> items), _)
              && items.size() <= LONGEST_LIST;
      case IS_NULL -> ClickHouseTypes.canBeNull(from);
      case CASE, COALESCE ->
          ClickHouseTypes.canBeNull(call.type()) && !(call.type() instanceof Type.Nothing);
      case ADD, SUBTRACT, MULTIPLY, NEGATE, ABS -> checkable;
      case DIVIDE ->
          call.type() instanceof Type.Decimal
              ? !FailureAnalysis.possibleAt(call)
              : from instanceof Type.Floating || dividesWholeFloats(call);
      case MODULO, INTEGER_DIVIDE ->
          (from instanceof Type.Int || dividesWholePart(call))
              && Numbers.valueOf(arguments.getLast())
                  .filter(divisor -> divisor.signum() > 0)
                  .isPresent();
      case CAST -> isProvenCast(from, call) || (checkable && isBetweenWords(from, call.type()));
      case LIKE ->
          arguments.getLast() instanceof Scalar.Constant(Value.Bytes(byte[] pattern), _)
              && Patterns.segments(pattern).isPresent();
      case TOO_MANY_ROWS, TUPLE_ELEMENT -> false;
    };
  }

  static int largestScale(Scalar.Call call) {
    return call.arguments().stream().mapToInt(side -> Numbers.scale(side.type())).max().orElse(0);
  }

  /** Whether a Float64 holds both sides exactly, once the same power of ten has made them whole. */
  static boolean dividesWholeFloats(Scalar.Call call) {
    int scale = largestScale(call);
    return scale < 16
        && call.arguments().stream()
            .allMatch(
                side -> {
                  if (!Numbers.isExact(side.type())) {
                    return false;
                  }
                  Numbers.Range range = FailureAnalysis.range(side);
                  BigInteger largest = range.minimum().abs().max(range.maximum().abs());
                  return largest
                          .multiply(BigInteger.TEN.pow(scale - Numbers.scale(side.type())))
                          .bitLength()
                      <= Double.PRECISION;
                });
  }

  /** Whether the call is DIV of a decimal by a whole constant, and Int64 holds both. */
  static boolean dividesWholePart(Scalar.Call call) {
    return call.kernel() == Kernel.INTEGER_DIVIDE
        && call.arguments().stream()
            .allMatch(
                side ->
                    side.type() instanceof Type.Decimal && Numbers.wholeDigits(side.type()) <= 18)
        && Numbers.valueOf(call.arguments().getLast())
            .filter(divisor -> divisor.signum() > 0 && divisor.stripTrailingZeros().scale() <= 0)
            .isPresent();
  }

  private static boolean isProvenCast(Type from, Scalar.Call cast) {
    Type to = cast.type();
    if (TimeFormulas.isProvenCast(cast.arguments().getFirst(), to)
        || (from instanceof Type.Floating && to.equals(Types.INT64))) {
      return true;
    }
    if (FailureAnalysis.possibleAt(cast)) {
      return false;
    }
    if (to instanceof Type.Text) {
      return from instanceof Type.Int
          || from instanceof Type.Enumeration
          || from instanceof Type.FixedString
          || from instanceof Type.Date
          || from instanceof Type.DateTime
          || TimeFormulas.isPlain(from)
          || (from instanceof Type.Decimal && Numbers.isExact(from));
    }
    if (from instanceof Type.Enumeration) {
      return true;
    }
    if (to instanceof Type.Floating) {
      return from instanceof Type.Floating || Numbers.isInteger(from);
    }
    return (from instanceof Type.Date && to instanceof Type.Date32)
        || (from instanceof Type.DateTime
            && to instanceof Type.DateTime64(int precision, _)
            && precision < 9)
        || (Numbers.isExact(from) && Numbers.isExact(to) && !(to instanceof Type.Bool));
  }

  /** Whether ClickHouse compares and sorts the type's values as workers do. */
  public static boolean hasSameOrder(Type type) {
    return switch (type) {
      case Type.Bool _,
          Type.Int _,
          Type.Decimal _,
          Type.Text _,
          Type.FixedString _,
          Type.Date _,
          Type.Date32 _,
          Type.DateTime _,
          Type.DateTime64 _,
          Type.Enumeration _,
          Type.Ipv4 _ ->
          true;
      default -> false;
    };
  }

  /** Whether ClickHouse can compute the aggregate, whose result has this type. */
  public static boolean isProven(Aggregation call, Type type) {
    return !(call.method() instanceof Aggregation.InWorker(AggregateCall.Function function))
        || switch (function) {
          case COUNT, SUM_OF_COUNTS, SUM ->
              call.arguments().stream()
                  .map(Variable::type)
                  .allMatch(
                      argument ->
                          ClickHouseTypes.canBeNull(argument)
                              && !(argument instanceof Type.Nothing));
          case MIN, MAX, ANY_VALUE -> hasSameOrder(type) || type instanceof Type.Floating;
          case MOMENTS, MERGED_MOMENTS -> false;
        };
  }

  /**
   * Whether both are integers of up to 64 bits, which ClickHouse compares exactly with any numeral.
   */
  static boolean isBetweenWords(Type from, Type to) {
    return Stream.of(from, to)
        .allMatch(type -> type instanceof Type.Int(int bits, _) && bits <= Long.SIZE);
  }
}
