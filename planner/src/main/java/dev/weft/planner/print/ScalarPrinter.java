package dev.weft.planner.print;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.Nullability;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a scalar as ClickHouse's SQL. What it writes has the scalar's type, except that a Bool may
 * be a UInt8, a decimal may have another precision, and Nullable and LowCardinality may come and
 * go.
 */
public final class ScalarPrinter {
  private static final Map<Kernel, String> OPERATORS =
      Map.of(
          Kernel.EQUAL,
          "=",
          Kernel.NOT_EQUAL,
          "!=",
          Kernel.LESS,
          "<",
          Kernel.LESS_OR_EQUAL,
          "<=",
          Kernel.GREATER,
          ">",
          Kernel.GREATER_OR_EQUAL,
          ">=");

  /**
   * A stand-in for the current time: a time in 2027, in microseconds, so that what is computed from
   * it stays in range.
   */
  private static final long SOME_TIME = 1_800_000_000_000_000L;

  private final Function<Variable, String> names;
  private final Predicate<Variable> nullable;
  private final Function<Scalar.Parameter, String> parameters;
  private final Set<Variable> lambdaParameters = new HashSet<>();
  private final NumberPrinter numbers = new NumberPrinter(this);

  ScalarPrinter(
      Function<Variable, String> names,
      Predicate<Variable> nullable,
      Function<Scalar.Parameter, String> parameters) {
    this.names = names;
    this.nullable = nullable;
    this.parameters = parameters;
  }

  /**
   * For asking ClickHouse about a type: variables are named by their ids, and parameters have some
   * value.
   */
  public static ScalarPrinter forTyping(Predicate<Variable> nullable) {
    return new ScalarPrinter(
        ScalarPrinter::alias,
        nullable,
        parameter ->
            SqlText.literal(
                parameter.type(),
                parameter.type() instanceof Type.Text
                    ? Value.of("")
                    : Value.of(
                        parameter.slot().source() == PlanParameter.Source.NOW ? SOME_TIME : 0)));
  }

  /**
   * For an expression over a table's own column names. A parameter is written as a question mark.
   */
  public static ScalarPrinter overColumns(Relation.Scan scan) {
    return new ScalarPrinter(
        variable -> SqlText.identifier(requireNonNull(scan.columns().get(variable)).name()),
        new Nullability().outputs(scan)::contains,
        _ -> "?");
  }

  public static String alias(Variable variable) {
    return "v" + variable.id();
  }

  public static String comparisonFunction(Kernel kernel) {
    return switch (kernel) {
      case EQUAL -> "equals";
      case NOT_EQUAL -> "notEquals";
      case LESS -> "less";
      case LESS_OR_EQUAL -> "lessOrEquals";
      case GREATER -> "greater";
      case GREATER_OR_EQUAL -> "greaterOrEquals";
      default -> "isNotDistinctFrom";
    };
  }

  public String print(Scalar scalar) {
    return switch (scalar) {
      case Variable variable ->
          lambdaParameters.contains(variable) ? alias(variable) : names.apply(variable);
      case Scalar.Constant constant ->
          constant.isNull() && !ClickHouseTypes.canBeNull(constant.type())
              ? "defaultValueOfTypeName(" + SqlText.string(constant.type().sql()) + ")"
              : SqlText.literal(constant.type(), constant.value());
      case Scalar.Parameter parameter -> parameters.apply(parameter);
      case Scalar.KeyTest(int filter, Scalar key, boolean sorted) ->
          Placeholders.keyTest(filter, print(key), sorted);
      case Scalar.Lambda lambda -> lambda(lambda);
      case Scalar.EngineCall call -> engineCall(call);
      case Scalar.Call call -> call(call);
    };
  }

  /** The scalar in exactly this type, but for LowCardinality. */
  String exactly(Scalar scalar, Type type) {
    boolean same =
        switch (scalar) {
          case Scalar.Constant _, Scalar.Parameter _, Scalar.Lambda _ -> true;
          case Variable variable when lambdaParameters.contains(variable) -> true;
          case Variable _, Scalar.EngineCall _ ->
              ClickHouseTypes.of(scalar.type(), mayBeNull(scalar)).equals(type);
          case Scalar.Call _, Scalar.KeyTest _ -> false;
        };
    return same ? print(scalar) : SqlText.cast(print(scalar), type);
  }

