package dev.weft.worker.vector;

import dev.weft.block.column.ArrayColumn;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.column.IntColumn;
import dev.weft.block.column.LongColumn;
import dev.weft.block.column.ShortColumn;
import dev.weft.block.column.TupleColumn;
import dev.weft.block.column.WideColumn;
import dev.weft.block.type.Type;
import java.util.Arrays;
import java.util.List;

/** SQL's order of the values of one type, in columns without dictionaries and apart from NULL. */
@FunctionalInterface
public interface Ordering {
  int compare(Column left, int leftRow, Column right, int rightRow);

  static Ordering of(Type type) {
    boolean unsigned = type.unsigned();
    return switch (type.bare()) {
      case Type.Floating(int bits) when bits == Float.SIZE ->
          (a, i, b, j) ->
              Double.compare(
                  ((FloatColumn) a).values()[i] + 0.0, ((FloatColumn) b).values()[j] + 0.0);
      // Adding 0.0 turns -0.0 into 0.0.
      case Type.Floating _ ->
          (a, i, b, j) ->
              Double.compare(
                  ((DoubleColumn) a).values()[i] + 0.0, ((DoubleColumn) b).values()[j] + 0.0);
      case Type.Text _, Type.FixedString _, Type.Opaque _ -> Ordering::compareBytes;
      case Type.Ipv6 _ -> Ordering::compareAddresses;
      case Type.Array(Type element) -> ofArrays(ofElements(element));
      case Type.Map map -> ofArrays(ofElements(map.entry()));
      case Type.Tuple tuple ->
          ofTuples(tuple.elements().stream().map(Ordering::ofElements).toList());
      default -> ofIntegers(type.width(), unsigned);
    };
  }

  private static Ordering ofIntegers(int width, boolean unsigned) {
    long mask = unsigned && width < Long.BYTES ? (1L << (width * Byte.SIZE)) - 1 : -1L;
    long flip = unsigned ? Long.MIN_VALUE : 0;
    return switch (width) {
      case 1 ->
          (a, i, b, j) ->
              Long.compare(
                  ((ByteColumn) a).values()[i] & mask, ((ByteColumn) b).values()[j] & mask);
      case 2 ->
          (a, i, b, j) ->
              Long.compare(
                  ((ShortColumn) a).values()[i] & mask, ((ShortColumn) b).values()[j] & mask);
      case 4 ->
          (a, i, b, j) ->
              Long.compare(((IntColumn) a).values()[i] & mask, ((IntColumn) b).values()[j] & mask);
      case 8 ->
          (a, i, b, j) ->
              Long.compare(
                  ((LongColumn) a).values()[i] ^ flip, ((LongColumn) b).values()[j] ^ flip);
      default -> (a, i, b, j) -> compareWide((WideColumn) a, i, (WideColumn) b, j, flip);
    };
  }

  private static int compareWide(WideColumn a, int i, WideColumn b, int j, long flip) {
    int count = a.wordsPerValue();
    int word = count - 1;
    int order =
        Long.compare(a.words()[i * count + word] ^ flip, b.words()[j * count + word] ^ flip);
    while (order == 0 && --word >= 0) {
      order = Long.compareUnsigned(a.words()[i * count + word], b.words()[j * count + word]);
    }
    return order;
  }

  /** An IPv6 address is stored with its most significant byte first. */
  private static int compareAddresses(Column a, int i, Column b, int j) {
    long[] left = ((WideColumn) a).words();
    long[] right = ((WideColumn) b).words();
    int word = left[2 * i] == right[2 * j] ? 1 : 0;
    return Long.compareUnsigned(
        Long.reverseBytes(left[2 * i + word]), Long.reverseBytes(right[2 * j + word]));
  }

  private static int compareBytes(Column a, int i, Column b, int j) {
    BytesColumn left = (BytesColumn) a;
    BytesColumn right = (BytesColumn) b;
    return Arrays.compareUnsigned(
        left.data(),
        left.offsets()[i],
        left.offsets()[i + 1],
        right.data(),
        right.offsets()[j],
        right.offsets()[j + 1]);
  }

  /** Inside an array or a tuple there may be a dictionary, and NULL sorts last. */
  private static Ordering ofElements(Type type) {
    Ordering values = of(type);
    return (a, i, b, j) -> {
      if (a.nullAt(i) || b.nullAt(j)) {
        return Boolean.compare(a.nullAt(i), b.nullAt(j));
      }
      return values.compare(
          a instanceof DictionaryColumn left ? left.dictionary() : a,
          a instanceof DictionaryColumn left ? left.ids()[i] : i,
          b instanceof DictionaryColumn right ? right.dictionary() : b,
          b instanceof DictionaryColumn right ? right.ids()[j] : j);
    };
  }

  private static Ordering ofArrays(Ordering elements) {
    return (a, i, b, j) -> {
      ArrayColumn left = (ArrayColumn) a;
      ArrayColumn right = (ArrayColumn) b;
      int leftLength = left.offsets()[i + 1] - left.offsets()[i];
      int rightLength = right.offsets()[j + 1] - right.offsets()[j];
      for (int index = 0; index < Math.min(leftLength, rightLength); index++) {
        int order =
            elements.compare(
                left.elements(),
                left.offsets()[i] + index,
                right.elements(),
                right.offsets()[j] + index);
        if (order != 0) {
          return order;
        }
      }
      return Integer.compare(leftLength, rightLength);
    };
  }

  private static Ordering ofTuples(List<Ordering> elements) {
    return (a, i, b, j) -> {
      List<Column> left = ((TupleColumn) a).elements();
      List<Column> right = ((TupleColumn) b).elements();
      for (int index = 0; index < elements.size(); index++) {
        int order = elements.get(index).compare(left.get(index), i, right.get(index), j);
        if (order != 0) {
          return order;
        }
      }
      return 0;
    };
  }
}
