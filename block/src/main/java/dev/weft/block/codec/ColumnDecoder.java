package dev.weft.block.codec;

import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.column.IntColumn;
import dev.weft.block.column.LongColumn;
import dev.weft.block.column.NullMasks;
import dev.weft.block.column.ShortColumn;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Decodes the values of columns. */
final class ColumnDecoder {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Up to this length, moving words in a loop spares a string the set-up of a bulk copy. */
  private static final int SHORT_STRING = 64;

  private final NativeInput input;

  ColumnDecoder(NativeInput input) {
    this.input = input;
  }

  /** Decodes one column into consecutive pieces of these sizes. */
  List<Column> pieces(Type type, int[] sizes) {
    List<Column> pieces = new ArrayList<>();
    switch (type) {
      case Type.OrNull(Type inner) -> {
        List<byte[]> masks = Arrays.stream(sizes).mapToObj(input::bytes).toList();
        for (Column values : pieces(inner, sizes)) {
          pieces.add(masked(values, masks.get(pieces.size())));
        }
      }
      // A piece of these does not lie in one run of bytes.
      case Type.LowCardinality _, Type.Array _, Type.Map _, Type.Tuple _ -> {
        Column whole = column(type, Arrays.stream(sizes).sum());
        int from = 0;
        for (int size : sizes) {
          pieces.add(sizes.length == 1 ? whole : whole.slice(from, size));
          from += size;
        }
      }
      default -> Arrays.stream(sizes).forEach(size -> pieces.add(column(type, size)));
    }
    return pieces;
  }

  private static Column masked(Column values, byte[] mask) {
    return normalize(mask) ? values.withNulls(NullMasks.union(mask, values.nulls())) : values;
  }

  private Column column(Type type, int rows) {
    return switch (type) {
      case Type.OrNull(Type inner) -> {
        byte[] mask = input.bytes(rows);
        yield masked(column(inner, rows), mask);
      }
      case Type.LowCardinality _ -> rows == 0 ? column(type.bare(), 0) : dictionary(type, rows);
      case Type.Text _ -> strings(rows);
      case Type.FixedString(int length) -> fixedStrings(length, rows);
      case Type.Array(Type element) -> arrays(element, rows);
      case Type.Map map -> arrays(map.entry(), rows);
      case Type.Tuple(List<Type> elements, _) -> {
        input.take(elements.isEmpty() ? rows : 0);
        yield new TupleColumn(
            elements.stream().map(element -> column(element, rows)).toList(), rows, null);
      }
      case Type.Bool _ -> {
        byte[] values = input.bytes(rows);
        normalize(values);
        yield new ByteColumn(values, null);
      }
      case Type.Floating(int bits) -> floats(bits, rows);
      default -> integers(type.width(), rows);
    };
  }

  /**
   * Rewrites every non-zero flag to 1: ClickHouse takes any such byte for true, and Weft only 1.
   * Returns whether any flag is set.
   */
  private static boolean normalize(byte[] flags) {
    int seen = 0;
    for (byte flag : flags) {
      seen |= flag;
    }
    if ((seen & ~1) != 0) {
      for (int row = 0; row < flags.length; row++) {
        flags[row] = (byte) (flags[row] == 0 ? 0 : 1);
      }
    }
    return seen != 0;
  }

  private Column integers(int width, int rows) {
    if (width == Byte.BYTES) {
      return new ByteColumn(input.bytes(rows), null);
    }
    ByteBuffer bytes = input.take((long) width * rows);
    if (width == Short.BYTES) {
      short[] values = new short[rows];
      bytes.asShortBuffer().get(values);
      return new ShortColumn(values, null);
    }
    if (width == Integer.BYTES) {
      int[] values = new int[rows];
      bytes.asIntBuffer().get(values);
      return new IntColumn(values, null);
    }
    int wordsPerValue = width / Long.BYTES;
    long[] words = new long[rows * wordsPerValue];
    bytes.asLongBuffer().get(words);
    return wordsPerValue == 1
        ? new LongColumn(words, null)
        : new WideColumn(words, wordsPerValue, null);
  }

  private Column floats(int bits, int rows) {
    ByteBuffer bytes = input.take((long) rows * bits / Byte.SIZE);
    if (bits == Float.SIZE) {
      float[] values = new float[rows];
      bytes.asFloatBuffer().get(values);
      return new FloatColumn(values, null);
    }
    double[] values = new double[rows];
    bytes.asDoubleBuffer().get(values);
    return new DoubleColumn(values, null);
  }

