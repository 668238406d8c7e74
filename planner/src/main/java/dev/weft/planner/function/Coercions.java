package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.print.ClickHouseTypes;
import dev.weft.sql.Dialect;
import dev.weft.sql.mysql.MySqlType;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The conversions between types, implicit and written. */
public final class Coercions {
  private static final Type TIME = new Type.DateTime64(6, "");

  private final EngineCalls engine;
  private final HiddenValues hidden = new HiddenValues();

  private final @Nullable MySqlCoercions mysql;

  Coercions(EngineCalls engine, Dialect dialect, WallClock clock) {
    this.engine = engine;
    this.mysql = dialect == Dialect.MYSQL ? new MySqlCoercions(this, engine, clock) : null;
  }

  /** Null in ClickHouse's dialect. */
  @Nullable MySqlCoercions mysql() {
    return mysql;
  }

  HiddenValues hidden() {
    return hidden;
  }

  /** A value as a String. A FixedString keeps the zero bytes at its end, which a CAST drops. */
  Scalar text(Scalar value) {
    return value.type() instanceof Type.FixedString
        ? Scalars.call(Kernel.CONCATENATE, Types.STRING, value, Scalars.string(""))
        : cast(value, Types.STRING);
  }

  /** One of the values that CASE or COALESCE chooses from, in the type of the result. */
  Scalar branch(Scalar value, Type type) {
    return type instanceof Type.Text ? text(value) : inCommonType(value, type);
  }

  /**
   * As {@link #cast}, but beside a time with a zone, MySQL means one without by the session's
   * clock.
   */
  public Scalar inCommonType(Scalar value, Type type) {
    return cast(mysql == null ? value : mysql.besideZoned(value, type), type);
  }

  /** A stored column as a query sees it. MySQL shows a TIMESTAMP in the session's zone. */
  public Scalar shown(Variable column) {
    return mysql == null
            || !MySqlValues.is(column, MySqlType.Name.TIMESTAMP)
            || mysql.holdsInstant(column)
        ? column
        : cast(column, ServerZone.timeIn(mysql.clock().zone(), precision(column.type())));
  }

  /** A String or a FixedString without the zero bytes at its end. */
  Scalar withoutPadding(Scalar value) {
    if (value instanceof Scalar.Constant(Value.Bytes(byte[] bytes), _)) {
      int end = bytes.length;
      while (end > 0 && bytes[end - 1] == 0) {
        end--;
      }
      return new Scalar.Constant(new Value.Bytes(Arrays.copyOf(bytes, end)), Types.STRING);
    }
    return value.type() instanceof Type.FixedString
        ? Scalars.call(Kernel.CAST, Types.STRING, value)
        : engine.call("trimRight", value, Scalars.string("\0"));
  }

  /** A CAST that the user wrote. */
  public Scalar written(Scalar value, Type target) {
    return mysql == null
        ? cast(value, inZoneOf(value, target.bare()))
        : mysql.written(value, target.bare());
  }

  /** A cast to a time that names no zone keeps the value's. */
  static Type inZoneOf(Scalar value, Type target) {
    return switch (target) {
      case Type.DateTime(String zone) when zone.isEmpty() -> new Type.DateTime(zone(value.type()));
      case Type.DateTime64(int precision, String zone) when zone.isEmpty() ->
          new Type.DateTime64(precision, zone(value.type()));
      default -> target;
    };
  }

  static boolean isDate(Type type) {
    return type instanceof Type.Date || type instanceof Type.Date32;
  }

  static boolean isTemporal(Type type) {
    return isDate(type) || type instanceof Type.DateTime || type instanceof Type.DateTime64;
  }

  static boolean isText(Type type) {
    return type instanceof Type.Text
        || type instanceof Type.FixedString
        || type instanceof Type.Enumeration;
  }

