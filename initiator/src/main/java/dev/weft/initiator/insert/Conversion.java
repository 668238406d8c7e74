package dev.weft.initiator.insert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Gives values the type of their column, and refuses those that it cannot hold. */
final class Conversion {
  private Conversion() {}

  /**
   * Converts a column, but for the rows in {@code skipped}.
   *
   * @param blame makes the error for a row
   */
  static Column column(
      Type from,
      Column column,
      Type to,
      BitSet skipped,
      BiFunction<Integer, WeftException, WeftException> blame) {
    Column converted = wholesale(from.bare(), column, to.bare());
    boolean nullable = Opaques.carrier(to).allowsNull();
    int row = 0;
    try {
      if (converted == null) {
        List<Value> values = new ArrayList<>(column.size());
        for (; row < column.size(); row++) {
          values.add(
              skipped.get(row) ? Value.NULL : value(from, Columns.valueAt(from, column, row), to));
        }
        converted = Columns.of(to, values);
      } else if (!nullable && column.nulls() != null) {
        for (; row < column.size(); row++) {
          if (column.nullAt(row) && !skipped.get(row)) {
            throw noNull(to);
          }
        }
      }
    } catch (WeftException failure) {
      throw blame.apply(row, failure);
    }
    return nullable ? converted : converted.withNulls(null);
  }

  /** The column as it is, or narrowed, where no value needs a closer look. */
  private static @Nullable Column wholesale(Type from, Column column, Type to) {
    if (from.equals(to) || (from instanceof Type.Text && to instanceof Type.Opaque)) {
      return column;
    }
    if (from instanceof Type.Int source
        && to instanceof Type.Int target
        && source.bits() <= Long.SIZE
        && target.bits() <= Long.SIZE) {
      long least = source.signed() ? target.minimum().longValue() : 0;
      long most = target.bits() == Long.SIZE ? Long.MAX_VALUE : target.maximum().longValue();
      long[] values = Columns.widen(from, column);
      if (Arrays.stream(values).allMatch(value -> value >= least && value <= most)) {
        return Columns.narrow(values, to.width()).withNulls(column.nulls());
      }
    }
    return null;
  }

  static Value value(Type source, Value value, Type target) {
    Type from = source.bare();
    Type to = target.bare();
    return switch (value) {
      case Value.Null _ -> nullOf(target);
      case Value.Bytes(byte[] bytes) ->
          from instanceof Type.FixedString && !(to instanceof Type.Text)
              ? text(unpadded(bytes), to)
              : text(bytes, to);
      case Value.Items(List<Value> items) -> items(from, items, to);
      case Value.Real(double number)
          when to instanceof Type.Floating(int bits)
              && (bits == Double.SIZE || Float.isFinite((float) number)) ->
          value;
      case Value.Real(double number) when Double.isFinite(number) ->
          number(ValueFormatter.text(from, value), to);
      case Value.Whole _ when from instanceof Type.Int || from instanceof Type.Decimal ->
          number(ValueFormatter.text(from, value), to);
      case Value.Whole(BigInteger stored)
          when from instanceof Type.Bool && !(to instanceof Type.Text) ->
          number(stored.toString(), to);
      case Value.Whole(BigInteger stored)
          when from instanceof Type.Enumeration && to instanceof Type.Int ->
          number(stored.toString(), to);
      case Value.Whole _ when isInstant(from) && isInstant(to) -> text(inUtc(from, value), to);
      case Value.Whole _, Value.Real _ ->
          text(ValueFormatter.text(from, value).getBytes(UTF_8), to);
    };
  }

  static Value nullOf(Type target) {
    if (!Opaques.carrier(target).allowsNull()) {
      throw noNull(target);
    }
    return Value.NULL;
  }

  static Value text(byte[] text, Type target) {
    return isComposite(target)
        ? Literals.ofText(target, InputText.decode(text))
        : ValueParser.parse(target, text);
  }

  /** Unlike text, a number is rounded to an integer, and may count days or seconds since 1970. */
  static Value number(String digits, Type target) {
    Type to = target.bare();
    boolean whole = digits.length() <= 12 && digits.chars().allMatch(Character::isDigit);
    if (to instanceof Type.Int && !whole) {
      // Parsing it as a float first refuses a huge exponent.
      ValueParser.parse(Types.FLOAT64, digits.getBytes(UTF_8));
      return ValueParser.round(to, new BigDecimal(digits));
    }
    String text = digits;
    if (whole
        && (to instanceof Type.Date || to instanceof Type.Date32)
        && digits.length() < "YYYYMMDD".length()) {
      text = LocalDate.ofEpochDay(Long.parseLong(digits)).toString();
    } else if (whole && isInstant(to)) {
      text = Instant.ofEpochSecond(Long.parseLong(digits)).toString();
    } else if (whole && to instanceof Type.Ipv4) {
      return ValueParser.parse(Types.UINT32, digits.getBytes(UTF_8));
    }
    return text(text.getBytes(UTF_8), to);
  }

  static boolean isComposite(Type type) {
    return type.bare() instanceof Type.Array
        || type.bare() instanceof Type.Map
        || type.bare() instanceof Type.Tuple;
  }

  /** The type of one of the items of a composite value. */
  static Type itemType(Type composite, int index) {
    return switch (composite.bare()) {
      case Type.Tuple tuple -> tuple.elements().get(index);
      case Type.Map map -> map.entry();
      default -> ((Type.Array) composite.bare()).element();
    };
  }

  private static Value items(Type from, List<Value> items, Type to) {
    if (to instanceof Type.Text || to instanceof Type.Opaque) {
      return Value.of(ValueFormatter.text(from, new Value.Items(items)));
    }
    boolean alike =
        to instanceof Type.Tuple tuple
            ? from instanceof Type.Tuple && tuple.elements().size() == items.size()
            : isComposite(to) && !(from instanceof Type.Tuple);
    if (!alike) {
      throw new WeftException(
          ErrorCode.TYPE_MISMATCH, "a value of type " + from.sql() + " cannot become " + to.sql());
    }
    List<Value> converted = new ArrayList<>(items.size());
    for (int index = 0; index < items.size(); index++) {
      int source = index;
      if (from instanceof Type.Tuple one
          && to instanceof Type.Tuple other
          && !one.names().isEmpty()
          && Set.copyOf(one.names()).equals(Set.copyOf(other.names()))) {
        source = one.names().indexOf(other.names().get(index));
      }
      converted.add(value(itemType(from, source), items.get(source), itemType(to, index)));
    }
    return new Value.Items(converted);
  }

  private static boolean isInstant(Type type) {
    return type instanceof Type.DateTime || type instanceof Type.DateTime64;
  }

  private static byte[] inUtc(Type type, Value instant) {
    int precision = type instanceof Type.DateTime64 time ? time.precision() : 0;
    return (ValueFormatter.text(new Type.DateTime64(precision, ServerZone.UTC), instant) + "Z")
        .getBytes(UTF_8);
  }

  private static byte[] unpadded(byte[] bytes) {
    int length = bytes.length;
    while (length > 0 && bytes[length - 1] == 0) {
      length--;
    }
    return Arrays.copyOf(bytes, length);
  }

  private static WeftException noNull(Type type) {
    return new WeftException(
        ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "NULL is not a valid " + type.sql());
  }
}
