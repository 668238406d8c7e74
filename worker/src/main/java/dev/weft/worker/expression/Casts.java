package dev.weft.worker.expression;

import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.NullMasks;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.TextBuffer;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.worker.vector.Exact;
import dev.weft.worker.vector.Floats;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** CAST between the types that workers compute on. */
final class Casts {
  private Casts() {}

  static Evaluator of(Evaluator argument, Type from, Type to) {
    Evaluator converted =
        from.bare().equals(to.bare())
            ? argument
            : new StrictCall(function(from.bare(), to.bare()), List.of(argument), to);
    return to.allowsNull() || !from.allowsNull()
        ? converted
        : rows -> withoutNulls(converted.evaluate(rows), to);
  }

  private static Column withoutNulls(Column column, Type type) {
    if (NullMasks.any(column.nulls())) {
      throw new WeftException(
          ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
          "Cannot convert NULL to " + type.sql() + ", which is not Nullable");
    }
    return column.withNulls(null);
  }

  private static Function function(Type from, Type to) {
    if (from instanceof Type.Nothing) {
      return (_, rows) -> Columns.repeat(to, Value.NULL, rows);
    }
    if (to instanceof Type.Text) {
      return from instanceof Type.FixedString
          ? Strings::withoutPadding
          : (arguments, _) -> format(from, arguments[0]);
    }
    if (from instanceof Type.Text) {
      return (arguments, _) -> parse(to, (BytesColumn) arguments[0]);
    }
    if (from instanceof Type.Enumeration
        && to.equals(new Type.Int(from.width() * Byte.SIZE, true))) {
      return (arguments, _) -> arguments[0];
    }
    if (Times.supports(from) && Times.supports(to)) {
      return new Times(from).convertTo(new Times(to));
    }
    if (!numeric(from) || !numeric(to)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED, "Cannot cast " + from.sql() + " to " + to.sql());
    }
    return (arguments, _) -> number(from, arguments[0], to);
  }

  private static boolean numeric(Type type) {
    return type instanceof Type.Bool
        || type instanceof Type.Int
        || type instanceof Type.Decimal
        || type instanceof Type.Floating;
  }

  private static Column number(Type from, Column column, Type to) {
    boolean fromFloat = from instanceof Type.Floating;
    if (to instanceof Type.Floating || to instanceof Type.Bool) {
      double[] values = fromFloat ? Floats.doubles(column) : Division.nearest(from, column);
      return to instanceof Type.Bool ? nonZero(values) : Floats.column(to, values);
    }
    return fromFloat
        ? exact(Floats.doubles(column), to)
        : Rounding.rescale(from, column, to, Exact.scale(to), RoundingMode.HALF_UP);
  }

  private static Column nonZero(double[] values) {
    byte[] flags = new byte[values.length];
    for (int row = 0; row < flags.length; row++) {
      flags[row] = (byte) (values[row] == 0 ? 0 : 1);
    }
    return new ByteColumn(flags, null);
  }

  /**
   * Casts doubles to an exact type. A value is rounded from its printed digits, so 1.005 becomes
   * 1.01 though its double is slightly less.
   */
  private static Column exact(double[] values, Type to) {
    int scale = Exact.scale(to);
    double factor = Exact.powerOfTen(scale).doubleValue();
    long[] pairs = new long[2 * values.length];
    for (int row = 0; row < values.length; row++) {
      double scaled = values[row] * factor;
      double rounded = Rounding.halfAway(scaled);
      // Below 2^40 the product is off by less than 0.001, which matters only next to a half.
      boolean certain =
          scale == 0
              ? Math.abs(scaled) < 0x1p63
              : Math.abs(scaled) < 0x1p40 && Math.abs(scaled - rounded) < 0.499;
      if (certain) {
        pairs[2 * row] = (long) rounded;
        pairs[2 * row + 1] = pairs[2 * row] >> 63;
      } else if (Double.isFinite(scaled)) {
        BigDecimal number = scale == 0 ? new BigDecimal(scaled) : BigDecimal.valueOf(values[row]);
        Exact.set(to, pairs, row, number.setScale(scale, RoundingMode.HALF_UP).unscaledValue());
      } else {
        throw Exact.outOfRange(to);
      }
    }
    return Exact.fromPairs(to, pairs);
  }

  private static Column format(Type type, Column column) {
    ValueFormatter formatter = ValueFormatter.of(type, column);
    TextBuffer text = new TextBuffer();
    int[] offsets = new int[column.size() + 1];
    for (int row = 0; row < column.size(); row++) {
      if (!column.nullAt(row)) {
        formatter.append(row, text);
      }
      offsets[row + 1] = text.length();
    }
    return new BytesColumn(Arrays.copyOf(text.array(), text.length()), offsets, null);
  }

  private static Column parse(Type type, BytesColumn texts) {
    List<Value> values = new ArrayList<>(texts.size());
    for (int row = 0; row < texts.size(); row++) {
      byte[] text =
          Arrays.copyOfRange(texts.data(), texts.offsets()[row], texts.offsets()[row + 1]);
      values.add(texts.nullAt(row) ? Value.NULL : ValueParser.parse(type, text));
    }
    return Columns.of(type, values);
  }
}