  public Scalar cast(Scalar value, Type target) {
    Type from = value.type();
    Type to = target.bare();
    if (from.equals(to)) {
      return value;
    }
    if (to instanceof Type.Floating && !hidden.behind(value).equals(value)) {
      return cast(hidden.behind(value), to);
    }
    Optional<Scalar> constant = ConstantCollections.cast(value, to, this);
    if (constant.isPresent()) {
      return constant.get();
    }
    if (mysql != null && from instanceof Type.Bool && to instanceof Type.Text) {
      return cast(cast(value, Types.UINT8), to);
    }
    if (mysql != null && from instanceof Type.FixedString && to instanceof Type.Text) {
      return text(value);
    }
    if (from instanceof Type.FixedString && Numbers.isAnyNumber(to)) {
      return cast(withoutPadding(value), to);
    }
    if (from instanceof Type.Enumeration(int bits, _, _) && Numbers.isAnyNumber(to)) {
      return cast(Scalars.call(Kernel.CAST, new Type.Int(bits, true), value), to);
    }
    if (from instanceof Type.Ipv4 && Numbers.isAnyNumber(to)) {
      return cast(engine.call("toUInt32", value), to);
    }
    boolean inWorker =
        from instanceof Type.Nothing
            || Scalars.isNull(value)
            || (Numbers.isNumber(from) && Numbers.isNumber(to))
            || (isTemporal(from) && isTemporal(to))
            || (from instanceof Type.Text && (Numbers.isAnyNumber(to) || isTemporal(to)))
            || (to instanceof Type.Text
                && (Numbers.isAnyNumber(from) || isTemporal(from) || isText(from)));
    if (inWorker) {
      return Scalars.call(Kernel.CAST, to, value);
    }
    if (Numbers.isAnyNumber(from) && Numbers.isAnyNumber(to)) {
      return WideNumbers.cast(engine, value, to);
    }
    if (isTemporal(from) && to instanceof Type.Int && !to.equals(Types.INT64)) {
      return cast(cast(value, Types.INT64), to);
    }
    boolean checked = to instanceof Type.Int || to instanceof Type.Decimal;
    return engine.call(
        checked ? "accurateCast" : "CAST",
        ClickHouseTypes.isCollection(from)
            ? new CollectionCasts(this, engine).withElementsCast(value, to)
            : value,
        Scalars.string(engine.typeLike(value, to).sql()));
  }

  /** A number is true unless it is 0. */
  public Scalar condition(Scalar value) {
    Type type = value.type();
    if (type instanceof Type.Bool || type instanceof Type.Nothing) {
      return cast(value, Types.BOOL);
    }
    if (mysql != null && (isText(type) || isTemporal(type))) {
      return condition(mysql.number(value));
    }
    if (!Numbers.isAnyNumber(type)) {
      throw new WeftException(
          ErrorCode.TYPE_MISMATCH, "A condition must be a Bool or a number, not " + type.sql());
    }
    return Scalars.test(Kernel.NOT_EQUAL, value, cast(Scalars.integer(0), type));
  }

  /** An Enum as its number; text as a number: a constant exactly as written, and else a Float64. */
  Scalar number(Scalar value) {
    if (value.type() instanceof Type.Enumeration(int bits, _, _)) {
      return cast(value, new Type.Int(bits, true));
    }
    if (value.type() instanceof Type.Text && !hidden.behind(value).equals(value)) {
      return hidden.behind(value);
    }
    if (MySqlValues.is(value, MySqlType.Name.SET)) {
      return MySqlValues.bitsOfSet(engine, value);
    }
    if (!isText(value.type())) {
      return value;
    }
    if (value instanceof Scalar.Constant(Value.Bytes text, _)
        && text.toString().strip().matches("[-+]?\\d{1,18}(\\.\\d{1,18})?")) {
      BigDecimal number = new BigDecimal(text.toString().strip());
      Type type =
          number.scale() == 0
              ? Types.INT64
              : new Type.Decimal(Math.max(number.precision(), number.scale()), number.scale());
      return new Scalar.Constant(new Value.Whole(number.unscaledValue()), type);
    }
    return mysql == null ? read(value, Types.FLOAT64) : mysql.leadingNumber(value);
  }

  /** Text as a date, or as a time unless it is a constant with only a date. */
  Scalar temporal(Scalar value) {
    if (mysql != null) {
      return mysql.temporal(value);
    }
    if (!isText(value.type())) {
      return value;
    }
    boolean dateOnly =
        value instanceof Scalar.Constant(Value.Bytes text, _) && !text.toString().contains(":");
    return read(value, dateOnly ? Types.DATE32 : TIME);
  }

  /** Text as some type. A constant that cannot be read is refused at once. */
  Scalar read(Scalar text, Type type) {
    return text instanceof Scalar.Constant(Value.Bytes(byte[] bytes), Type.Text _)
        ? new Scalar.Constant(ValueParser.parse(type, bytes), type)
        : cast(text.type() instanceof Type.FixedString ? withoutPadding(text) : text(text), type);
  }

  /** The values, in the one type that holds them all. */
  public List<Scalar> unify(List<Scalar> values) {
    Type type = commonType(values.stream().map(Scalar::type).toList());
    return values.stream().map(value -> inCommonType(value, type)).toList();
  }

