package dev.weft.master.function;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.master.logical.Numbers;
import dev.weft.master.logical.Scalar;
import dev.weft.master.logical.Scalars;
import dev.weft.master.print.ScalarPrinter;
import dev.weft.plan.expression.Kernel;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Types comparisons. It converts constants rather than columns where it can, so that a scan can use
 * its index.
 */
public final class Comparisons {
  private final Coercions coercions;
  private final EngineCalls engine;

  public Comparisons(Coercions coercions, EngineCalls engine) {
    this.coercions = coercions;
    this.engine = engine;
  }

  public Scalar compare(Kernel kernel, Scalar left, Scalar right) {
    MySqlCoercions mysql = coercions.mysql();
    Scalar first = mysql == null ? left : mysql.comparedWith(left, right);
    Scalar second = mysql == null ? right : mysql.comparedWith(right, left);
    first = adapted(first, second.type());
    second = adapted(second, first.type());
    first = adapted(first, second.type());
    if (first.type() instanceof Type.Opaque || second.type() instanceof Type.Opaque) {
      return coercions.condition(
          engine.call(ScalarPrinter.comparisonFunction(kernel), first, second));
    }
    if (comparable(first.type(), second.type())) {
      return Scalars.test(kernel, first, second);
    }
    Type common = Coercions.commonType(first.type(), second.type());
    if (common instanceof Type.Decimal(_, int scale)) {
      return Scalars.test(kernel, withScale(first, scale), withScale(second, scale));
    }
    return Scalars.test(kernel, coercions.cast(first, common), coercions.cast(second, common));
  }

  /** Compares rows: by all their columns for equality, and otherwise by the first that differs. */
  public Scalar compareRows(Kernel kernel, List<Scalar> left, List<Scalar> right) {
    if (left.size() != right.size()) {
      throw new WeftException(
          ErrorCode.TYPE_MISMATCH,
          "A row of " + left.size() + " values cannot be compared with one of " + right.size());
    }
    if (kernel == Kernel.NOT_EQUAL) {
      return Scalars.not(compareRows(Kernel.EQUAL, left, right));
    }
    Scalar result = compare(kernel, left.getLast(), right.getLast());
    boolean equality = kernel == Kernel.EQUAL || kernel == Kernel.NOT_DISTINCT;
    Kernel strict =
        kernel == Kernel.LESS || kernel == Kernel.LESS_OR_EQUAL ? Kernel.LESS : Kernel.GREATER;
    for (int index = left.size() - 2; index >= 0; index--) {
      result =
          Scalars.and(
              List.of(
                  compare(equality ? kernel : Kernel.EQUAL, left.get(index), right.get(index)),
                  result));
      if (!equality) {
        result = Scalars.or(List.of(compare(strict, left.get(index), right.get(index)), result));
      }
    }
    return result;
  }

  /** IN with a list. The constants that have the value's type become one set. */
  public Scalar among(Scalar value, List<Scalar> candidates) {
    Map<Scalar, Set<Scalar.Constant>> sets = new LinkedHashMap<>();
    List<Scalar> tests = new ArrayList<>();
    for (Scalar candidate : candidates) {
      Scalar test = compare(Kernel.EQUAL, value, candidate);
      if (Scalars.is(test, Kernel.EQUAL)
          && test.arguments().getLast() instanceof Scalar.Constant constant
          && constant.type().equals(test.arguments().getFirst().type())) {
        sets.computeIfAbsent(test.arguments().getFirst(), _ -> new LinkedHashSet<>()).add(constant);
      } else {
        tests.add(test);
      }
    }
    sets.forEach(
        (subject, constants) ->
            tests.addFirst(
                constants.size() == 1
                    ? Scalars.test(Kernel.EQUAL, subject, constants.iterator().next())
                    : Scalars.test(
                        Kernel.IN_SET,
                        subject,
                        new Scalar.Constant(
                            new Value.Items(
                                constants.stream().map(Scalar.Constant::value).toList()),
                            new Type.Array(subject.type())))));
    return Scalars.or(tests);
  }

  /** The value, unless its type has no order that workers know. */
  public static Scalar ordered(Scalar value) {
    if (value.type() instanceof Type.Opaque) {
      throw new WeftException(
          ErrorCode.TYPE_MISMATCH,
          "Values of " + value.type().sql() + " have no order; add a CAST");
    }
    return value;
  }

  private static boolean comparable(Type left, Type right) {
    return left.equals(right) || (Numbers.fitsInt64(left) && Numbers.fitsInt64(right));
  }

  private Scalar withScale(Scalar number, int scale) {
    return number.type() instanceof Type.Decimal decimal && decimal.scale() == scale
        ? number
        : coercions.cast(number, Numbers.decimal(Arithmetic.wholeDigits(number), scale));
  }

  /**
   * Text as the other side's kind of value, and a constant in the other side's type if it is the
   * same there.
   */
  private Scalar adapted(Scalar value, Type other) {
    Scalar result = value;
    if (value.type() instanceof Type.Text && !Coercions.isText(other)) {
      if (Coercions.isTemporal(other)) {
        // A time without a zone is meant in the zone of what it is compared with.
        result =
            Coercions.isDate(other)
                ? coercions.temporal(value)
                : coercions.read(
                    value,
                    new Type.DateTime64(
                        Math.max(6, Coercions.precision(other)), Coercions.zone(other)));
      } else if (Numbers.isNumber(other)) {
        result = coercions.number(value);
      } else if (other.width() > 0 && !(other instanceof Type.Nothing)) {
        result = coercions.read(value, other);
      }
    }
    if (!(result instanceof Scalar.Constant constant) || constant.type().equals(other)) {
      return result;
    }
    Optional<BigDecimal> number = Numbers.valueOf(constant);
    if (number.isPresent() && Numbers.isExact(other)) {
      return Numbers.constant(number.get(), other)
          .filter(same -> Numbers.valueOf(same).orElseThrow().compareTo(number.get()) == 0)
          .orElse(result);
    }
    if (Coercions.isTemporal(constant.type())
        && Coercions.isTemporal(other)
        && coercions.cast(constant, other) instanceof Scalar.Constant same
        && coercions.cast(same, constant.type()).equals(constant)) {
      return same;
    }
    return result;
  }
}
