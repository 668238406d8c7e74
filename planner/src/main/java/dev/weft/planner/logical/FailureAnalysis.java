package dev.weft.planner.logical;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Which scalars can fail, judging by the ranges of their types. */
public final class FailureAnalysis {
  private FailureAnalysis() {}

  public static boolean possibleIn(Scalar scalar) {
    return Scalars.contains(scalar, part -> part instanceof Scalar.Call call && possibleAt(call));
  }

  /** Whether this call can fail, given arguments that do not. */
  public static boolean possibleAt(Scalar.Call call) {
    Type from = call.arguments().getFirst().type();
    Type to = call.type();
    return switch (call.kernel()) {
      case ADD, SUBTRACT, MULTIPLY, NEGATE, ABS, DIVIDE, INTEGER_DIVIDE, ROUND ->
          Numbers.isExact(to) && !Numbers.range(to).contains(unbounded(call));
      case CAST -> {
        if (Numbers.isExact(from) && Numbers.isExact(to)) {
          yield !(to instanceof Type.Bool) && !Numbers.range(to).contains(unbounded(call));
        }
        boolean widerTime =
            (from instanceof Type.Date || from instanceof Type.DateTime)
                && (to instanceof Type.Date32 || to instanceof Type.DateTime64);
        yield !(to instanceof Type.Text
            || from instanceof Type.Nothing
            || from instanceof Type.Enumeration
            || widerTime
            || (Numbers.isNumber(from) && to.equals(Types.FLOAT64)));
      }
      case TOO_MANY_ROWS, ADD_DAYS, ADD_MONTHS, ADD_SECONDS -> true;
      default -> false;
    };
  }

  /** The stored integers that an exact scalar can have. */
  public static Numbers.Range range(Scalar scalar) {
    Numbers.Range ofType = Numbers.range(scalar.type());
    if (scalar instanceof Scalar.Constant(Value.Whole(BigInteger stored), _)) {
      return new Numbers.Range(stored, stored);
    }
    if (!(scalar instanceof Scalar.Call call)) {
      return ofType;
    }
    Numbers.Range computed = unbounded(call);
    return ofType.contains(computed) ? computed : ofType;
  }

  /** The range that a call's result would have in a type without bounds. */
  private static Numbers.Range unbounded(Scalar.Call call) {
    Scalar first = call.arguments().getFirst();
    if (!Numbers.isExact(first.type())) {
      return Numbers.range(call.type());
    }
    return switch (call.kernel()) {
      case ADD -> corners(call, BigInteger::add);
      case SUBTRACT -> corners(call, BigInteger::subtract);
      case MULTIPLY -> corners(call, BigInteger::multiply);
      case NEGATE, ABS, INTEGER_DIVIDE -> symmetric(range(first), BigInteger.ONE);
      case DIVIDE ->
          symmetric(
              range(first),
              BigInteger.TEN.pow(
                  Numbers.scale(call.type())
                      + Numbers.scale(call.arguments().getLast().type())
                      - Numbers.scale(first.type())));
      case ROUND ->
          Numbers.scale(call.type()) > 0
              ? rescaled(range(first), Numbers.scale(call.type()) - Numbers.scale(first.type()))
              : symmetric(range(first), BigInteger.TWO);
      case CAST -> rescaled(range(first), Numbers.scale(call.type()) - Numbers.scale(first.type()));
      default -> Numbers.range(call.type());
    };
  }

  private static Numbers.Range corners(Scalar.Call call, BinaryOperator<BigInteger> operation) {
    Numbers.Range left = range(call.arguments().getFirst());
    Numbers.Range right = range(call.arguments().getLast());
    List<BigInteger> corners =
        Stream.of(left.minimum(), left.maximum())
            .flatMap(
                first ->
                    Stream.of(
                        operation.apply(first, right.minimum()),
                        operation.apply(first, right.maximum())))
            .toList();
    return new Numbers.Range(Collections.min(corners), Collections.max(corners));
  }

  private static Numbers.Range symmetric(Numbers.Range range, BigInteger factor) {
    BigInteger largest = range.minimum().abs().max(range.maximum().abs()).multiply(factor);
    return new Numbers.Range(largest.negate(), largest);
  }

  private static Numbers.Range rescaled(Numbers.Range range, int digits) {
    UnaryOperator<BigInteger> move =
        bound ->
            new BigDecimal(bound)
                .movePointRight(digits)
                .setScale(0, RoundingMode.HALF_UP)
                .toBigInteger();
    return new Numbers.Range(move.apply(range.minimum()), move.apply(range.maximum()));
  }
}
