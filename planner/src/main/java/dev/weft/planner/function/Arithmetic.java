package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.FailureAnalysis;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.resolved.TimeStep;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** Types arithmetic, so that nothing wraps and only a quotient is rounded. */
public final class Arithmetic {
  /** The label of a double that is rounded to a whole number. */
  private static final String WHOLE = "round_whole";

  private final Coercions coercions;
  private final EngineCalls engine;
  private final WideArithmetic wideArithmetic;

  /** MySQL's {@code div_precision_increment}. */
  private final int increment;

  Arithmetic(Coercions coercions, EngineCalls engine, int increment) {
    this.increment = increment;
    this.coercions = coercions;
    this.engine = engine;
    this.wideArithmetic = new WideArithmetic(coercions, engine);
  }

  /** The digits before the point that an exact number can need. */
  static int wholeDigits(Scalar number) {
    return Numbers.valueOf(number)
        .map(value -> Math.max(1, value.precision() - value.scale()))
        .orElseGet(() -> Numbers.wholeDigits(number.type()));
  }

  /**
   * {@code name} is ClickHouse's for the operator, which computes it on types that workers do not.
   */
  public Scalar binary(Kernel kernel, String name, Scalar first, Scalar second) {
    MySqlCoercions mysql = coercions.mysql();
    // ClickHouse's intervals and the like keep their meaning beside a date.
    return mysql != null
            && Stream.of(first, second)
                .map(Scalar::type)
                .allMatch(
                    type ->
                        Numbers.isAnyNumber(type)
                            || Coercions.isText(type)
                            || Coercions.isTemporal(type)
                            || type instanceof Type.Nothing)
        ? new MySqlArithmetic(this, mysql, coercions.hidden(), increment)
            .binary(kernel, name, first, second)
        : plain(kernel, name, first, second);
  }

  /** By the standard's rules. */
  Scalar plain(Kernel kernel, String name, Scalar first, Scalar second) {
    boolean additive = kernel == Kernel.ADD || kernel == Kernel.SUBTRACT;
    if (additive && Coercions.isTemporal(first.type()) && Numbers.isInteger(second.type())) {
      return shifted(
          first,
          Coercions.isDate(first.type()) ? TimeStep.DAY : TimeStep.SECOND,
          second,
          kernel == Kernel.SUBTRACT);
    }
    if (kernel == Kernel.ADD
        && Coercions.isTemporal(second.type())
        && Numbers.isInteger(first.type())) {
      return plain(kernel, name, second, first);
    }
    Scalar left = operand(first);
    Scalar right = operand(second);
    if (!Numbers.isAnyNumber(left.type()) || !Numbers.isAnyNumber(right.type())) {
      refuseIfWrapping(name, left, right);
      return kernel == Kernel.SUBTRACT
              && Coercions.isTemporal(left.type())
              && Coercions.isTemporal(right.type())
          ? difference(left, right)
          : engine.call(name, left, right);
    }
    boolean wide = WideArithmetic.isWide(left.type()) || WideArithmetic.isWide(right.type());
    if (left.type() instanceof Type.Floating
        || right.type() instanceof Type.Floating
        || (wide && kernel == Kernel.DIVIDE)) {
      return onFloats(
          kernel, coercions.cast(left, Types.FLOAT64), coercions.cast(right, Types.FLOAT64));
    }
    if (wide) {
      return wideArithmetic.binary(kernel, name, left, right);
    }
    if (kernel == Kernel.DIVIDE) {
      return Scalars.call(
          kernel,
          Types.FLOAT64,
          decimal(left, Numbers.scale(left.type())),
          decimal(right, Numbers.scale(right.type())));
    }
    if (Stream.of(left, right)
        .allMatch(side -> Numbers.isInteger(side.type()) && !side.type().equals(Types.UINT64))) {
      return Scalars.call(
          kernel,
          Types.INT64,
          coercions.cast(left, Types.INT64),
          coercions.cast(right, Types.INT64));
    }
    Scalar exact = onDecimals(kernel, left, right);
    if (!Numbers.isInteger(left.type()) || !Numbers.isInteger(right.type())) {
      return exact;
    }
    // With a UInt64 the result is one too, if it cannot be negative; otherwise only a decimal holds
    // its whole range.
    return kernel != Kernel.SUBTRACT && isNeverNegative(left) && isNeverNegative(right)
        ? coercions.cast(exact, Types.UINT64)
        : exact;
  }

  /** Subtracts dates or times: in days between two dates, and otherwise in seconds. */
  private Scalar difference(Scalar later, Scalar earlier) {
    List<Scalar> both = coercions.unify(List.of(earlier, later));
    return Coercions.isDate(both.getFirst().type())
        ? engine.call("dateDiff", Scalars.string("day"), both.getFirst(), both.getLast())
        : engine.call("minus", both.getLast(), both.getFirst());
  }

