package dev.weft.worker.filter;

import com.google.common.primitives.Longs;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DictionaryColumn;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.worker.vector.BloomFilter;
import dev.weft.worker.vector.OrderedLongs;
import dev.weft.worker.vector.Positions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Builds, merges and encodes the {@link KeySummary} values of one key type. */
final class Summaries {
  /** ClickHouse builds a set of this many integers in about 30 ms, for each statement. */
  private static final int MOST_INTEGERS = 200_000;

  /** A build with more rows is not searched for its distinct keys. */
  private static final int MOST_INTEGER_ROWS = 4 * MOST_INTEGERS;

  private static final int MOST_OTHER_ROWS = 4096;
  private static final int MOST_OTHER_BYTES = 1 << 20;

  /** A Bloom filter of 8 MiB, which holds eight million keys. */
  private static final long MOST_BLOOM_WORDS = 1 << 20;

  /**
   * Each part of a Bloom filter is as large as the whole. A node is sent at most 32 MiB of them.
   */
  private static final long MOST_RECEIVED_WORDS = 1 << 22;

  /** The first byte of an encoded summary. */
  private static final byte UNKNOWN = 0;

  private static final byte EMPTY = 1;
  private static final byte RANGE = 2;
  private static final byte BITMAP = 3;
  private static final byte LONGS = 4;
  private static final byte NATIVE = 5;
  private static final byte HASHED = 6;

  private Summaries() {}

  /**
   * Summarizes one task's keys.
   *
   * @param bloomParts the number of tasks whose keys one Bloom filter must hold; or 0 if no worker
   *     would test one
   */
  static KeySummary of(Type type, Column column, int bloomParts) {
    Column keys =
        column instanceof DictionaryColumn encoded && encoded.dictionary().size() < column.size()
            ? encoded.dictionary()
            : column;
    KeySummary summary = forEngine(type, keys);
    long words = BloomFilter.wordsFor((long) keys.size() * bloomParts);
    if (bloomParts == 0
        || listed(type, summary) != null
        || words > Math.min(MOST_BLOOM_WORDS, MOST_RECEIVED_WORDS / bloomParts)) {
      return summary;
    }
    BloomFilter bloom = new BloomFilter(new long[(int) words]);
    bloom.add(type, keys);
    return new KeySummary.Hashed(summary, bloom);
  }

  /**
   * Merges the tasks' summaries. If {@code hashing}, keys that together are too many for a set go
   * into a Bloom filter.
   */
  static KeySummary merge(Type type, List<KeySummary> parts, boolean hashing) {
    KeySummary merged = KeySummary.EMPTY;
    for (KeySummary part : parts) {
      merged = merge(merged, part instanceof KeySummary.Hashed hashed ? hashed.bounds() : part);
    }
    if (!hashing || listed(type, merged) != null) {
      return merged;
    }
    List<BloomFilter> blooms = new ArrayList<>();
    List<Column> lists = new ArrayList<>();
    for (KeySummary part : parts) {
      Column keys = listed(type, part);
      if (keys != null) {
        lists.add(keys);
      } else if (part instanceof KeySummary.Hashed hashed) {
        blooms.add(hashed.keys());
      } else {
        return merged;
      }
    }
    long words =
        Math.min(
            MOST_BLOOM_WORDS, BloomFilter.wordsFor(lists.stream().mapToLong(Column::size).sum()));
    BloomFilter all =
        new BloomFilter(
            new long
                [blooms.stream()
                    .mapToInt(bloom -> bloom.words().length)
                    .reduce((int) words, Math::max)]);
    blooms.forEach(all::addAll);
    lists.forEach(keys -> all.add(type, keys));
    return new KeySummary.Hashed(merged, all);
  }

  /** The keys, if the summary has them all. */
  private static @Nullable Column listed(Type type, KeySummary summary) {
    return switch (summary) {
      case KeySummary.Empty _ -> Columns.of(type, List.of());
      case KeySummary.Few(Set<Value> keys) -> Columns.of(type, List.copyOf(keys));
      case KeySummary.Integers(_, _, long[] keys) ->
          keys == null ? null : OrderedLongs.decode(type, keys);
      case KeySummary.Unknown _, KeySummary.Hashed _ -> null;
    };
  }

  private static KeySummary forEngine(Type type, Column column) {
    byte[] nulls = column.nulls();
    int[] present = nulls == null ? null : Positions.where(nulls, false);
    Column keys = present == null ? column : column.take(present, present.length);
    if (keys.size() == 0) {
      return KeySummary.EMPTY;
    }
    return switch (type) {
      case Type.Int _,
          Type.Decimal _,
          Type.Date _,
          Type.Date32 _,
          Type.DateTime _,
          Type.DateTime64 _ ->
          type.width() <= Long.BYTES ? integers(OrderedLongs.encode(type, keys)) : few(type, keys);
      case Type.Text _, Type.FixedString _, Type.Uuid _ -> few(type, keys);
      // Among these are the floats, whose equality is not ClickHouse's.
      default -> KeySummary.UNKNOWN;
    };
  }

  private static KeySummary merge(KeySummary one, KeySummary other) {
    if (one instanceof KeySummary.Empty || other instanceof KeySummary.Empty) {
      return one instanceof KeySummary.Empty ? other : one;
    }
    if (one instanceof KeySummary.Integers a && other instanceof KeySummary.Integers b) {
      return a.keys() == null || b.keys() == null
          ? new KeySummary.Integers(
              Math.min(a.least(), b.least()), Math.max(a.most(), b.most()), null)
          : integers(Longs.concat(a.keys(), b.keys()));
    }
    if (one instanceof KeySummary.Few a && other instanceof KeySummary.Few b) {
      Set<Value> keys = new HashSet<>(a.keys());
      keys.addAll(b.keys());
      return new KeySummary.Few(keys);
    }
    return KeySummary.UNKNOWN;
  }

