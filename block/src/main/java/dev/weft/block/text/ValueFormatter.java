package dev.weft.block.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Writes the values of one column as ClickHouse's {@code toString} does, except that decimals keep
 * the zeros of their scale. A formatter is for one thread.
 */
public interface ValueFormatter {
  /** Appends one row's text. A NULL is written as {@code NULL}. */
  void append(int row, TextBuffer text);

  static ValueFormatter of(Type type, Column column) {
    return of(type, column, false);
  }

  static String text(Type type, Value value) {
    TextBuffer text = new TextBuffer();
    of(type, Columns.of(type, List.of(value))).append(0, text);
    return text.toString();
  }

  private static ValueFormatter of(Type type, Column column, boolean nested) {
    ValueFormatter present;
    if (column instanceof DictionaryColumn(Column dictionary, int[] ids, _)) {
      ValueFormatter entries = of(type, dictionary, nested);
      present = (row, text) -> entries.append(ids[row], text);
    } else {
      ValueFormatter plain = plain(type.bare(), column, nested);
      present = nested && quotedInside(type.bare()) ? quoted(plain) : plain;
    }
    byte[] nulls = column.nulls();
    if (nulls == null) {
      return present;
    }
    return (row, text) -> {
      if (nulls[row] != 0) {
        text.appendAscii("NULL");
      } else {
        present.append(row, text);
      }
    };
  }

  private static ValueFormatter plain(Type type, Column column, boolean nested) {
    return switch (type) {
      case Type.Nothing _ -> (_, text) -> text.appendAscii("NULL");
      case Type.Bool _ ->
          stored(type, column, (value, text) -> text.appendAscii(value == 0 ? "false" : "true"));
      case Type.Int _ -> number(type, column, 0);
      case Type.Decimal(_, int scale) -> number(type, column, scale);
      case Type.Floating _ -> floating(column);
      case Type.Text _, Type.Opaque _ -> bytes((BytesColumn) column, false);
      case Type.FixedString _ -> bytes((BytesColumn) column, !nested);
      case Type.Date _, Type.Date32 _ -> stored(type, column, ScalarText::date);
      case Type.DateTime _ -> dateTime(type, column, 0);
      case Type.DateTime64(int precision, _) -> dateTime(type, column, precision);
      case Type.Ipv4 _ -> stored(type, column, ScalarText::ipv4);
      case Type.Ipv6 _ -> {
        long[] words = ((WideColumn) column).words();
        yield (row, text) ->
            ScalarText.ipv6(
                Long.reverseBytes(words[2 * row]), Long.reverseBytes(words[2 * row + 1]), text);
      }
      case Type.Uuid _ -> {
        long[] words = ((WideColumn) column).words();
        yield (row, text) ->
            text.appendAscii(new UUID(words[2 * row], words[2 * row + 1]).toString());
      }
      case Type.Enumeration enumeration -> enumeration(enumeration, column);
      case Type.Array(Type element) -> {
        ArrayColumn arrays = (ArrayColumn) column;
        yield list('[', of(element, arrays.elements(), true), arrays.offsets(), ']');
      }
      case Type.Map(Type key, Type value) -> {
        ArrayColumn maps = (ArrayColumn) column;
        yield list(
            '{', tuple("", List.of(key, value), maps.elements(), ':', ""), maps.offsets(), '}');
      }
      case Type.Tuple(List<Type> elements, _) -> tuple("(", elements, column, ',', ")");
      case Type.OrNull _, Type.LowCardinality _ -> plain(type.bare(), column, nested);
    };
  }

  private static boolean quotedInside(Type type) {
    return switch (type) {
      case Type.Nothing _, Type.Bool _, Type.Int _, Type.Decimal _, Type.Floating _ -> false;
      case Type.Array _, Type.Map _, Type.Tuple _ -> false;
      default -> true;
    };
  }

  /** Formats the integer that a type stores, such as a Date's count of days. */
  interface StoredText {
    void append(long stored, TextBuffer text);
  }

  private static ValueFormatter stored(Type type, Column column, StoredText stored) {
    long[] values = Columns.widen(type, column);
    return (row, text) -> stored.append(values[row], text);
  }

  private static ValueFormatter number(Type type, Column column, int scale) {
    boolean unsigned = type.unsigned();
    StoredText narrow =
        unsigned
            ? (value, text) -> text.appendDigits(value, 1)
            : (value, text) -> ScalarText.decimal(value, scale, text);
    if (!(column instanceof WideColumn(long[] words, int count, _))) {
      return stored(type, column, narrow);
    }
    return (row, text) -> {
      long low = words[row * count];
      long extension = unsigned ? 0 : low >> (Long.SIZE - 1);
      boolean fits = true;
      for (int word = 1; word < count; word++) {
        fits &= words[row * count + word] == extension;
      }
      if (fits) {
        narrow.append(low, text);
      } else {
        BigInteger unscaled = ((Value.Whole) Columns.valueAt(type, column, row)).stored();
        text.appendAscii(new BigDecimal(unscaled, scale).toPlainString());
      }
    };
  }