  private static boolean isNeverNegative(Scalar integer) {
    return FailureAnalysis.range(integer).minimum().signum() >= 0;
  }

  /** NEGATE, ABS, FLOOR or CEILING. */
  Scalar unary(Kernel kernel, String name, Scalar argument) {
    Scalar value = operand(argument);
    if (!Numbers.isNumber(value.type())) {
      return WideArithmetic.isWide(value.type())
          ? wideArithmetic.unary(kernel, name, value)
          : engine.call(name, value);
    }
    boolean rounding = kernel == Kernel.FLOOR || kernel == Kernel.CEILING;
    if (Numbers.isInteger(value.type())
        && (rounding || (kernel == Kernel.ABS && value.type().unsigned()))) {
      return value;
    }
    Scalar wide = widened(value);
    boolean toWhole = rounding && wide.type() instanceof Type.Decimal;
    return Scalars.call(
        kernel,
        toWhole ? Numbers.decimal(Numbers.wholeDigits(wide.type()) + 1, 0) : wide.type(),
        wide);
  }

  Scalar round(Scalar argument, Scalar digits) {
    Scalar value = operand(argument);
    int kept =
        Numbers.valueOf(digits)
            .filter(number -> number.scale() == 0 && number.precision() <= 3)
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The digits of round must be a constant whole number from -999 to 999"))
            .intValue();
    if (!Numbers.isNumber(value.type())) {
      return engine.call("round", value, digits);
    }
    boolean mysql = coercions.mysql() != null;
    if (Numbers.isExact(value.type()) && kept >= Numbers.scale(value.type())) {
      return mysql ? padded(value, kept) : value;
    }
    if (mysql && value.type() instanceof Type.Floating) {
      return toEven(widened(value), kept);
    }
    Scalar wide = widened(value);
    Type type =
        wide.type() instanceof Type.Decimal
            ? Numbers.decimal(Numbers.wholeDigits(wide.type()) + 1, Math.max(0, kept))
            : wide.type();
    return Scalars.call(Kernel.ROUND, type, wide, Scalars.integer(kept));
  }

  /** MySQL shows as many digits of a decimal as it was rounded to. */
  Scalar padded(Scalar number, int digits) {
    return number.type() instanceof Type.Decimal(int precision, int scale)
            && Numbers.isExact(number.type())
        ? decimal(
            number,
            Math.clamp(
                digits,
                scale,
                Math.max(
                    scale, Math.min(30, Numbers.MOST_DIGITS - Math.min(precision - scale, 18)))))
        : number;
  }

  /** MySQL rounds a double's half to even, after scaling it. */
  private Scalar toEven(Scalar real, int digits) {
    String factor = "1e" + Math.min(Math.abs(digits), 308);
    return digits == 0
        ? engine.formula(WHOLE, "round($1)", real)
        : engine.formula(
            "round",
            (digits < 0
                    ? "round($1 / %1$s) * %1$s"
                    : "if(isFinite($1 * %1$s), round($1 * %1$s) / %1$s, $1)")
                .formatted(factor),
            real);
  }

  /** A date or a time, moved by an interval. */
  public Scalar shifted(Scalar start, TimeStep unit, Scalar amount, boolean backward) {
    if (unit.digits() > 0) {
      return shiftedByFraction(start, unit, amount, backward);
    }
    MySqlCoercions mysql = coercions.mysql();
    if (mysql != null
        && unit.adder() == Kernel.ADD_SECONDS
        && (MySqlTimes.isTime(start)
            || (unit == TimeStep.SECOND && hasFraction(operand(amount))))) {
      Scalar seconds =
          binary(
              Kernel.MULTIPLY,
              "multiply",
              amount,
              Scalars.integer(backward ? -unit.multiple() : unit.multiple()));
      return MySqlTimes.addSeconds(mysql, start, seconds);
    }
    Scalar time =
        coercions.temporal(
            start.type() instanceof Type.Nothing ? coercions.cast(start, Types.DATE32) : start);
    Scalar count =
        mysql != null && Coercions.isText(amount.type()) ? mysql.integer(amount) : operand(amount);
    if (!Coercions.isTemporal(time.type()) || !Numbers.isNumber(count.type())) {
      throw new WeftException(
          ErrorCode.TYPE_MISMATCH,
          "An interval of " + count.type().sql() + " cannot be added to " + time.type().sql());
    }
    Type type =
        Coercions.isDate(time.type()) && unit.adder() != Kernel.ADD_SECONDS
            ? Types.DATE32
            : new Type.DateTime64(Coercions.precision(time.type()), Coercions.zone(time.type()));
    long factor = backward ? -unit.multiple() : unit.multiple();
    Scalar steps =
        factor == 1 ? count : binary(Kernel.MULTIPLY, "multiply", count, Scalars.integer(factor));
    return Scalars.call(
        unit.adder(), type, coercions.cast(time, type), coercions.cast(steps, Types.INT64));
  }