  static byte[] encode(Type type, KeySummary summary) {
    return switch (summary) {
      case KeySummary.Unknown _ -> new byte[] {UNKNOWN};
      case KeySummary.Empty _ -> new byte[] {EMPTY};
      case KeySummary.Integers integers -> encode(integers);
      case KeySummary.Hashed(KeySummary bounds, BloomFilter(long[] words)) -> {
        byte[] rest = encode(type, bounds);
        ByteBuffer output =
            ByteBuffer.allocate(1 + Integer.BYTES + Long.BYTES * words.length + rest.length);
        output.put(HASHED).putInt(words.length).asLongBuffer().put(words);
        yield output.put(output.capacity() - rest.length, rest).array();
      }
      case KeySummary.Few(Set<Value> keys) -> {
        Block block = new Block(List.of(Columns.of(type, List.copyOf(keys))), keys.size());
        ByteBuffer encoded = NativeWriter.encode(List.of(new Field("key", type)), block);
        yield ByteBuffer.allocate(1 + encoded.remaining()).put(NATIVE).put(encoded).array();
      }
    };
  }

  static KeySummary decode(Type type, byte[] encoded) {
    ByteBuffer input = ByteBuffer.wrap(encoded);
    byte form = input.get();
    return switch (form) {
      case UNKNOWN -> KeySummary.UNKNOWN;
      case EMPTY -> KeySummary.EMPTY;
      case HASHED -> {
        long[] words = new long[input.getInt()];
        input.asLongBuffer().get(words);
        byte[] rest =
            Arrays.copyOfRange(
                encoded, input.position() + Long.BYTES * words.length, encoded.length);
        yield new KeySummary.Hashed(decode(type, rest), new BloomFilter(words));
      }
      case NATIVE -> few(type, NativeReader.read(input).block().column(0));
      default -> decodeIntegers(form, input);
    };
  }

  private static KeySummary few(Type type, Column keys) {
    if (keys.size() > MOST_OTHER_ROWS || keys.bytes() > MOST_OTHER_BYTES) {
      return KeySummary.UNKNOWN;
    }
    return new KeySummary.Few(
        IntStream.range(0, keys.size())
            .mapToObj(row -> Columns.valueAt(type, keys, row))
            .collect(Collectors.toSet()));
  }

  private static KeySummary integers(long[] values) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (long value : values) {
      least = value < least ? value : least;
      most = value > most ? value : most;
    }
    long[] keys = values.length > MOST_INTEGER_ROWS ? null : distinct(values, least, most);
    return new KeySummary.Integers(
        least, most, keys == null || keys.length > MOST_INTEGERS ? null : keys);
  }

  private static long[] distinct(long[] values, long least, long most) {
    if (fitsBitmap(least, most)) {
      return keys(bitmap(values, least), least);
    }
    long[] sorted = values.clone();
    Arrays.sort(sorted);
    int count = 1;
    for (long value : sorted) {
      if (value != sorted[count - 1]) {
        sorted[count++] = value;
      }
    }
    return Arrays.copyOf(sorted, count);
  }

  private static byte[] encode(KeySummary.Integers integers) {
    long[] keys = integers.keys();
    RoaringBitmap bitmap =
        keys != null && fitsBitmap(integers.least(), integers.most())
            ? bitmap(keys, integers.least())
            : null;
    int keyBytes =
        bitmap != null
            ? bitmap.serializedSizeInBytes()
            : keys != null ? Long.BYTES * keys.length : 0;
    ByteBuffer output = ByteBuffer.allocate(1 + 2 * Long.BYTES + keyBytes);
    output.put(bitmap != null ? BITMAP : keys != null ? LONGS : RANGE);
    output.putLong(integers.least()).putLong(integers.most());
    if (bitmap != null) {
      bitmap.serialize(output);
    } else if (keys != null) {
      output.asLongBuffer().put(keys);
    }
    return output.array();
  }

  private static KeySummary decodeIntegers(byte form, ByteBuffer input) {
    long least = input.getLong();
    long most = input.getLong();
    long[] keys = null;
    if (form == BITMAP) {
      keys = keys(new ImmutableRoaringBitmap(input).toRoaringBitmap(), least);
    } else if (form == LONGS) {
      keys = new long[input.remaining() / Long.BYTES];
      input.asLongBuffer().get(keys);
    }
    return new KeySummary.Integers(least, most, keys);
  }

  private static boolean fitsBitmap(long least, long most) {
    return (most - least) >>> Integer.SIZE == 0;
  }

  /** Encodes the keys as offsets from the smallest. */
  private static RoaringBitmap bitmap(long[] keys, long least) {
    int[] distances = new int[keys.length];
    for (int index = 0; index < keys.length; index++) {
      distances[index] = (int) (keys[index] - least);
    }
    return RoaringBitmap.bitmapOfUnordered(distances);
  }

  private static long[] keys(RoaringBitmap bitmap, long least) {
    int[] distances = bitmap.toArray();
    long[] keys = new long[distances.length];
    for (int index = 0; index < keys.length; index++) {
      keys[index] = least + Integer.toUnsignedLong(distances[index]);
    }
    return keys;
  }
}
