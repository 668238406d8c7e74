package dev.weft.ckbridge.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.block.type.Years;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.values.StoredValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts values to their column's type, and refuses those that it cannot hold.
 *
 * @param rounding of the digits beyond a number's scale
 * @param nullIsDefault whether NULL gives the default where the type has no NULL
 * @param monthFirst whether {@code 3/4/2024} is in March; otherwise it is refused
 * @param zone of the text of a time whose type names none; or empty for the server's
 * @param mySql the session's rules in MySQL's dialect; null in another
 */
public record Conversion(
    RoundingMode rounding,
    boolean nullIsDefault,
    boolean monthFirst,
    String zone,
    StoredValues.@Nullable Rules mySql) {
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  /** Makes the error for a row. */
  interface Blame extends BiFunction<Integer, WeftException, WeftException> {}

  /** Adds a column to the batch. The rows in {@code absent} get its default. */
  public void put(Batch batch, TableColumn column, Type from, Column values, BitSet absent) {
    if (nullIsDefault
        && values.nulls() != null
        && !CarriedValues.carrier(column.type()).allowsNull()) {
      IntStream.range(0, batch.rows()).filter(values::nullAt).forEach(absent::set);
    }
    Blame blame = (row, failure) -> batch.at(row, column, failure);
    batch.put(
        column,
        column.mySql() == null
            ? column(from, values, column.type(), absent, blame)
            : new MySqlConversion(this, column).column(from, values, absent, blame),
        absent);
  }

  /** Converts a column, but for the rows in {@code skipped}. */
  Column column(Type source, Column column, Type target, BitSet skipped, Blame blame) {
    Type from = source.bare();
    Type to = target.bare();
    boolean nullable = CarriedValues.carrier(target).allowsNull();
    boolean nullsFit =
        nullable
            || column.nulls() == null
            || IntStream.range(0, column.size())
                .noneMatch(row -> column.nullAt(row) && !skipped.get(row));
    Column converted = nullsFit ? wholesale(from, column, to, skipped, blame) : null;
    if (converted == null) {
      List<Value> values = new ArrayList<>(column.size());
      for (int row = 0; row < column.size(); row++) {
        values.add(skipped.get(row) ? Value.NULL : valueAt(from, column, row, target, blame));
      }
      converted = Columns.of(target, values);
    }
    return nullable ? converted : converted.withNulls(null);
  }

  private Value valueAt(Type from, Column column, int row, Type to, Blame blame) {
    try {
      return value(from, Columns.valueAt(from, column, row), to);
    } catch (WeftException failure) {
      throw blame.apply(row, failure);
    }
  }

  /** The fast path: converts a whole column without boxing, or returns null if it cannot. */
  private @Nullable Column wholesale(
      Type from, Column column, Type to, BitSet skipped, Blame blame) {
    if (from.equals(to) || (from instanceof Type.Text && to instanceof Type.Opaque)) {
      return column;
    }
    Column flat = column.flat();
    if (flat instanceof ArrayColumn(Column elements, int[] offsets, byte[] nulls)) {
      return nulls != null || !(to instanceof Type.Array || to instanceof Type.Map)
          ? null
          : new ArrayColumn(
              column(
                  itemType(from, 0),
                  elements,
                  itemType(to, 0),
                  new BitSet(),
                  (element, failure) -> blame.apply(rowOf(element, offsets), failure)),
              offsets,
              null);
    }
    if (flat instanceof TupleColumn(List<Column> elements, int rows, byte[] nulls)) {
      if (nulls != null
          || !(to instanceof Type.Tuple tuple)
          || tuple.elements().size() != elements.size()) {
        return null;
      }
      List<Column> converted = new ArrayList<>();
      for (int index = 0; index < elements.size(); index++) {
        int source = sourceIndex(from, to, index);
        converted.add(
            column(
                itemType(from, source),
                elements.get(source),
                itemType(to, index),
                new BitSet(),
                blame));
      }
      return new TupleColumn(converted, rows, null);
    }
    FastConversion quick = FastConversion.of(from, flat, zoned(to), rounding);
    return quick == null
        ? null
        : scalars(quick, flat, to, skipped, row -> valueAt(from, flat, row, to, blame));
  }

  private static int rowOf(int element, int[] offsets) {
    int row = 0;
    while (offsets[row + 1] <= element) {
      row++;
    }
    return row;
  }

  /**
   * @param slow gives the value of a row that the fast path is not sure of
   */
  static Column scalars(
      FastConversion quick, Column column, Type to, BitSet skipped, IntFunction<Value> slow) {
    int rows = column.size();
    int count = Math.max(1, to.width() / Long.BYTES);
    long[] words = new long[rows * count];
    byte[] givenNulls = column.nulls();
    byte[] nulls = null;
    for (int row = 0; row < rows; row++) {
      if ((givenNulls != null && givenNulls[row] != 0) || skipped.get(row)) {
        nulls = nulls == null ? new byte[rows] : nulls;
        nulls[row] = 1;
        continue;
      }
      long low = quick.at(row);
      if (low != FastConversion.UNSURE) {
        for (int word = 0; word < count; word++) {
          words[row * count + word] = word == 0 ? low : quick.higher(row, low);
        }
        continue;
      }
      Value value = slow.apply(row);
      for (int word = 0; word < count; word++) {
        words[row * count + word] =
            value instanceof Value.Real(double number)
                ? Double.doubleToRawLongBits(number)
                : ((Value.Whole) value).stored().shiftRight(word * Long.SIZE).longValue();
      }
    }
    if (to instanceof Type.Floating(int bits)) {
      return floats(words, bits).withNulls(nulls);
    }
    return count > 1
        ? new WideColumn(words, count, nulls)
        : Columns.narrow(words, to.width()).withNulls(nulls);
  }

  private static Column floats(long[] doubleBits, int bits) {
    if (bits == Double.SIZE) {
      return new DoubleColumn(
          Arrays.stream(doubleBits).mapToDouble(Double::longBitsToDouble).toArray(), null);
    }
    float[] floats = new float[doubleBits.length];
    for (int row = 0; row < floats.length; row++) {
      floats[row] = (float) Double.longBitsToDouble(doubleBits[row]);
    }
    return new FloatColumn(floats, null);
  }

  public Value value(Type source, Value value, Type target) {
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

  Value nullOf(Type target) {
    if (CarriedValues.carrier(target).allowsNull()) {
      return Value.NULL;
    }
    if (nullIsDefault) {
      return ClickHouseForm.defaultValue(target);
    }
    throw new WeftException(
        ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "NULL is not a valid " + target.sql());
  }

  Value text(byte[] text, Type target) {
    return switch (target.bare()) {
      case Type.Array _, Type.Map _, Type.Tuple _ ->
          Literals.ofText(this, target, InputText.decode(text));
      case Type.Decimal decimal -> ValueParser.decimal(decimal, text, rounding);
      case Type.Date _, Type.Date32 _, Type.DateTime _, Type.DateTime64 _ ->
          time(text, target.bare(), Years.USUAL);
      // JSON's booleans come as text.
      case Type.Int _ when Arrays.equals(text, TRUE) -> Value.of(1);
      case Type.Int _ when Arrays.equals(text, FALSE) -> Value.of(0);
      default -> ValueParser.parse(target, text);
    };
  }

  Value time(byte[] text, Type to, Years years) {
    return ValueParser.time(
        zoned(to),
        DateSpellings.yearFirst(to, new String(text, UTF_8), monthFirst).getBytes(UTF_8),
        years);
  }

  /** Unlike text, a number is rounded to an integer, and may count days or seconds since 1970. */
  Value number(String digits, Type target) {
    Type to = target.bare();
    boolean whole = digits.length() <= 12 && digits.chars().allMatch(Character::isDigit);
    if (to instanceof Type.Int && !whole) {
      // Parsing it as a float first refuses a huge exponent.
      ValueParser.parse(Types.FLOAT64, digits.getBytes(UTF_8));
      return ValueParser.round(to, new BigDecimal(digits), rounding);
    }
    String text = digits;
    if (whole
        && (to instanceof Type.Date || to instanceof Type.Date32)
        && digits.length() < "YYYYMMDD".length()) {
      text = LocalDate.ofEpochDay(Long.parseLong(digits)).toString();
    } else if (whole && isInstant(to) && digits.length() < 12) {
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

  private Value items(Type from, List<Value> items, Type to) {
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
      int source = sourceIndex(from, to, index);
      converted.add(value(itemType(from, source), items.get(source), itemType(to, index)));
    }
    return new Value.Items(converted);
  }

  /** Tuples with the same names match by name, and all else by position. */
  private static int sourceIndex(Type from, Type to, int index) {
    return from instanceof Type.Tuple one
            && to instanceof Type.Tuple other
            && !one.names().isEmpty()
            && Set.copyOf(one.names()).equals(Set.copyOf(other.names()))
        ? one.names().indexOf(other.names().get(index))
        : index;
  }

  Type zoned(Type bare) {
    return switch (bare) {
      case Type.DateTime(String own) when own.isEmpty() -> new Type.DateTime(zone);
      case Type.DateTime64(int precision, String own) when own.isEmpty() ->
          new Type.DateTime64(precision, zone);
      default -> bare;
    };
  }

  static boolean isInstant(Type type) {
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
}
