package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.ScalarPrinter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/**
 * Types comparisons. It converts constants rather than columns where it can, so that a scan can use
 * its index.
 */
public final class Comparisons {
  private final Coercions coercions;
  private final EngineCalls engine;
  private final Collations collations;

  Comparisons(Coercions coercions, EngineCalls engine, Collations collations) {
    this.collations = collations;
    this.coercions = coercions;
    this.engine = engine;
  }

  public Scalar compare(Kernel kernel, Scalar left, Scalar right) {
    MySqlCoercions mysql = coercions.mysql();
    Scalar first = readable(left, right.type());
    Scalar second = readable(right, left.type());
    if (mysql != null) {
      Scalar own = mysql.comparedWith(first, second);
      second = mysql.comparedWith(second, first);
      first = own;
    } else if (isTime(first.type()) && Numbers.isNumber(second.type())) {
      return withUnixTime(first, second, (time, number) -> compare(kernel, time, number));
    } else if (isTime(second.type()) && Numbers.isNumber(first.type())) {
      return withUnixTime(second, first, (time, number) -> compare(kernel, number, time));
    }
    if (Coercions.isText(first.type()) && Coercions.isText(second.type())) {
      List<Scalar> sides = collations.comparable(isEquality(kernel), first, second);
      first = sides.getFirst();
      second = sides.getLast();
    }
    if (first.type() instanceof Type.Tuple one
        && second.type() instanceof Type.Tuple other
        && !comparesWhole(one, other)) {
      return compareTuples(kernel, first, second);
    }
    Scalar beside = counterpart(kernel, first, second);
    second = counterpart(kernel, second, first);
    first = beside;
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
    if (common instanceof Type.Int
        && first.type() instanceof Type.Int
        && second.type() instanceof Type.Int
        && common.width() > Long.BYTES
        && kernel != Kernel.NOT_DISTINCT
        && !(Numbers.range(common).contains(Numbers.range(first.type()))
            && Numbers.range(common).contains(Numbers.range(second.type())))) {
      // No type holds both a UInt256 and a negative number.
      return coercions.condition(
          engine.call(ScalarPrinter.comparisonFunction(kernel), first, second));
    }
    if (common instanceof Type.Decimal(_, int scale) && Numbers.isExact(common)) {
      return Scalars.test(kernel, withScale(first, scale), withScale(second, scale));
    }
    return Scalars.test(kernel, coercions.cast(first, common), coercions.cast(second, common));
  }

  private static boolean isTime(Type type) {
    return Coercions.isTemporal(type) && !Coercions.isDate(type);
  }

  /**
   * A number beside a time counts seconds since 1970. A constant becomes a time, which an index can
   * look up; otherwise the time becomes a number.
   */
  private Scalar withUnixTime(Scalar time, Scalar number, BinaryOperator<Scalar> comparison) {
    Optional<BigDecimal> seconds =
        Numbers.valueOf(number)
            .filter(
                value ->
                    value.signum() >= 0
                        && value.scale() <= 6
                        && value.toBigInteger().bitLength() <= Integer.SIZE);
    if (seconds.isPresent()) {
      return comparison.apply(
          time,
          new Scalar.Constant(
              new Value.Whole(seconds.get().unscaledValue()),
              new Type.DateTime64(seconds.get().scale(), Coercions.zone(time.type()))));
    }
    return comparison.apply(
        time.type() instanceof Type.DateTime64(int precision, _)
            ? engine.formula("seconds", "toDecimal128($1, " + precision + ")", time)
            : engine.call("toUInt32", time),
        number);
  }

  /**
   * Whether two tuples compare as workers' kernels have it: by the same types, and without NULL.
   */
  private static boolean comparesWhole(Type.Tuple left, Type.Tuple right) {
    return left.elements().size() == right.elements().size()
        && IntStream.range(0, left.elements().size())
            .allMatch(
                index -> {
                  Type one = left.elements().get(index);
                  Type other = right.elements().get(index);
                  if (one instanceof Type.Tuple inner && other instanceof Type.Tuple beside) {
                    return comparesWhole(inner, beside);
                  }
                  return !one.allowsNull()
                      && !other.allowsNull()
                      && (one.bare().equals(other.bare())
                          || (Numbers.fitsInt64(one) && Numbers.fitsInt64(other)));
                });
  }

  /** A FixedString beside a number or a time is read without the zero bytes that fill it up. */
  private Scalar readable(Scalar value, Type other) {
    return value.type() instanceof Type.FixedString
            && (Numbers.isAnyNumber(other) || Coercions.isTemporal(other))
        ? coercions.withoutPadding(value)
        : value;
  }