  /** The scalar in its own type. */
  String exactly(Scalar scalar) {
    return exactly(scalar, typeOf(scalar));
  }

  /**
   * As {@link #print}, but decimals stay in 64 bits, where ClickHouse fails on an overflow. Only
   * for {@code sum}.
   */
  Optional<String> narrowly(Scalar scalar) {
    return numbers.narrow(scalar);
  }

  Type typeOf(Scalar scalar) {
    return ClickHouseTypes.of(scalar.type(), mayBeNull(scalar));
  }

  boolean mayBeNull(Scalar scalar) {
    return Nullability.of(
        scalar, variable -> lambdaParameters.contains(variable) || nullable.test(variable));
  }

  /** A cast that keeps the value's NULLs. */
  String cast(String sql, Type type, Scalar value) {
    return SqlText.cast(sql, ClickHouseTypes.of(type, mayBeNull(value)));
  }

  private String engineCall(Scalar.EngineCall call) {
    List<String> arguments =
        IntStream.range(0, call.arguments().size())
            .mapToObj(
                index -> exactly(call.arguments().get(index), call.argumentTypes().get(index)))
            .toList();
    String formula = call.formula();
    return formula == null
        ? call.name() + "(" + String.join(", ", arguments) + ")"
        : Formulas.fill(formula, arguments);
  }

  private String lambda(Scalar.Lambda lambda) {
    List<Variable> added = lambda.parameters().stream().filter(lambdaParameters::add).toList();
    String body = print(lambda.body());
    added.forEach(lambdaParameters::remove);
    return lambda.parameters().stream()
            .map(ScalarPrinter::alias)
            .collect(Collectors.joining(", ", "(", ") -> "))
        + body;
  }

  private String call(Scalar.Call call) {
    List<Scalar> arguments = call.arguments();
    Scalar first = arguments.getFirst();
    return switch (call.kernel()) {
      case AND, OR ->
          arguments.stream()
              .map(this::print)
              .collect(Collectors.joining(" " + call.kernel() + " ", "(", ")"));
      // ClickHouse reads not(a) = b as NOT (a = b).
      case NOT -> "(NOT " + print(first) + ")";
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
          comparison(call.kernel(), first, arguments.getLast());
      case NOT_DISTINCT ->
          "coalesce("
              + comparison(Kernel.EQUAL, first, arguments.getLast())
              + ", isNull("
              + print(first)
              + ") AND isNull("
              + print(arguments.getLast())
              + "))";
      case IS_NULL -> function("isNull", arguments);
      case IN_SET ->
          among(first, ((Value.Items) ((Scalar.Constant) arguments.getLast()).value()).items());
      case ADD,
          SUBTRACT,
          MULTIPLY,
          DIVIDE,
          INTEGER_DIVIDE,
          MODULO,
          NEGATE,
          ABS,
          FLOOR,
          CEILING,
          ROUND,
          CAST ->
          numbers.print(call);
      case CASE ->
          IntStream.range(0, arguments.size())
              .mapToObj(
                  index ->
                      index % 2 == 1 || index == arguments.size() - 1
                          ? branch(arguments.get(index))
                          : print(arguments.get(index)))
              .collect(Collectors.joining(", ", "multiIf(", ")"));
      case COALESCE ->
          arguments.stream().map(this::branch).collect(Collectors.joining(", ", "coalesce(", ")"));
      // As a constant, this NULL would fail a cast around it even where no row reaches it.
      case TOO_MANY_ROWS ->
          "materialize(if(throwIf(materialize(1), %s), NULL, %s))"
              .formatted(print(first), print(Scalars.none(call.type())));
      case LIKE ->
          arguments.getLast() instanceof Scalar.Constant(Value.Bytes(byte[] pattern), _)
                  && Patterns.segments(pattern).isPresent()
              ? Patterns.sql(print(first), Patterns.segments(pattern).orElseThrow())
              : function("like", arguments);
      case SUBSTRING -> substring(arguments);
      case CONCATENATE -> function("concat", arguments);
      case COLLATE -> print(first);
      case COLLATION_KEY -> CollationKeys.collation(call).keySql(print(first));
      case COLLATION_FOLD -> CollationKeys.collation(call).foldSql(print(first));
      case BYTE_LENGTH -> "toInt64(" + function("length", arguments) + ")";
      case CHARACTER_LENGTH -> "toInt64(" + function("lengthUTF8", arguments) + ")";
      case YEAR -> datePart("toYear", first);
      case QUARTER -> datePart("toQuarter", first);
      case MONTH -> datePart("toMonth", first);
      case DAY -> datePart("toDayOfMonth", first);
      case HOUR -> datePart("toHour", first);
      case MINUTE -> datePart("toMinute", first);
      case SECOND -> datePart("toSecond", first);
      case ADD_DAYS, ADD_MONTHS, ADD_SECONDS ->
          Formulas.fill(TimeFormulas.shift(call), arguments.stream().map(this::print).toList());
      case TUPLE_ELEMENT ->
          "tupleElement("
              + print(first)
              + ", "
              + Numbers.valueOf(arguments.getLast()).orElseThrow().add(BigDecimal.ONE)
              + ")";
    };
  }

