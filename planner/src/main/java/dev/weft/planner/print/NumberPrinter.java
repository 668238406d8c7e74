package dev.weft.planner.print;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Writes arithmetic and casts. ClickHouse wraps and truncates, so each gets a type wide enough, or
 * a check.
 */
final class NumberPrinter {
  private static final int NARROW_DIGITS = 18;
  private static final int WIDEST_DIGITS = 76;
  private static final Map<Kernel, String> FUNCTIONS =
      Map.of(
          Kernel.ADD,
          "plus",
          Kernel.SUBTRACT,
          "minus",
          Kernel.MULTIPLY,
          "multiply",
          Kernel.NEGATE,
          "negate",
          Kernel.ABS,
          "abs");

  private final ScalarPrinter printer;

  NumberPrinter(ScalarPrinter printer) {
    this.printer = printer;
  }

  String print(Scalar.Call call) {
    Scalar first = call.arguments().getFirst();
    Scalar last = call.arguments().getLast();
    return switch (call.kernel()) {
      case DIVIDE ->
          call.type() instanceof Type.Decimal
              ? decimalQuotient(call, first, last)
              : "("
                  + quotientSide(call, first)
                  + " / "
                  + divisor(quotientSide(call, last), last)
                  + ")";
      case INTEGER_DIVIDE, MODULO ->
          Translations.dividesWholePart(call)
              ? convert(
                  "intDiv(toInt64(%s), toInt64(%s))"
                      .formatted(printer.print(first), printer.print(last)),
                  call.type())
              : convert(
                  (call.kernel() == Kernel.MODULO ? "modulo(" : "intDiv(")
                      + printer.print(first)
                      + ", "
                      + divisor(wholeDivisor(last), last)
                      + ")",
                  call.type());
      case FLOOR, CEILING ->
          convert(
              (call.kernel() == Kernel.FLOOR ? "floor(" : "ceil(") + printer.print(first) + ")",
              call.type());
      case ROUND ->
          convert(
              rounded(
                  printer.print(first),
                  first.type(),
                  Numbers.valueOf(last).orElseThrow().intValue()),
              call.type());
      case CAST -> cast(call, first);
      default -> arithmetic(call);
    };
  }

  /** ClickHouse's quotient has the dividend's scale, and is cut toward zero. */
  private String decimalQuotient(Scalar.Call call, Scalar dividend, Scalar divisor) {
    boolean risky = FailureAnalysis.possibleAt(call);
    String sql =
        "divide(%s, %s)"
            .formatted(
                convert(
                    printer.print(dividend),
                    new Type.Decimal(
                        risky ? WIDEST_DIGITS : Numbers.MOST_DIGITS, Numbers.scale(call.type()))),
                divisor(wholeDivisor(divisor), divisor));
    return risky ? checked(sql, call.type()) : sql;
  }

  /** Whole numbers are exact as floats, so that only their quotient is rounded. */
  private String quotientSide(Scalar.Call quotient, Scalar side) {
    int scale = Translations.largestScale(quotient);
    return scale > 0 && Translations.dividesWholeFloats(quotient)
        ? "toFloat64(toInt64(toDecimal128(%s, %d) * %s))"
            .formatted(printer.print(side), scale, BigInteger.TEN.pow(scale))
        : "toFloat64(" + printer.print(side) + ")";
  }

  /** Of a LowCardinality, ClickHouse would also divide by the 0 that lies under a NULL. */
  private String wholeDivisor(Scalar value) {
    return value instanceof Scalar.Constant
        ? printer.print(value)
        : printer.cast(printer.print(value), value.type(), value);
  }

  private String divisor(String sql, Scalar value) {
    return Numbers.valueOf(value).filter(number -> number.signum() != 0).isPresent()
        ? sql
        : "nullIf(" + sql + ", 0)";
  }