  /** Workers add the whole seconds, and so check the range. */
  private Scalar shiftedByFraction(Scalar start, TimeStep unit, Scalar amount, boolean backward) {
    Scalar count = coercions.cast(operand(amount), Types.INT64);
    Scalar inSecond = Scalars.integer(BigInteger.TEN.pow(unit.digits()).longValueExact());
    Scalar seconds =
        shifted(
            start,
            TimeStep.SECOND,
            binary(Kernel.INTEGER_DIVIDE, "intDiv", count, inSecond),
            backward);
    Scalar fine =
        coercions.cast(
            seconds,
            new Type.DateTime64(
                Math.max(unit.digits(), Coercions.precision(seconds.type())),
                Coercions.zone(seconds.type())));
    return engine.call(
        engine.deterministic((backward ? "subtract" : "add") + unit + "s"),
        fine,
        binary(Kernel.MODULO, "modulo", count, inSecond));
  }

  private static boolean hasFraction(Scalar number) {
    boolean rounded =
        Scalars.is(number, Kernel.FLOOR)
            || Scalars.is(number, Kernel.CEILING)
            || EngineCalls.isLabelled(number, WHOLE)
            || (number instanceof Scalar.Constant(Value.Real(double known), _)
                && known == Math.rint(known));
    return Numbers.scale(number.type()) > 0 || (number.type() instanceof Type.Floating && !rounded);
  }

  Scalar operand(Scalar value) {
    return value.type() instanceof Type.Nothing
        ? coercions.cast(value, Types.INT64)
        : coercions.number(value);
  }

  private Scalar widened(Scalar number) {
    Type type = number.type();
    if (type instanceof Type.Decimal || type.equals(Types.UINT64)) {
      return decimal(number, Numbers.scale(type));
    }
    return coercions.cast(number, type instanceof Type.Floating ? Types.FLOAT64 : Types.INT64);
  }

  private Scalar onFloats(Kernel kernel, Scalar left, Scalar right) {
    if (kernel != Kernel.INTEGER_DIVIDE) {
      return Scalars.call(kernel, Types.FLOAT64, left, right);
    }
    return coercions.cast(
        engine.call("trunc", Scalars.call(Kernel.DIVIDE, Types.FLOAT64, left, right)), Types.INT64);
  }

  private Scalar onDecimals(Kernel kernel, Scalar left, Scalar right) {
    int leftScale = Numbers.scale(left.type());
    int rightScale = Numbers.scale(right.type());
    if (kernel == Kernel.MULTIPLY) {
      if (leftScale + rightScale > Numbers.MOST_DIGITS) {
        throw new WeftException(
            ErrorCode.DECIMAL_OVERFLOW,
            "The product would have more than "
                + Numbers.MOST_DIGITS
                + " digits after the point; round a factor first");
      }
      Type type = Numbers.decimal(wholeDigits(left) + wholeDigits(right), leftScale + rightScale);
      return Scalars.call(kernel, type, decimal(left, leftScale), decimal(right, rightScale));
    }
    int scale = Math.max(leftScale, rightScale);
    int digits = Math.max(wholeDigits(left), wholeDigits(right));
    Type type =
        kernel == Kernel.INTEGER_DIVIDE
            ? Numbers.decimal(wholeDigits(left) + rightScale, 0)
            : Numbers.decimal(kernel == Kernel.MODULO ? digits : digits + 1, scale);
    return Scalars.call(kernel, type, decimal(left, scale), decimal(right, scale));
  }

  Scalar decimal(Scalar number, int scale) {
    return number.type() instanceof Type.Decimal decimal && decimal.scale() == scale
        ? number
        : coercions.cast(number, Numbers.decimal(wholeDigits(number), scale));
  }

  /** Refuses a wide number beside a time or an array, where ClickHouse's arithmetic would wrap. */
  private static void refuseIfWrapping(String name, Scalar... operands) {
    for (Scalar operand : operands) {
      if (WideArithmetic.isWide(operand.type())) {
        throw new WeftException(
            ErrorCode.NOT_IMPLEMENTED,
            name
                + " of "
                + operand.type().sql()
                + " is not supported under use_mpp_engine = 1; cast it to a decimal of up to 38 digits");
      }
    }
  }
}