  private Column fixedStrings(int length, int rows) {
    byte[] data = input.bytes((long) length * rows);
    int[] offsets = new int[rows + 1];
    for (int row = 0; row <= rows; row++) {
      offsets[row] = row * length;
    }
    return new BytesColumn(data, offsets, null);
  }

  /** Measures the strings first, so that their array is allocated once and exactly. */
  private Column strings(int rows) {
    input.require(rows);
    int[] offsets = new int[rows + 1];
    int encodedBytes = measureStrings(offsets);
    byte[] data = new byte[offsets[rows]];
    copyStrings(input.take(encodedBytes), offsets, data);
    return new BytesColumn(data, offsets, null);
  }

  private int measureStrings(int[] offsets) {
    ByteBuffer window = input.require(0);
    int start = window.position();
    int available = window.remaining();
    long seen = 0;
    int total = 0;
    for (int row = 1; row < offsets.length; row++) {
      long length = 0;
      int shift = 0;
      byte next;
      do {
        if (seen >= available) {
          window = input.require(seen + 1);
          start = window.position();
          available = window.remaining();
        }
        if (shift > Integer.SIZE) {
          throw NativeFormat.tooLarge();
        }
        next = window.get(start + (int) seen++);
        length |= (next & 0x7FL) << shift;
        shift += 7;
      } while (next < 0);
      seen += length;
      total += (int) length;
      offsets[row] = total;
    }
    input.require(seen);
    return (int) seen;
  }

  private static void copyStrings(ByteBuffer encoded, int[] offsets, byte[] data) {
    int source = 0;
    for (int row = 1; row < offsets.length; row++) {
      int target = offsets[row - 1];
      int length = offsets[row] - target;
      while (encoded.get(source) < 0) {
        source++;
      }
      source++;
      // The last word may run past the string: the next string overwrites the excess. The remaining
      // data is never longer than its remaining encoding, so one bounds check covers both arrays.
      if (length <= SHORT_STRING && offsets[row] + Long.BYTES <= data.length) {
        int done = 0;
        do {
          WORDS.set(data, target + done, encoded.getLong(source + done));
          done += Long.BYTES;
        } while (done < length);
      } else {
        encoded.get(source, data, target, length);
      }
      source += length;
    }
  }

  private Column arrays(Type element, int rows) {
    ByteBuffer ends = input.take((long) Long.BYTES * rows);
    int[] offsets = new int[rows + 1];
    for (int row = 0; row < rows; row++) {
      offsets[row + 1] = NativeInput.checkedCount(ends.getLong(row * Long.BYTES));
      if (offsets[row + 1] < offsets[row]) {
        throw NativeFormat.malformed("an array ends before it starts");
      }
    }
    return new ArrayColumn(column(element, offsets[rows]), offsets, null);
  }

  private Column dictionary(Type type, int rows) {
    long flags = input.word();
    if ((flags & ~3L) != NativeFormat.OWN_DICTIONARY) {
      throw NativeFormat.malformed("unknown flags of LowCardinality");
    }
    Column dictionary = column(type.bare(), input.count());
    if (input.count() != rows) {
      throw NativeFormat.malformed("a LowCardinality column has the wrong number of rows");
    }
    int[] ids = ids(1 << (flags & 3), rows);
    int lowest = Integer.MAX_VALUE;
    int highest = 0;
    for (int id : ids) {
      lowest = Math.min(lowest, id);
      highest = Math.max(highest, id);
    }
    if (lowest < 0 || highest >= dictionary.size()) {
      throw NativeFormat.malformed("an id lies outside its dictionary");
    }
    byte[] nulls = null;
    if (lowest == 0 && type.allowsNull()) {
      nulls = new byte[rows];
      for (int row = 0; row < rows; row++) {
        nulls[row] = (byte) (ids[row] == 0 ? 1 : 0);
      }
    }
    return new DictionaryColumn(dictionary, ids, nulls);
  }

  private int[] ids(int width, int rows) {
    Column stored = integers(width, rows);
    if (stored instanceof IntColumn(int[] values, _)) {
      return values;
    }
    int[] ids = new int[rows];
    if (stored instanceof ByteColumn(byte[] values, _)) {
      for (int row = 0; row < rows; row++) {
        ids[row] = values[row] & 0xFF;
      }
    } else if (stored instanceof ShortColumn(short[] values, _)) {
      for (int row = 0; row < rows; row++) {
        ids[row] = values[row] & 0xFFFF;
      }
    } else {
      long[] values = ((LongColumn) stored).values();
      Arrays.setAll(ids, row -> NativeInput.checkedCount(values[row]));
    }
    return ids;
  }
}