  private Scalar compareTuples(Kernel kernel, Scalar left, Scalar right) {
    Scalar fields = compareRows(kernel, fields(left), fields(right));
    // A NULL tuple is distinct from a tuple of NULLs.
    return kernel == Kernel.NOT_DISTINCT && (engine.isPadded(left) || engine.isPadded(right))
        ? Scalars.and(
            List.of(
                fields,
                Scalars.test(
                    Kernel.EQUAL,
                    Scalars.test(Kernel.IS_NULL, left),
                    Scalars.test(Kernel.IS_NULL, right))))
        : fields;
  }

  private List<Scalar> fields(Scalar tuple) {
    List<Type> types = ((Type.Tuple) tuple.type()).elements();
    return IntStream.range(0, types.size())
        .mapToObj(
            index ->
                tuple instanceof Scalar.Constant(Value.Items(List<Value> items), _)
                    ? new Scalar.Constant(items.get(index), types.get(index).bare())
                    : engine.call("tupleElement", tuple, Scalars.integer(index + 1L)))
        .toList();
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

  /** Returns the value, or throws if its type has no order that workers know. */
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
   * One side of a comparison with an Enum, a FixedString or an IPv4, in the form in which the two
   * compare. Any other side stays as it is.
   */
  private Scalar counterpart(Kernel kernel, Scalar value, Scalar other) {
    Type own = value.type();
    Type type = other.type();
    if (own.equals(type) && !(own instanceof Type.Enumeration)) {
      return value;
    }
    if (own instanceof Type.Ipv4 && Numbers.isAnyNumber(type)) {
      return coercions.cast(value, Types.UINT32);
    }
    if (type instanceof Type.Enumeration enumeration && own instanceof Type.Text) {
      return member(kernel, value, enumeration).orElse(value);
    }
    if (own instanceof Type.Enumeration enumeration) {
      if (Numbers.isAnyNumber(type)) {
        return coercions.number(value);
      }
      if (type instanceof Type.Enumeration) {
        // MySQL compares names, and ClickHouse numbers.
        boolean same = own.equals(type) && (isEquality(kernel) || coercions.mysql() == null);
        return same
            ? value
            : coercions.mysql() == null ? coercions.number(value) : coercions.text(value);
      }
      return Coercions.isText(type) && member(kernel, other, enumeration).isEmpty()
          ? coercions.text(value)
          : value;
    }
    boolean padded =
        Coercions.isText(own)
            && Coercions.isText(type)
            && (own instanceof Type.FixedString || type instanceof Type.FixedString);
    if (!padded) {
      return value;
    }
    // The shorter side counts as filled up with zero bytes.
    return fitted(other, own).isPresent()
        ? value
        : fitted(value, type).orElseGet(() -> coercions.withoutPadding(value));
  }

  /** A String constant as a value of a FixedString that holds it, which an index can look up. */
  private Optional<Scalar> fitted(Scalar text, Type type) {
    return type instanceof Type.FixedString(int length)
            && text instanceof Scalar.Constant(Value.Bytes _, Type.Text _)
            && coercions.withoutPadding(text)
                instanceof Scalar.Constant(Value.Bytes(byte[] bytes), _)
            && bytes.length <= length
        ? Optional.of(new Scalar.Constant(ValueParser.parse(type, bytes), type))
        : Optional.empty();
  }

  /** The member that a String constant names; or empty, if the two are to compare as text. */
  private Optional<Scalar> member(Kernel kernel, Scalar text, Type.Enumeration type) {
    boolean mysql = coercions.mysql() != null;
    if (!(text instanceof Scalar.Constant(Value.Bytes name, Type.Text _))
        || (mysql && !isEquality(kernel))) {
      return Optional.empty();
    }
    boolean known =
        type.names().contains(name.toString())
            || (!mysql
                && type.numbers().stream().map(String::valueOf).anyMatch(name.toString()::equals));
    // A string that names no member equals none, and has no place in their order; parsing it
    // reports that.
    return known || !isEquality(kernel)
        ? Optional.of(coercions.read(text, type))
        : Optional.empty();
  }

  private static boolean isEquality(Kernel kernel) {
    return kernel == Kernel.EQUAL || kernel == Kernel.NOT_EQUAL || kernel == Kernel.NOT_DISTINCT;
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
    Optional<BigDecimal> number = Numbers.anyValueOf(constant);
    if (number.isPresent() && Numbers.isAnyNumber(other) && !(other instanceof Type.Floating)) {
      return Numbers.constant(number.get(), other)
          .filter(same -> Numbers.anyValueOf(same).orElseThrow().compareTo(number.get()) == 0)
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
