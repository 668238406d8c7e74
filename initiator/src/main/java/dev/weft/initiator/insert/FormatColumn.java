package dev.weft.initiator.insert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.TableColumn;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * How ClickHouse is told to read one column of an input format. Its readers wrap and truncate, so
 * under strict rules they read text or a wider type, which Weft converts.
 *
 * @param absence how a row that leaves the column out can be told
 * @param required whether such a row is an error
 */
record FormatColumn(TableColumn column, Type readAs, Absence absence, boolean required) {
  /** Stands for a value that was left out. No input holds it by chance. */
  private static final byte[] MARKER = ("\0" + UUID.randomUUID()).getBytes(UTF_8);

  private static final int MOST_DIGITS = 76;

  enum Absence {
    MARKED,
    NULL,
    /** It cannot be told, so ClickHouse supplies the default, or fails. */
    UNSEEN
  }

  /** {@code named} says whether rows may leave out a column by not naming it. */
  static FormatColumn of(
      InsertContext context, InputFormat format, boolean named, TableColumn column) {
    Type type = column.type();
    boolean checked = context.strict() && format.text();
    boolean emptyIsValue = format.csv() && !named && type.bare() instanceof Type.Text;
    boolean required = ColumnNames.required(context, column) && (named || checked) && !emptyIsValue;
    if (Opaques.is(type) || Conversion.isComposite(type)) {
      return new FormatColumn(column, checked ? widened(type) : type, Absence.UNSEEN, required);
    }
    if (checked) {
      return new FormatColumn(column, Types.STRING.nullable(), Absence.MARKED, required);
    }
    boolean mayHaveGaps = format.text() || named;
    return mayHaveGaps && !type.allowsNull() && (required || !column.defaultExpression().isEmpty())
        ? new FormatColumn(column, type.nullable(), Absence.NULL, required)
        : new FormatColumn(column, type, Absence.UNSEEN, false);
  }

  /** The column's part of the structure that the reader gets. */
  String declaration(InsertContext context) {
    String declared = SqlText.identifier(column.name()) + " " + readAs.sql();
    String expression = column.defaultExpression();
    if (absence == Absence.MARKED) {
      return declared + " DEFAULT " + SqlText.string(MARKER);
    }
    if (absence == Absence.NULL || (expression.isEmpty() && !required)) {
      return declared;
    }
    if (!required && context.mentionedIn(expression).isEmpty()) {
      return declared + " DEFAULT " + SqlText.cast(expression, column.type());
    }
    String message =
        "Some rows have no value for the column "
            + column.name()
            + ". Give one in every row, or leave it out of the INSERT's list of columns";
    return "%1$s DEFAULT if(throwIf(1, %2$s), defaultValueOfTypeName(%3$s), defaultValueOfTypeName(%3$s))"
        .formatted(declared, SqlText.string(message), SqlText.string(readAs.sql()));
  }

  String selected() {
    return Opaques.encode(SqlText.identifier(column.name()), column.type());
  }

  void put(InsertContext context, Batch batch, Column values) {
    BitSet absent = new BitSet();
    if (absence == Absence.NULL) {
      IntStream.range(0, batch.rows()).filter(values::nullAt).forEach(absent::set);
    } else if (absence == Absence.MARKED
        && values.flat() instanceof BytesColumn(byte[] data, int[] offsets, _)) {
      for (int row = 0; row < batch.rows(); row++) {
        if (!values.nullAt(row)
            && Arrays.equals(data, offsets[row], offsets[row + 1], MARKER, 0, MARKER.length)) {
          absent.set(row);
        }
      }
    }
    if (required && !absent.isEmpty()) {
      throw batch.at(
          absent.nextSetBit(0),
          column,
          new WeftException(
              ErrorCode.INCORRECT_DATA, "the value is missing, and the column has no DEFAULT"));
    }
    batch.put(
        column,
        Conversion.column(
            readAs,
            values,
            column.type(),
            absent,
            (row, failure) -> batch.at(row, column, failure)),
        absent);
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
