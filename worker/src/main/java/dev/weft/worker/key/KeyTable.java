package dev.weft.worker.key;

import dev.weft.block.Block;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.column.LongColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import dev.weft.worker.key.BitLayout.Place;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.OrderedLongs;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash table that numbers keys of any types in the order in which they first appear. All NaNs are
 * one key, as are 0 and -0. NULL is a key of its own where the type allows it; elsewhere null masks
 * are ignored.
 *
 * <p>A key is packed into as few longs as hold it. A number takes its own width, a Nullable type
 * one more bit, and a string, array or tuple the 32 bits of its number in a table of its own, so
 * that a dictionary is looked up once for each entry.
 */
public final class KeyTable {
  public static final int ABSENT = -1;

  private record Part(
      Type type, List<Place> places, @Nullable Place nullBit, @Nullable BytesTable strings) {}

  private final List<Part> parts = new ArrayList<>();

  private final int width;
  private final PackedTable table;

  public KeyTable(List<Type> types, Reservation memory) {
    BitLayout layout = new BitLayout();
    for (Type type : types) {
      boolean interned = type.width() == 0 || type.bare() instanceof Type.FixedString;
      int bits = interned ? Integer.SIZE : type.width() * Byte.SIZE;
      List<Place> places = layout.places(bits);
      parts.add(
          new Part(
              type,
              places,
              type.allowsNull() ? layout.place(1) : null,
              interned ? new BytesTable(memory) : null));
    }
    width = Math.max(1, layout.words());
    table = width == 1 ? new LongTable(memory) : new WordsTable(width, memory);
  }

  public int size() {
    return table.size();
  }

  /** Each row's number, which is the next unused one for a new key. */
  public int[] insert(Block keys) {
    return table.insert(pack(keys, true));
  }

  public int[] find(Block keys) {
    return table.find(pack(keys, false));
  }

  private long[] pack(Block keys, boolean insert) {
    if (parts.size() == 1 && width == 1 && keys.column(0) instanceof LongColumn longs) {
      return longs.values();
    }
    long[] packed = new long[keys.rows() * width];
    for (int index = 0; index < parts.size(); index++) {
      Part part = parts.get(index);
      Column column = keys.column(index);
      long[] words =
          part.strings() == null
              ? words(part.type(), column)
              : numbers(part.type(), part.strings(), column, insert);
      int count = part.places().size();
      for (int word = 0; word < count; word++) {
        store(packed, part.places().get(word), words, word, count);
      }
      byte[] nulls = column.nulls();
      if (nulls != null && part.nullBit() != null) {
        storeNulls(packed, part.places(), part.nullBit(), nulls);
      }
    }
    return packed;
  }

  private void store(long[] packed, Place place, long[] words, int first, int stride) {
    long mask = place.mask();
    int shift = place.shift();
    for (int from = first, to = place.word(); from < words.length; from += stride, to += width) {
      packed[to] |= (words[from] & mask) << shift;
    }
  }

  private void storeNulls(long[] packed, List<Place> places, Place nullBit, byte[] nulls) {
    for (Place place : places) {
      long mask = place.mask() << place.shift();
      for (int row = 0; row < nulls.length; row++) {
        packed[row * width + place.word()] &= ~(mask & -nulls[row]);
      }
    }
    for (int row = 0; row < nulls.length; row++) {
      packed[row * width + nullBit.word()] |= (long) nulls[row] << nullBit.shift();
    }
  }

  /** Normalizes a fixed-width column to words that are equal exactly where the values are. */
  static long[] words(Type type, Column column) {
    return switch (column.flat()) {
      case WideColumn wide -> wide.words();
      case FloatColumn(float[] values, _) -> {
        long[] bits = new long[values.length];
        for (int row = 0; row < bits.length; row++) {
          bits[row] = Float.floatToIntBits(values[row] + 0.0f);
        }
        yield bits;
      }
      case DoubleColumn doubles -> OrderedLongs.encode(type, doubles);
      case Column narrow -> Columns.widen(type, narrow);
    };
  }

  /** An absent string gets -1, which no stored key holds. */
  private static long[] numbers(Type type, BytesTable strings, Column column, boolean insert) {
    long[] numbers = new long[column.size()];
    if (column instanceof DictionaryColumn(BytesColumn dictionary, int[] ids, _)) {
      if (insert) {
        return strings.insert(dictionary, ids);
      }
      if (dictionary.size() > ids.length) {
        for (int row = 0; row < ids.length; row++) {
          numbers[row] = strings.number(dictionary, ids[row], false);
        }
        return numbers;
      }
      int[] entries = new int[dictionary.size()];
      for (int entry = 0; entry < entries.length; entry++) {
        entries[entry] = strings.number(dictionary, entry, false);
      }
      for (int row = 0; row < ids.length; row++) {
        numbers[row] = entries[ids[row]];
      }
      return numbers;
    }
    BytesColumn bytes =
        column instanceof BytesColumn plain ? plain : NestedKeys.encode(type, column);
    for (int row = 0; row < numbers.length; row++) {
      numbers[row] = strings.number(bytes, row, insert);
    }
    return numbers;
  }
}
