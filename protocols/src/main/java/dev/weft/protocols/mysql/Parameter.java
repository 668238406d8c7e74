package dev.weft.protocols.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.sql.text.CommandText;
import dev.weft.sql.text.Placeholders.Slot;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;

/** A value that a client binds to a placeholder. */
sealed interface Parameter {
  /** In the second byte of a parameter's type. */
  int UNSIGNED = 0x8000;

  int LONGEST_NUMBER = 200;
  Pattern NUMBER = Pattern.compile("[-+]?(\\d++(\\.\\d*+)?|\\.\\d++)([eE][-+]?\\d{1,2})?");

  record Null() implements Parameter {}

  record Exact(BigDecimal number) implements Parameter {}

  record Approximate(double number) implements Parameter {}

  /** Dates and times too: like a string in SQL, they take their type and zone from their place. */
  record Text(Value.Bytes value) implements Parameter {
    Text(byte[] bytes) {
      this(new Value.Bytes(bytes));
    }
  }

  static Parameter read(int type, Arguments input) {
    return switch (type & 0xFF) {
      case FieldTypes.NULL -> new Null();
      case FieldTypes.TINY -> integer(type, Byte.BYTES, input);
      case FieldTypes.SHORT, FieldTypes.YEAR -> integer(type, Short.BYTES, input);
      case FieldTypes.LONG, FieldTypes.INT24 -> integer(type, Integer.BYTES, input);
      case FieldTypes.LONGLONG -> integer(type, Long.BYTES, input);
      case FieldTypes.FLOAT ->
          new Approximate(Float.intBitsToFloat((int) input.unsigned(Float.BYTES)));
      case FieldTypes.DOUBLE ->
          new Approximate(Double.longBitsToDouble(input.unsigned(Double.BYTES)));
      case FieldTypes.DECIMAL, FieldTypes.NEWDECIMAL -> new Exact(number(input.counted()));
      case FieldTypes.DATE -> dateTime(input.counted(), false);
      case FieldTypes.DATETIME, FieldTypes.TIMESTAMP -> dateTime(input.counted(), true);
      case FieldTypes.TIME -> time(input.counted());
      case FieldTypes.VARCHAR,
          FieldTypes.BIT,
          FieldTypes.JSON,
          FieldTypes.ENUM,
          FieldTypes.SET,
          FieldTypes.TINY_BLOB,
          FieldTypes.MEDIUM_BLOB,
          FieldTypes.LONG_BLOB,
          FieldTypes.BLOB,
          FieldTypes.VAR_STRING,
          FieldTypes.STRING,
          FieldTypes.GEOMETRY ->
          new Text(input.counted());
      default -> throw Arguments.malformed("a parameter has the unknown type " + (type & 0xFF));
    };
  }

  /** The value as one operand of SQL. */
  default String literal(Slot slot) {
    if (slot instanceof Slot.RowCount) {
      return rowCount();
    }
    return switch (this) {
      case Null _ -> "NULL";
      case Exact(BigDecimal number) -> number.toPlainString();
      case Text(Value.Bytes value) -> CommandText.literal(value.bytes());
      case Approximate(double number) -> {
        String digits = ValueFormatter.text(Types.FLOAT64, new Value.Real(number));
        if (!Double.isFinite(number)) {
          yield SqlText.cast(SqlText.string(digits), Types.FLOAT64);
        }
        // The exponent makes it a float. A cell has its column's type anyway, which may be text.
        yield slot instanceof Slot.Cell || digits.contains("e") ? digits : digits + "e0";
      }
    };
  }

  /** JavaScript's drivers send every number as a double, and others send digits as text. */
  private String rowCount() {
    BigDecimal count =
        switch (this) {
          case Exact(BigDecimal number) -> number;
          case Approximate(double number) when Double.isFinite(number) -> new BigDecimal(number);
          case Text(Value.Bytes value) -> number(value.bytes());
          case Approximate _, Null _ -> null;
        };
    if (count == null || count.signum() < 0 || count.stripTrailingZeros().scale() > 0) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "LIMIT and OFFSET take a whole number that is not negative");
    }
    return count.toBigInteger().toString();
  }

  private static Parameter integer(int type, int width, Arguments input) {
    long bits = input.unsigned(width);
    int spare = Long.SIZE - width * Byte.SIZE;
    return new Exact(
        (type & UNSIGNED) == 0
            ? BigDecimal.valueOf(bits << spare >> spare)
            : new BigDecimal(Long.toUnsignedString(bits)));
  }

  private static BigDecimal number(byte[] digits) {
    String text = new String(digits, ISO_8859_1);
    if (text.length() > LONGEST_NUMBER || !NUMBER.matcher(text).matches()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The parameter " + SqlText.string(Excerpt.of(text, 60)) + " is not a decimal number");
    }
    return new BigDecimal(text);
  }

  /**
   * {@code [year: 2][month][day][hour][minute][second][microseconds: 4]}, less zeros at its end.
   */
  private static Parameter dateTime(byte[] bytes, boolean withTime) {
    Arguments fields = padded(bytes, 11);
    String date =
        String.format(Locale.ROOT, "%04d-%02d-%02d", fields.int2(), fields.int1(), fields.int1());
    return new Text((withTime ? date + " " + clock(0, fields) : date).getBytes(ISO_8859_1));
  }

  /** {@code [negative][days: 4][hour][minute][second][microseconds: 4]}, less zeros at its end. */
  private static Parameter time(byte[] bytes) {
    Arguments fields = padded(bytes, 12);
    String sign = fields.int1() == 0 ? "" : "-";
    return new Text((sign + clock(fields.unsigned(4), fields)).getBytes(ISO_8859_1));
  }

  private static String clock(long days, Arguments fields) {
    String clock =
        String.format(
            Locale.ROOT, "%02d:%02d:%02d", 24 * days + fields.int1(), fields.int1(), fields.int1());
    long microseconds = fields.unsigned(4);
    if (microseconds >= 1_000_000) {
      throw Arguments.malformed("a time has a million microseconds or more");
    }
    return microseconds == 0 ? clock : String.format(Locale.ROOT, "%s.%06d", clock, microseconds);
  }

  private static Arguments padded(byte[] bytes, int length) {
    if (bytes.length > length) {
      throw Arguments.malformed("a date or a time has " + bytes.length + " bytes");
    }
    return new Arguments(Arrays.copyOf(bytes, length));
  }
}
