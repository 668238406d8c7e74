package dev.weft.protocols.mysql;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.TextBuffer;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Writes the values of one column that are not NULL. */
@FunctionalInterface
interface Cells {
  void write(int row);

  static Cells of(
      Type type, ColumnKind kind, Column column, RowFormat format, PacketWriter packets) {
    if (column instanceof DictionaryColumn(Column dictionary, int[] ids, _)) {
      Cells entries = of(type, kind, dictionary, format, packets);
      return row -> entries.write(ids[row]);
    }
    if (kind.type() == FieldTypes.BIT) {
      return bits(Columns.widen(type, column), Math.ceilDiv(kind.length(), Byte.SIZE), packets);
    }
    if (format == RowFormat.TEXT) {
      return kind.fillsWithZeros()
          ? zeroFilled(type.bare(), column, kind.length(), packets)
          : kind.hasFixedDigits()
              ? fixed(column, kind.decimals(), packets)
              : text(type.bare(), column, packets);
    }
    return switch (kind.type()) {
      case FieldTypes.TIME -> durations((BytesColumn) column, packets);
      case FieldTypes.YEAR,
          FieldTypes.TINY,
          FieldTypes.SHORT,
          FieldTypes.LONG,
          FieldTypes.LONGLONG -> {
        long[] values = Columns.widen(type, column);
        int width = type.width();
        yield row -> packets.integer(values[row], width);
      }
      case FieldTypes.FLOAT -> {
        float[] values = ((FloatColumn) column).values();
        yield row -> packets.int4(Float.floatToIntBits(values[row]));
      }
      case FieldTypes.DOUBLE -> {
        double[] values = ((DoubleColumn) column).values();
        yield row -> packets.integer(Double.doubleToLongBits(values[row]), Double.BYTES);
      }
      case FieldTypes.DATE, FieldTypes.DATETIME, FieldTypes.TIMESTAMP ->
          times(type.bare(), column, packets);
      default -> text(type.bare(), column, packets);
    };
  }

  private static Cells text(Type type, Column column, PacketWriter packets) {
    if (column instanceof BytesColumn strings) {
      return row -> packets.counted(strings.data(), strings.offsets()[row], strings.length(row));
    }
    TextBuffer text = new TextBuffer();
    ValueFormatter formatter =
        ValueFormatter.of(type instanceof Type.Bool ? Types.UINT8 : type, column);
    Cells formatted =
        row -> {
          text.clear();
          formatter.append(row, text);
          packets.counted(text.array(), 0, text.length());
        };
    return switch (column) {
      case DoubleColumn(double[] values, _) ->
          row -> floating(values[row], formatted, row, packets);
      case FloatColumn(float[] values, _) -> row -> floating(values[row], formatted, row, packets);
      default -> formatted;
    };
  }

  /** The highest byte comes first. */
  private static Cells bits(long[] values, int width, PacketWriter packets) {
    return row ->
        packets
            .int1(width)
            .integer(Long.reverseBytes(values[row]) >>> (Long.SIZE - Byte.SIZE * width), width);
  }

  private static Cells zeroFilled(Type type, Column column, int width, PacketWriter packets) {
    TextBuffer text = new TextBuffer();
    ValueFormatter formatter = ValueFormatter.of(type, column);
    return row -> {
      text.clear();
      formatter.append(row, text);
      packets.count(Math.max(width, text.length()));
      for (int index = Math.min(0, text.length() - width); index < text.length(); index++) {
        packets.int1(index < 0 ? '0' : text.array()[index]);
      }
    };
  }

  private static Cells fixed(Column column, int digits, PacketWriter packets) {
    return row ->
        packets.counted(
            new BigDecimal(
                    column instanceof FloatColumn(float[] values, _)
                        ? values[row]
                        : ((DoubleColumn) column).values()[row])
                .setScale(digits, RoundingMode.HALF_EVEN)
                .toPlainString());
  }

  /**
   * {@code [length][negative][days: 4][hour][minute][second][microseconds: 4]}, from the text of a
   * TIME.
   */
  private static Cells durations(BytesColumn column, PacketWriter packets) {
    byte[] data = column.data();
    return row -> {
      int end = column.offsets()[row + 1];
      int at = column.offsets()[row];
      int negative = at < end && data[at] == '-' ? 1 : 0;
      int colon = at;
      while (colon < end && data[colon] != ':') {
        colon++;
      }
      int hours = digits(data, end, at + negative, colon - at - negative);
      packets
          .int1(12)
          .int1(negative)
          .int4(hours / 24)
          .int1(hours % 24)
          .int1(digits(data, end, colon + ":".length(), 2))
          .int1(digits(data, end, colon + ":mm:".length(), 2))
          .int4(digits(data, end, colon + ":mm:ss.".length(), ColumnKind.MOST_BINARY_FRACTION));
    };
  }

  /** MySQL has no such values. Java's drivers read "NaN" and "Infinity", but not "nan" or "inf". */
  private static void floating(double value, Cells finite, int row, PacketWriter packets) {
    if (Double.isFinite(value)) {
      finite.write(row);
    } else {
      packets.counted(Double.toString(value));
    }
  }

  /**
   * {@code [length][year: 2][month][day][hour][minute][second][microseconds: 4]}, as far as the
   * type goes. The fields are read from the text, so that both formats show the same time.
   */
  private static Cells times(Type type, Column column, PacketWriter packets) {
    TextBuffer text = new TextBuffer();
    ValueFormatter formatter = ValueFormatter.of(type, column);
    int dateEnd = "YYYY-MM-DD".length();
    int clockEnd = "YYYY-MM-DD hh:mm:ss".length();
    return row -> {
      text.clear();
      formatter.append(row, text);
      if (text.array()[4] != '-') {
        throw new WeftException(
            ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
            "MySQL's dates have the years 0 to 9999, and one in the result does not");
      }
      int length = text.length();
      packets.int1(length == dateEnd ? 4 : length == clockEnd ? 7 : 11).int2(digits(text, 0, 4));
      for (int from = "YYYY-".length(); from < Math.min(length, clockEnd); from += "MM-".length()) {
        packets.int1(digits(text, from, 2));
      }
      if (length > clockEnd) {
        packets.int4(digits(text, clockEnd + 1, ColumnKind.MOST_BINARY_FRACTION));
      }
    };
  }

  private static int digits(TextBuffer text, int from, int count) {
    return digits(text.array(), text.length(), from, count);
  }

  /** Digits past the end of the text are zeros. */
  private static int digits(byte[] text, int end, int from, int count) {
    int value = 0;
    for (int index = from; index < from + count; index++) {
      value = 10 * value + (index < end ? text[index] - '0' : 0);
    }
    return value;
  }
}