  private static ValueFormatter floating(Column column) {
    StringBuilder digits = new StringBuilder();
    if (column instanceof FloatColumn(float[] values, _)) {
      return (row, text) -> {
        digits.setLength(0);
        float value = values[row];
        ScalarText.floating(
            value,
            Math.abs(value) < Float.MIN_NORMAL
                    && value != 0
                    && oneDigit(value).floatValue() == value
                ? digits.append(spelt(oneDigit(value)))
                : digits.append(value),
            text);
      };
    }
    double[] values = ((DoubleColumn) column).values();
    return (row, text) -> {
      digits.setLength(0);
      double value = values[row];
      ScalarText.floating(
          value,
          Math.abs(value) < Double.MIN_NORMAL
                  && value != 0
                  && oneDigit(value).doubleValue() == value
              ? digits.append(spelt(oneDigit(value)))
              : digits.append(value),
          text);
    };
  }

  /** Java writes two digits of a subnormal number even where one tells it from its neighbours. */
  private static BigDecimal oneDigit(double value) {
    return new BigDecimal(value).round(new MathContext(1));
  }

  private static String spelt(BigDecimal oneDigit) {
    return oneDigit.unscaledValue() + ".0E" + -oneDigit.scale();
  }

  private static ValueFormatter bytes(BytesColumn column, boolean dropPadding) {
    return (row, text) -> {
      int start = column.offsets()[row];
      int length = column.length(row);
      while (dropPadding && length > 0 && column.data()[start + length - 1] == 0) {
        length--;
      }
      text.append(column.data(), start, length);
    };
  }

  private static ValueFormatter dateTime(Type type, Column column, int precision) {
    ZoneRules rules = ServerZone.of(type).getRules();
    long ticksASecond = Math.powExact(10L, precision);
    return stored(
        type,
        column,
        (ticks, text) -> {
          ScalarText.dateTime(Math.floorDiv(ticks, ticksASecond), rules, text);
          if (precision > 0) {
            text.appendByte('.');
            text.appendDigits(Math.floorMod(ticks, ticksASecond), precision);
          }
        });
  }

  private static ValueFormatter enumeration(Type.Enumeration type, Column column) {
    Map<Integer, byte[]> names = new HashMap<>();
    for (int index = 0; index < type.names().size(); index++) {
      names.put(type.numbers().get(index), type.names().get(index).getBytes(UTF_8));
    }
    return stored(
        type,
        column,
        (number, text) -> {
          byte[] name = names.get((int) number);
          if (name == null) {
            throw new WeftException(
                ErrorCode.BAD_ARGUMENTS, type.sql() + " has no value numbered " + number);
          }
          text.append(name, 0, name.length);
        });
  }

  private static ValueFormatter quoted(ValueFormatter plain) {
    TextBuffer raw = new TextBuffer();
    return (row, text) -> {
      raw.clear();
      plain.append(row, raw);
      text.appendByte('\'');
      for (int index = 0; index < raw.length(); index++) {
        int character = raw.array()[index] & 0xFF;
        int escape = "\b\f\n\r\t\0\\'".indexOf(character);
        if (escape >= 0) {
          text.appendByte('\\');
        }
        text.appendByte(escape >= 0 ? "bfnrt0\\'".charAt(escape) : character);
      }
      text.appendByte('\'');
    };
  }

  private static ValueFormatter list(char open, ValueFormatter items, int[] offsets, char close) {
    return (row, text) -> {
      text.appendByte(open);
      for (int item = offsets[row]; item < offsets[row + 1]; item++) {
        if (item > offsets[row]) {
          text.appendByte(',');
        }
        items.append(item, text);
      }
      text.appendByte(close);
    };
  }

  private static ValueFormatter tuple(
      String open, List<Type> types, Column column, char separator, String close) {
    List<Column> columns = ((TupleColumn) column).elements();
    ValueFormatter[] elements = new ValueFormatter[types.size()];
    Arrays.setAll(elements, index -> of(types.get(index), columns.get(index), true));
    return (row, text) -> {
      text.appendAscii(open);
      for (int index = 0; index < elements.length; index++) {
        if (index > 0) {
          text.appendByte(separator);
        }
        elements[index].append(row, text);
      }
      text.appendAscii(close);
    };
  }
}
