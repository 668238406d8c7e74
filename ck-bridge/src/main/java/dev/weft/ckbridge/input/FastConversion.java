package dev.weft.ckbridge.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import java.math.RoundingMode;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fast path that converts a column's common values without boxing. It gives a result only where
 * {@link Conversion#value} gives the same; for every other value, and every error, it returns
 * {@link #UNSURE}.
 */
@FunctionalInterface
interface FastConversion {
  long UNSURE = Long.MIN_VALUE;

  /** The low word of the stored integer, or the bits of a float as a double; or {@link #UNSURE}. */
  long at(int row);

  /** Each further word of a wide value, for a row that {@link #at} was sure of. */
  default long higher(int row, long low) {
    return low >> (Long.SIZE - 1);
  }

  /** Returns the fast path between two bare types, or null if there is none. The column is flat. */
  static @Nullable FastConversion of(Type from, Column column, Type to, RoundingMode rounding) {
    if (from instanceof Type.Text && column instanceof BytesColumn texts) {
      return ofTexts(texts, to, rounding);
    }
    if (to instanceof Type.Floating(int bits) && column instanceof DoubleColumn doubles) {
      return row ->
          bits == Double.SIZE || Float.isFinite((float) doubles.values()[row])
              ? Double.doubleToRawLongBits(doubles.values()[row])
              : UNSURE;
    }
    Scale source = Scale.of(from);
    Scale target = Scale.of(to);
    if (source == null) {
      return null;
    }
    FastConversion stored = stored(from, column);
    if (from instanceof Type.Int && to instanceof Type.Floating(int bits)) {
      return row -> {
        long value = stored.at(row);
        return value == UNSURE
            ? UNSURE
            : Double.doubleToRawLongBits(bits == Float.SIZE ? (float) value : (double) value);
      };
    }
    return target == null || source.unit() != target.unit()
        ? null
        : row -> target.fit(stored.at(row), source.digits(), rounding);
  }

  private static FastConversion stored(Type type, Column column) {
    boolean unsigned = type.unsigned();
    if (column instanceof WideColumn(long[] words, int count, _)) {
      return row -> {
        long low = words[row * count];
        for (int word = 1; word < count; word++) {
          if (words[row * count + word] != low >> (Long.SIZE - 1)) {
            return UNSURE;
          }
        }
        return unsigned && low < 0 ? UNSURE : low;
      };
    }
    long[] values = Columns.widen(type, column);
    return row -> unsigned && values[row] < 0 ? UNSURE : values[row];
  }

  private static @Nullable FastConversion ofTexts(
      BytesColumn texts, Type to, RoundingMode rounding) {
    PlainText text = new PlainText(texts);
    return switch (to) {
      case Type.Floating(int bits) -> row -> text.floating(row, bits);
      case Type.Bool _ -> named(texts, List.of("0", "1", "false", "true"), List.of(0, 1, 0, 1));
      case Type.Enumeration(_, List<String> names, List<Integer> numbers) ->
          named(texts, names, numbers);
      case Type.Uuid _ ->
          new FastConversion() {
            @Override
            public long at(int row) {
              return text.isUuid(row) ? text.hexadecimal(row, 0) : UNSURE;
            }

            @Override
            public long higher(int row, long low) {
              return text.hexadecimal(row, "01234567-89ab-cdef-".length());
            }
          };
      default -> scaled(text, to, rounding);
    };
  }

  private static @Nullable FastConversion scaled(PlainText text, Type to, RoundingMode rounding) {
    Scale scale = Scale.of(to);
    if (scale == null) {
      return null;
    }
    return switch (scale.unit()) {
      case DAY -> row -> scale.fit(text.day(row), 0, rounding);
      case SECOND -> {
        ZoneRules zone = ServerZone.of(to).getRules();
        yield row -> scale.fit(text.instant(row, zone), text.fractionDigits(), rounding);
      }
      case NUMBER ->
          row -> {
            long digits = text.number(row);
            // Text with a fraction is no integer.
            return to instanceof Type.Int && text.fractionDigits() > 0
                ? UNSURE
                : scale.fit(digits, text.fractionDigits(), rounding);
          };
    };
  }

  private static FastConversion named(
      BytesColumn texts, List<String> names, List<Integer> numbers) {
    byte[][] spelled = names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    return row -> {
      int start = texts.offsets()[row];
      int end = texts.offsets()[row + 1];
      for (int index = 0; index < spelled.length; index++) {
        if (spelled[index].length == end - start
            && Arrays.equals(texts.data(), start, end, spelled[index], 0, end - start)) {
          return numbers.get(index);
        }
      }
      return UNSURE;
    };
  }
}