  private String arithmetic(Scalar.Call call) {
    boolean risky = FailureAnalysis.possibleAt(call);
    Function<Scalar, String> operand =
        switch (call.type()) {
          case Type.Decimal(int precision, _) ->
              side ->
                  widened(
                      side,
                      risky
                          ? WIDEST_DIGITS
                          : precision > NARROW_DIGITS ? Numbers.MOST_DIGITS : NARROW_DIGITS);
          case Type.Int _ when risky -> side -> "toInt128(" + printer.print(side) + ")";
          default -> printer::print;
        };
    String sql = apply(call, operand);
    if (risky && call.type() instanceof Type.Int && printer.mayBeNull(call)) {
      return Formulas.fill(checked("$1", call.type()), List.of(sql));
    }
    // The absolute value of a signed integer is unsigned in ClickHouse.
    return risky
        ? checked(sql, call.type())
        : call.kernel() == Kernel.ABS ? convert(sql, call.type()) : sql;
  }

  private static String apply(Scalar.Call call, Function<Scalar, String> operand) {
    return call.arguments().stream()
        .map(operand)
        .collect(Collectors.joining(", ", FUNCTIONS.get(call.kernel()) + "(", ")"));
  }

  private String widened(Scalar decimal, int digits) {
    Type.Decimal wide = new Type.Decimal(digits, Numbers.scale(decimal.type()));
    if (decimal instanceof Scalar.Constant(Value value, _)) {
      return SqlText.literal(wide, value);
    }
    return decimal instanceof Variable && decimal.type().width() == wide.width()
        ? printer.print(decimal)
        : convert(printer.print(decimal), wide);
  }

  /**
   * Decimal arithmetic on columns of up to 18 digits, kept in 64 bits. ClickHouse checks that, and
   * is quicker at it.
   */
  Optional<String> narrow(Scalar scalar) {
    if (!(scalar.type() instanceof Type.Decimal(int precision, int scale))
        || scale > NARROW_DIGITS) {
      return Optional.empty();
    }
    if (precision <= NARROW_DIGITS) {
      return Optional.of(widened(scalar, NARROW_DIGITS));
    }
    if (scalar instanceof Scalar.Constant(Value value, _)) {
      boolean fits = !(value instanceof Value.Whole(BigInteger stored)) || stored.bitLength() < 59;
      return fits ? Optional.of(widened(scalar, NARROW_DIGITS)) : Optional.empty();
    }
    if (!(scalar instanceof Scalar.Call call)) {
      return Optional.empty();
    }
    if (call.kernel() == Kernel.CAST
        && Numbers.scale(call.arguments().getFirst().type()) == scale) {
      return narrow(call.arguments().getFirst());
    }
    boolean choice = call.kernel() == Kernel.CASE;
    if (!choice
        && call.kernel() != Kernel.ADD
        && call.kernel() != Kernel.SUBTRACT
        && call.kernel() != Kernel.MULTIPLY) {
      return Optional.empty();
    }
    List<String> parts = new ArrayList<>();
    for (Scalar argument : call.arguments()) {
      Optional<String> part =
          argument.type() instanceof Type.Bool
              ? Optional.of(printer.print(argument))
              : narrow(argument);
      if (part.isEmpty()) {
        return part;
      }
      parts.add(part.get());
    }
    return Optional.of(
        (choice ? "multiIf" : FUNCTIONS.get(call.kernel())) + "(" + String.join(", ", parts) + ")");
  }

