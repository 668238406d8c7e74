package dev.weft.planner.logical;

import dev.weft.block.collation.TextMapping;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.block.type.Years;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;

/**
 * Constant folding for the calls that filters are usually written with, so that scans get plain
 * bounds.
 */
final class ConstantCalls {

  private static final int LAST_SHORT_DAY = 0xFFFF;

  private ConstantCalls() {}

  /** Evaluates a call on constants; empty where the workers must compute it. */
  static Optional<Scalar> evaluate(Scalar.Call call) {
    Scalar.Constant first = (Scalar.Constant) call.arguments().getFirst();
    Scalar.Constant last = (Scalar.Constant) call.arguments().getLast();
    return switch (call.kernel()) {
      case EQUAL -> compared(first, last, order -> order == 0);
      case NOT_EQUAL -> compared(first, last, order -> order != 0);
      case LESS -> compared(first, last, order -> order < 0);
      case LESS_OR_EQUAL -> compared(first, last, order -> order <= 0);
      case GREATER -> compared(first, last, order -> order > 0);
      case GREATER_OR_EQUAL -> compared(first, last, order -> order >= 0);
      case ADD -> exact(call, BigDecimal::add);
      case SUBTRACT -> exact(call, BigDecimal::subtract);
      case MULTIPLY -> exact(call, BigDecimal::multiply);
      case DIVIDE ->
          Numbers.isExact(call.type())
                  && Numbers.valueOf(last).filter(divisor -> divisor.signum() != 0).isPresent()
              ? exact(
                  call,
                  (dividend, divisor) ->
                      dividend.divide(divisor, Numbers.scale(call.type()), RoundingMode.DOWN))
              : Optional.empty();
      case ROUND ->
          Numbers.scale(call.type()) > 0 ? exact(call, (number, _) -> number) : Optional.empty();
      case NEGATE -> exact(call, (number, _) -> number.negate());
      case CAST -> cast(first, call.type());
      case COLLATION_KEY -> mapped(first, CollationKeys.collation(call).keying());
      case COLLATION_FOLD -> mapped(first, CollationKeys.collation(call).folding());
      case ADD_DAYS -> moved(first, last, LocalDate::plusDays);
      case ADD_MONTHS -> moved(first, last, LocalDate::plusMonths);
      default -> Optional.empty();
    };
  }

  private static Optional<Scalar> mapped(Scalar.Constant text, TextMapping mapping) {
    return Optional.of(
        new Scalar.Constant(
            new Value.Bytes(mapping.apply(((Value.Bytes) text.value()).bytes())), Types.STRING));
  }

  private static Optional<Scalar> compared(
      Scalar.Constant left, Scalar.Constant right, IntPredicate holds) {
    if (left.value() instanceof Value.Bytes(byte[] first)
        && right.value() instanceof Value.Bytes(byte[] second)) {
      return Optional.of(ConstantFolding.truth(holds.test(Arrays.compareUnsigned(first, second))));
    }
    return Numbers.valueOf(left)
        .flatMap(
            first ->
                Numbers.valueOf(right)
                    .map(second -> ConstantFolding.truth(holds.test(first.compareTo(second)))));
  }

  private static Optional<Scalar> exact(Scalar.Call call, BinaryOperator<BigDecimal> operation) {
    return Numbers.valueOf(call.arguments().getFirst())
        .flatMap(
            left ->
                Numbers.valueOf(call.arguments().getLast())
                    .map(right -> operation.apply(left, right)))
        .flatMap(result -> Numbers.constant(result, call.type()));
  }

  private static Optional<Scalar> cast(Scalar.Constant from, Type to) {
    if (from.type() instanceof Type.Enumeration && to instanceof Type.Int) {
      return Optional.of(new Scalar.Constant(from.value(), to));
    }
    Optional<BigDecimal> number = Numbers.valueOf(from);
    if (number.isPresent() && to instanceof Type.Bool) {
      return Optional.of(ConstantFolding.truth(number.get().signum() != 0));
    }
    if (number.isPresent() && Numbers.isExact(to)) {
      return Numbers.constant(number.get(), to);
    }
    if (number.isPresent() && to.equals(Types.FLOAT64)) {
      return Optional.of(new Scalar.Constant(new Value.Real(number.get().doubleValue()), to));
    }
    if (from.value() instanceof Value.Real && to.equals(Types.FLOAT64)) {
      return Optional.of(new Scalar.Constant(from.value(), to));
    }
    if (from.type() instanceof Type.Text && from.value() instanceof Value.Bytes(byte[] text)) {
      try {
        return Optional.of(new Scalar.Constant(ValueParser.parse(to, text), to));
      } catch (WeftException unreadable) {
        return Optional.empty();
      }
    }
    return seconds(from, to).flatMap(seconds -> time(seconds, from.type(), to));
  }

  /** The seconds since 1970 of a time, or of a date's start in the target's zone. */
  private static Optional<BigDecimal> seconds(Scalar.Constant constant, Type to) {
    if (!(constant.value() instanceof Value.Whole(BigInteger stored))) {
      return Optional.empty();
    }
    return switch (constant.type()) {
      case Type.Date _, Type.Date32 _ ->
          Optional.of(
              BigDecimal.valueOf(
                  LocalDate.ofEpochDay(stored.longValue())
                      .atStartOfDay(ServerZone.of(to))
                      .toEpochSecond()));
      case Type.DateTime _ -> Optional.of(new BigDecimal(stored));
      case Type.DateTime64(int precision, _) -> Optional.of(new BigDecimal(stored, precision));
      default -> Optional.empty();
    };
  }

  private static Optional<Scalar> time(BigDecimal seconds, Type from, Type to) {
    long whole = seconds.setScale(0, RoundingMode.FLOOR).longValue();
    long day = LocalDate.ofInstant(Instant.ofEpochSecond(whole), ServerZone.of(from)).toEpochDay();
    Optional<Value> value =
        switch (to) {
          case Type.Date _ when day >= 0 && day <= LAST_SHORT_DAY -> Optional.of(Value.of(day));
          case Type.Date32 _ -> Optional.of(Value.of(day));
          case Type.DateTime _ when seconds.scale() == 0 && whole >>> Integer.SIZE == 0 ->
              Optional.of(Value.of(whole));
          case Type.DateTime64(int precision, _)
              when precision >= seconds.scale()
                  && precision < 9
                  && (precision < 8 || Years.USUAL.hasDay(day)) ->
              Optional.of(
                  new Value.Whole(
                      seconds.setScale(precision, RoundingMode.UNNECESSARY).unscaledValue()));
          default -> Optional.empty();
        };
    return value.map(stored -> new Scalar.Constant(stored, to));
  }

  private static Optional<Scalar> moved(
      Scalar.Constant date, Scalar.Constant amount, BiFunction<LocalDate, Long, LocalDate> step) {
    BigInteger steps = ((Value.Whole) amount.value()).stored();
    if (!(date.type() instanceof Type.Date32) || steps.bitLength() > 20) {
      return Optional.empty();
    }
    long day =
        step.apply(
                LocalDate.ofEpochDay(((Value.Whole) date.value()).stored().longValue()),
                steps.longValue())
            .toEpochDay();
    return !Years.ALL.hasDay(day)
        ? Optional.empty()
        : Optional.of(new Scalar.Constant(Value.of(day), date.type()));
  }
}
