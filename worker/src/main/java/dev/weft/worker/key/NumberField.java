package dev.weft.worker.key;

import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.NullMasks;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import dev.weft.worker.key.BitLayout.Place;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value of a fixed width in an encoded key: a bit field for each of its words, and one more bit
 * if it may be NULL.
 */
record NumberField(Type type, List<Place> places, @Nullable Place nullBit) {
  NumberField(Type type, BitLayout layout) {
    this(type, layout.places(type.width() * Byte.SIZE), type.allowsNull() ? layout.place(1) : null);
  }

  /** Sets the bits that some rows have in one word of their keys. A NULL's value is 0. */
  void pack(int word, long[] values, byte @Nullable [] nulls, int from, int count, long[] packed) {
    int stride = places.size();
    for (int part = 0; part < stride; part++) {
      Place place = places.get(part);
      if (place.word() != word) {
        continue;
      }
      long mask = place.mask();
      int shift = place.shift();
      if (nulls != null && nullBit != null) {
        for (int index = 0; index < count; index++) {
          packed[index] |=
              (values[(from + index) * stride + part] & mask & (nulls[from + index] - 1L)) << shift;
        }
      } else if (stride == 1) {
        for (int index = 0; index < count; index++) {
          packed[index] |= (values[from + index] & mask) << shift;
        }
      } else {
        for (int index = 0; index < count; index++) {
          packed[index] |= values[(from + index) * stride + part];
        }
      }
    }
    if (nulls != null && nullBit != null && nullBit.word() == word) {
      for (int index = 0; index < count; index++) {
        packed[index] |= (long) nulls[from + index] << nullBit.shift();
      }
    }
  }

  /** Reads the integers of the keys whose headers are at these addresses. */
  Column read(long[] words, int[] addresses, int count) {
    int stride = places.size();
    long[] values = new long[count * stride];
    for (int part = 0; part < stride; part++) {
      int word = 1 + places.get(part).word();
      int shift = places.get(part).shift();
      for (int row = 0; row < count; row++) {
        values[row * stride + part] = words[addresses[row] + word] >>> shift;
      }
    }
    Column column =
        stride == 1 ? Columns.narrow(values, type.width()) : new WideColumn(values, stride, null);
    if (nullBit == null) {
      return column;
    }
    byte[] nulls = new byte[count];
    for (int row = 0; row < count; row++) {
      nulls[row] = (byte) (words[addresses[row] + 1 + nullBit.word()] >>> nullBit.shift() & 1);
    }
    return NullMasks.any(nulls) ? column.withNulls(nulls) : column;
  }
}