  private String cast(Scalar.Call call, Scalar value) {
    Type from = value.type();
    Type to = call.type();
    String sql = printer.print(value);
    if (from instanceof Type.Nothing) {
      return printer.print(Scalars.none(to));
    }
    if (to instanceof Type.Text) {
      return from instanceof Type.Decimal(_, int scale) && scale > 0
          ? "toDecimalString(" + sql + ", " + scale + ")"
          : "toString(" + printer.exactly(value) + ")";
    }
    if (TimeFormulas.isProvenCast(value, to)) {
      return Formulas.fill(TimeFormulas.cast(from, to), List.of(sql));
    }
    if (from instanceof Type.Floating && to.equals(Types.INT64)) {
      String check = Formulas.overflowing("NOT ($1 >= -pow(2, 63) AND $1 < pow(2, 63))", to);
      return Formulas.fill(
          "toInt64(trunc($1) + sign($1) * (abs($1 - trunc($1)) >= 0.5) + " + check + ")",
          List.of(sql));
    }
    Optional<String> checked =
        FailureAnalysis.possibleAt(call) ? CheckedCasts.formula(from, to) : Optional.empty();
    if (checked.isPresent()) {
      return Formulas.fill(
          Formulas.strict(checked.get(), printer.mayBeNull(value) ? List.of(1) : List.of()),
          List.of(sql));
    }
    if (to instanceof Type.Bool && Numbers.isNumber(from)) {
      return "(" + sql + " != 0)";
    }
    if (!Numbers.isExact(to) || !Numbers.isNumber(from)) {
      return to instanceof Type.Int || to instanceof Type.Floating
          ? convert(sql, to)
          : printer.cast(sql, to, value);
    }
    boolean rounds = from instanceof Type.Floating || Numbers.scale(from) > Numbers.scale(to);
    if (!rounds && !FailureAnalysis.possibleAt(call)) {
      // Index analysis skips the widening of a key, and then fails on the arithmetic above it.
      boolean widensColumn =
          value instanceof Variable && from instanceof Type.Int && to instanceof Type.Int;
      return convert(widensColumn ? "identity(" + sql + ")" : sql, to);
    }
    if (Translations.isBetweenWords(from, to)) {
      return Formulas.fill(narrowed(from, to), List.of(sql));
    }
    String wide =
        convert(
            from instanceof Type.Floating ? "toString(" + sql + ")" : sql,
            new Type.Decimal(WIDEST_DIGITS, Numbers.MOST_DIGITS));
    return checked("round(" + wide + ", " + Numbers.scale(to) + ")", to);
  }

  /** ClickHouse rounds a float's half to even. */
  private static String rounded(String sql, Type type, int digits) {
    return type instanceof Type.Floating
        ? "(sign("
            + sql
            + ") * floor(abs("
            + sql
            + ") * 1e"
            + digits
            + " + 0.5) / 1e"
            + digits
            + ")"
        : "round(" + sql + ", " + digits + ")";
  }

  /** A wide value in a narrower exact type, or a failure that names the type. */
  static String checked(String wide, Type type) {
    Numbers.Range range = Numbers.range(type);
    Type bounds =
        type instanceof Type.Decimal(_, int scale)
            ? new Type.Decimal(Numbers.MOST_DIGITS, scale)
            : new Type.Int(128, true);
    if (wide.length() > 2_000) {
      return convert(
          "accurateCast(" + wide + ", " + SqlText.string(type.nullable().sql()) + ")", type);
    }
    String outside =
        wide
            + " NOT BETWEEN "
            + SqlText.literal(bounds, new Value.Whole(range.minimum()))
            + " AND "
            + SqlText.literal(bounds, new Value.Whole(range.maximum()));
    return convert(
        wide
            + " + throwIf(coalesce("
            + outside
            + ", 0), "
            + SqlText.string("Overflow: a result is out of range for " + type.sql())
            + ")",
        type);
  }

  /**
   * A conversion between numbers that is Nullable exactly if its argument is. It checks nothing.
   */
  static String convert(String sql, Type type) {
    return type instanceof Type.Decimal(_, int scale)
        ? "toDecimal" + type.width() * Byte.SIZE + "(" + sql + ", " + scale + ")"
        : "to" + type.sql() + "(" + sql + ")";
  }

  /** The formula of a cast between integers, which tests only the bounds that can be passed. */
  private static String narrowed(Type from, Type to) {
    Numbers.Range given = Numbers.range(from);
    Numbers.Range held = Numbers.range(to);
    List<String> outside = new ArrayList<>();
    if (given.minimum().compareTo(held.minimum()) < 0) {
      outside.add("$1 < " + held.minimum());
    }
    if (given.maximum().compareTo(held.maximum()) > 0) {
      outside.add("$1 > " + held.maximum());
    }
    return convert(
        "$1 + throwIf(ifNull(%s, 0), 'Overflow: a result is out of range for %s')"
            .formatted(String.join(" OR ", outside), to.sql()),
        to);
  }
}