  public Type commonType(List<Type> types) {
    if (mysql != null
        && types.stream().anyMatch(Coercions::isTemporal)
        && types.stream().anyMatch(Numbers::isNumber)) {
      return Types.STRING;
    }
    boolean named =
        types.stream()
            .anyMatch(type -> type instanceof Type.Text || type instanceof Type.FixedString);
    // Beside a number, MySQL takes an Enum's name, and ClickHouse its number.
    boolean byName = named || (mysql != null && types.stream().anyMatch(Numbers::isAnyNumber));
    boolean byNumber = !byName && types.stream().anyMatch(Numbers::isAnyNumber);
    return types.stream()
        .map(
            type ->
                type instanceof Type.Enumeration(int bits, _, _) && (byName || byNumber)
                    ? (byName ? Types.STRING : new Type.Int(bits, true))
                    : type)
        .distinct()
        .reduce(Types.NOTHING, Coercions::commonType);
  }

  static Type commonType(Type left, Type right) {
    if (left.equals(right) || right instanceof Type.Nothing) {
      return left;
    }
    if (left instanceof Type.Nothing) {
      return right;
    }
    if (Numbers.isNumber(left) && Numbers.isNumber(right)) {
      return commonNumber(left, right);
    }
    if (Numbers.isAnyNumber(left) && Numbers.isAnyNumber(right)) {
      return WideNumbers.commonType(left, right);
    }
    if (left instanceof Type.Enumeration(int bits, _, _) && Numbers.isAnyNumber(right)) {
      return commonType(new Type.Int(bits, true), right);
    }
    if (right instanceof Type.Enumeration && Numbers.isAnyNumber(left)) {
      return commonType(/* left= */ right, /* right= */ left);
    }
    if (Stream.of(left, right)
        .allMatch(type -> type instanceof Type.Ipv4 || type instanceof Type.Ipv6)) {
      return new Type.Ipv6();
    }
    if (isTemporal(left) && isTemporal(right)) {
      return isDate(left) && isDate(right)
          ? Types.DATE32
          : new Type.DateTime64(
              Math.max(precision(left), precision(right)),
              zone(left).isEmpty() ? zone(right) : zone(left));
    }
    if (Stream.of(left, right).anyMatch(Coercions::isText)
        && Stream.of(left, right)
            .allMatch(type -> isText(type) || isTemporal(type) || Numbers.isNumber(type))) {
      return Types.STRING;
    }
    if (left instanceof Type.Array(Type first) && right instanceof Type.Array(Type second)) {
      return new Type.Array(commonElement(first, second));
    }
    if (left instanceof Type.Map first && right instanceof Type.Map second) {
      return new Type.Map(
          commonElement(first.key(), second.key()), commonElement(first.value(), second.value()));
    }
    if (left instanceof Type.Tuple(List<Type> first, _)
        && right instanceof Type.Tuple(List<Type> second, _)
        && first.size() == second.size()) {
      return new Type.Tuple(
          IntStream.range(0, first.size())
              .mapToObj(index -> commonElement(first.get(index), second.get(index)))
              .toList(),
          List.of());
    }

    throw new WeftException(
        ErrorCode.TYPE_MISMATCH,
        "No type holds both " + left.sql() + " and " + right.sql() + "; add a CAST");
  }

  private static Type commonElement(Type left, Type right) {
    return commonType(left.bare(), right.bare())
        .nullableIf(left.allowsNull() || right.allowsNull());
  }

  private static Type commonNumber(Type left, Type right) {
    if (left instanceof Type.Floating || right instanceof Type.Floating) {
      return Types.FLOAT64;
    }
    if (Numbers.isInteger(left) && Numbers.isInteger(right)) {
      for (Type type :
          List.of(
              Types.UINT8,
              Types.INT8,
              Types.UINT16,
              Types.INT16,
              Types.UINT32,
              Types.INT32,
              Types.UINT64,
              Types.INT64)) {
        if (Numbers.range(type).contains(Numbers.range(left))
            && Numbers.range(type).contains(Numbers.range(right))) {
          return type;
        }
      }
    }
    return Numbers.decimal(
        Math.max(Numbers.wholeDigits(left), Numbers.wholeDigits(right)),
        Math.max(Numbers.scale(left), Numbers.scale(right)));
  }

  static int precision(Type temporal) {
    return temporal instanceof Type.DateTime64 time ? time.precision() : 0;
  }

  static String zone(Type temporal) {
    return temporal instanceof Type.DateTime64 time
        ? time.zone()
        : temporal instanceof Type.DateTime(String zone) ? zone : "";
  }
}
