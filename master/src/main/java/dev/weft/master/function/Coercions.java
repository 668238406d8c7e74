package dev.weft.master.function;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.master.logical.Numbers;
import dev.weft.master.logical.Scalar;
import dev.weft.master.logical.Scalars;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.settings.Dialect;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The conversions between types, implicit and written. */
public final class Coercions {
  private static final Type TIME = new Type.DateTime64(6, "");

  private final EngineCalls engine;

  private final @Nullable MySqlCoercions mysql;

  Coercions(EngineCalls engine, Dialect dialect, WallClock clock) {
    this.engine = engine;
    this.mysql = dialect == Dialect.MYSQL ? new MySqlCoercions(this, engine, clock) : null;
  }

  /** Null in ClickHouse's dialect. */
  @Nullable MySqlCoercions mysql() {
    return mysql;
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
    if (value instanceof Scalar.Constant(Value.Items(List<Value> items), Type.Array(Type element))
        && to instanceof Type.Array(Type wanted)) {
      List<Scalar> converted =
          items.stream()
              .map(item -> cast(new Scalar.Constant(item, element.bare()), wanted))
              .toList();
      if (converted.stream()
          .allMatch(
              item ->
                  item instanceof Scalar.Constant constant
                      && (wanted.allowsNull() || !constant.isNull()))) {
        return new Scalar.Constant(
            new Value.Items(
                converted.stream().map(item -> ((Scalar.Constant) item).value()).toList()),
            to);
      }
    }
    if (mysql != null && from instanceof Type.Bool && to instanceof Type.Text) {
      return cast(cast(value, Types.UINT8), to);
    }
    boolean inWorker =
        from instanceof Type.Nothing
            || Scalars.isNull(value)
            || (Numbers.isNumber(from) && Numbers.isNumber(to))
            || (isTemporal(from) && isTemporal(to))
            || (from instanceof Type.Text && (Numbers.isNumber(to) || isTemporal(to)))
            || (to instanceof Type.Text
                && (Numbers.isNumber(from) || isTemporal(from) || isText(from)));
    if (inWorker) {
      return Scalars.call(Kernel.CAST, to, value);
    }
    boolean checked = to instanceof Type.Int || to instanceof Type.Decimal;
    return engine.call(
        checked ? "accurateCast" : "CAST", value, Scalars.string(engine.typeLike(value, to).sql()));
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
    if (!Numbers.isNumber(type)) {
      throw new WeftException(
          ErrorCode.TYPE_MISMATCH, "A condition must be a Bool or a number, not " + type.sql());
    }
    return Scalars.test(Kernel.NOT_EQUAL, value, cast(Scalars.integer(0), type));
  }

  /** Text as a number: a constant exactly as written, and anything else as a Float64. */
  Scalar number(Scalar value) {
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
        : cast(cast(text, Types.STRING), type);
  }

  /** The values, in the one type that holds them all. */
  public List<Scalar> unify(List<Scalar> values) {
    Type type = commonType(values.stream().map(Scalar::type).toList());
    return values.stream().map(value -> cast(value, type)).toList();
  }

  public Type commonType(List<Type> types) {
    if (mysql != null
        && types.stream().anyMatch(Coercions::isTemporal)
        && types.stream().anyMatch(Numbers::isNumber)) {
      return Types.STRING;
    }
    return types.stream().distinct().reduce(Types.NOTHING, Coercions::commonType);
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
    if (left instanceof Type.Int first
        && right instanceof Type.Int second
        && first.bits() != second.bits()) {
      return first.bits() > second.bits() ? first : second;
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