  /** ClickHouse's sets hold a float's bits, in which -0 is not 0. */
  private String among(Scalar value, List<Value> items) {
    Stream<Scalar> constants = items.stream().map(item -> new Scalar.Constant(item, value.type()));
    return value.type() instanceof Type.Floating
        ? constants
            .map(constant -> comparison(Kernel.EQUAL, value, constant))
            .collect(Collectors.joining(" OR ", "(", ")"))
        : constants
            .map(this::compared)
            .collect(Collectors.joining(", ", "(" + print(value) + " IN (", "))"));
  }

  /** ClickHouse would find a type of its own for results of different precisions. */
  private String branch(Scalar result) {
    return result.type() instanceof Type.Decimal ? exactly(result) : print(result);
  }

  /** ClickHouse refuses position 0, pads one before the start, and reads a length below 0. */
  private String substring(List<Scalar> arguments) {
    if (arguments.stream()
        .skip(1)
        .allMatch(
            number ->
                Numbers.valueOf(number)
                    .filter(value -> value.signum() > 0 && value.precision() < 10)
                    .isPresent())) {
      return function("substringUTF8", arguments);
    }
    String wanted =
        arguments.size() == 2
            ? "length($1)"
            : "if($3 < 0, 0, if($3 > length($1), toInt64(length($1)), $3))";
    String inside = "bitAnd($2 != 0, abs($2) <= lengthUTF8($1))";
    return Formulas.fill(
        "substringUTF8($1, if(%s, $2, 1), %s * %s)".formatted(inside, inside, wanted),
        arguments.stream().map(this::print).toList());
  }

  private String datePart(String name, Scalar time) {
    return "toInt32(" + name + "(" + print(time) + "))";
  }

  private String function(String name, List<Scalar> arguments) {
    return arguments.stream().map(this::print).collect(Collectors.joining(", ", name + "(", ")"));
  }

  private String comparison(Kernel kernel, Scalar left, Scalar right) {
    if (kernel == Kernel.NOT_EQUAL && left.type() instanceof Type.Floating) {
      return "(NOT " + comparison(Kernel.EQUAL, left, right) + ")";
    }
    String first = compared(left);
    String second = compared(right);
    String plain = first + " " + OPERATORS.get(kernel) + " " + second;
    if (!(left.type() instanceof Type.Floating)) {
      return "(" + plain + ")";
    }
    // ClickHouse's NaN is neither equal to, above nor below anything. Each form stays NULL where a
    // side is.
    String leftNaN = mayBeNaN(left) ? "isNaN(" + first + ")" : "0";
    String rightNaN = mayBeNaN(right) ? "isNaN(" + second + ")" : "0";
    return "bitOr("
        + plain
        + ", "
        + switch (kernel) {
          case EQUAL -> leftNaN + " AND " + rightNaN;
          case LESS -> leftNaN + " < " + rightNaN;
          case LESS_OR_EQUAL -> rightNaN;
          case GREATER -> leftNaN + " > " + rightNaN;
          default -> leftNaN;
        }
        + ")";
  }

  private static boolean mayBeNaN(Scalar number) {
    return !(number instanceof Scalar.Constant(Value.Real(double value), _)) || Double.isNaN(value);
  }

  /** ClickHouse compares integers of any types exactly, so there a constant needs none. */
  private String compared(Scalar side) {
    return side instanceof Scalar.Constant(Value.Whole(BigInteger stored), Type.Int(int bits, _))
            && bits <= Long.SIZE
        ? stored.toString()
        : print(side);
  }
}
