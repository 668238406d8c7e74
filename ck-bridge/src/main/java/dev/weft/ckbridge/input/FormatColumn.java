package dev.weft.ckbridge.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.mysql.MySqlType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * How ClickHouse is told to read one column of an input format. Its readers wrap and truncate, so
 * they read text or a wider type, which Weft converts.
 *
 * @param absence how a row that omits the column is detected
 * @param required whether such a row is an error
 * @param emptyIsGap whether an empty field counts as omitted too
 */
record FormatColumn(
    TableColumn column, Type readAs, Absence absence, boolean required, boolean emptyIsGap) {
  /** Stands for a value that was left out. No input holds it by chance. */
  private static final byte[] MARKER = ("\0" + UUID.randomUUID()).getBytes(UTF_8);

  private static final int MOST_DIGITS = 76;

  enum Absence {
    MARKED,
    NULL,
    /** No detection is needed, since the default is an empty string. */
    EMPTY,
    /** It cannot be detected, so ClickHouse supplies the default, or fails. */
    UNSEEN
  }

  static FormatColumn of(ReadOptions reading, InputFormat format, TableColumn column) {
    Type type = column.type();
    boolean named = format.named();
    boolean checked = format.text() || format.literal();
    boolean required = named && reading.requires(column);
    if (CarriedValues.is(type) || Conversion.isComposite(type)) {
      // An outside table has no way to declare a collection Nullable, so a missing one is empty.
      required =
          (named || format.text())
              && reading.requires(column)
              && reading.rules() != ReadOptions.Rules.OUTSIDE;
      return new FormatColumn(
          column, checked ? widened(type) : type, Absence.UNSEEN, required, false);
    }
    boolean emptyIsGap =
        format.delimited()
            && (!mayBeEmpty(type)
                || (column.mySql() != null
                    && Set.of(MySqlType.Name.TIME, MySqlType.Name.JSON)
                        .contains(column.mySql().type().name())));
    required |=
        emptyIsGap
            && reading.hasNothingForGaps(column)
            && !reading.flag(format.setting("empty_as_default"), false);
    boolean seen =
        required || column.hasDefault() || (column.mySql() != null && !type.allowsNull());
    if (format.text()) {
      // Where a gap gives an empty string or NULL, ClickHouse can fill it.
      boolean marked = seen || !(type.allowsNull() || mayBeEmpty(type));
      return new FormatColumn(
          column,
          Types.STRING.nullable(),
          marked ? Absence.MARKED : type.allowsNull() ? Absence.UNSEEN : Absence.EMPTY,
          required,
          emptyIsGap);
    }
    Type readAs = checked ? widened(type) : type;
    return named && !type.allowsNull() && (seen || checked)
        ? new FormatColumn(column, readAs.nullable(), Absence.NULL, required, false)
        : new FormatColumn(column, readAs, Absence.UNSEEN, false, false);
  }

  /** A column of the data that is skipped. It accepts any value. */
  static FormatColumn passedOver(TableColumn column) {
    Type readAs =
        column.type() instanceof Type.Tuple ? widened(column.type()) : Types.STRING.nullable();
    return new FormatColumn(column, readAs, Absence.UNSEEN, false, false);
  }

  private static boolean mayBeEmpty(Type type) {
    return type.bare() instanceof Type.Text
        || type.bare() instanceof Type.FixedString
        || (type.bare() instanceof Type.Enumeration(_, List<String> names, _)
            && names.contains(""));
  }

  /** The column's part of the structure that the reader gets. */
  String declaration(ReadOptions reading) {
    String declared = SqlText.identifier(column.name()) + " " + readAs.sql();
    String expression = column.defaultExpression();
    if (absence == Absence.MARKED) {
      return declared + " DEFAULT " + SqlText.string(MARKER);
    }
    if (absence == Absence.EMPTY) {
      return declared + " DEFAULT ''";
    }
    if (absence == Absence.NULL || (expression.isEmpty() && !required)) {
      return declared;
    }
    if (!required && !reading.needsColumns().test(expression)) {
      return declared + " DEFAULT " + SqlText.cast(expression, column.type());
    }
    String message =
        "Some rows have no value for the column "
            + column.name()
            + ". Give one in every row, or leave it out of the list of columns";
    return "%1$s DEFAULT if(throwIf(1, %2$s), defaultValueOfTypeName(%3$s), defaultValueOfTypeName(%3$s))"
        .formatted(declared, SqlText.string(message), SqlText.string(readAs.sql()));
  }

  String selected() {
    return CarriedValues.encode(SqlText.identifier(column.name()), column.type());
  }

  void put(ReadOptions reading, Batch batch, Column values) {
    BitSet absent = new BitSet();
    if (absence == Absence.NULL) {
      IntStream.range(0, batch.rows()).filter(values::nullAt).forEach(absent::set);
    } else if ((absence == Absence.MARKED || emptyIsGap)
        && values.flat() instanceof BytesColumn(byte[] data, int[] offsets, _)) {
      for (int row = 0; row < batch.rows(); row++) {
        int length = offsets[row + 1] - offsets[row];
        boolean marked =
            length == MARKER.length
                && Arrays.equals(data, offsets[row], offsets[row + 1], MARKER, 0, length);
        if ((marked || (emptyIsGap && length == 0)) && !values.nullAt(row)) {
          absent.set(row);
        }
      }
    }
    if (required && !absent.isEmpty()) {
      throw batch.at(
          absent.nextSetBit(0),
          column,
          new WeftException(
              ErrorCode.INCORRECT_DATA,
              "the value is missing, and the column "
                  + (reading.rules() == ReadOptions.Rules.OUTSIDE
                      ? "is not Nullable"
                      : "has no DEFAULT")));
    }
    reading.conversion().put(batch, column, readAs, values, absent);
  }

  /** A type that is written like this one inside an array, and loses nothing that matters. */
  private static Type widened(Type type) {
    return switch (type.bare()) {
      case Type.Opaque _ -> type;
      case Type.Array(Type element) -> new Type.Array(widened(element));
      case Type.Map(Type key, Type value) -> new Type.Map(widened(key).bare(), widened(value));
      case Type.Tuple(List<Type> elements, List<String> names) ->
          new Type.Tuple(elements.stream().map(FormatColumn::widened).toList(), names);
      case Type.Int(int bits, _) -> (bits < 256 ? new Type.Int(256, true) : type).nullable();
      // One more digit decides the rounding.
      case Type.Decimal(int precision, int scale) ->
          new Type.Decimal(MOST_DIGITS, precision < MOST_DIGITS ? scale + 1 : scale).nullable();
      case Type.Floating _ -> Types.FLOAT64.nullable();
      case Type.Bool _ -> type.nullable();
      default -> Types.STRING.nullable();
    };
  }
}
