package dev.weft.worker.key;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes keys of any types as runs of longs that are equal exactly where the keys are, and decodes
 * them. All NaNs are one key, as are 0 and -0. A key holds no pointer, so it can be copied to
 * another table or to disk. For one thread.
 *
 * <pre>
 * [{@link KeyHeader}] [the bits of all {@link NumberField}s] ... [{@link StringField}] ...
 * </pre>
 */
public final class KeyCodec {
  /** Takes some rows' keys, which are overwritten once it returns. */
  @FunctionalInterface
  public interface BatchConsumer {
    /** The key of row {@code from + i} starts at {@code words[starts[i]]}. */
    void accept(long[] words, int[] starts, int from, int count);
  }

  /** Few enough that a batch stays in the first-level cache from one pass to the next. */
  private static final int BATCH_ROWS = 512;

  private final List<Type> types;
  private final Reservation memory;

  /** For each column; null for one that is encoded as a string. */
  private final @Nullable NumberField[] numbers;

  private final int numberWords;
  private final int[] starts = new int[BATCH_ROWS];
  private final int[] cursors = new int[BATCH_ROWS];
  private final long[] hashes = new long[BATCH_ROWS];
  private final long[] packed = new long[BATCH_ROWS];
  private long[] words = {};

  public KeyCodec(List<Type> types, Reservation memory) {
    this.types = types;
    this.memory = memory;
    BitLayout layout = new BitLayout();
    numbers = new @Nullable NumberField[types.size()];
    for (int column = 0; column < numbers.length; column++) {
      Type type = types.get(column);
      numbers[column] =
          type.width() == 0 || type.bare() instanceof Type.FixedString
              ? null
              : new NumberField(type, layout);
    }
    numberWords = layout.words();
  }

  /**
   * Whether {@link #decode} gives values of this type back. Floats, and the nested types that may
   * hold them, lose the sign of a zero.
   */
  public static boolean restores(Type type) {
    Type bare = type.bare();
    return !(bare instanceof Type.Floating
        || bare instanceof Type.Array
        || bare instanceof Type.Map
        || bare instanceof Type.Tuple);
  }

  /** Whether every key is a header and one word. */
  public boolean isOneWord() {
    return numberWords == 1 && !Arrays.asList(numbers).contains(null);
  }

  public void encode(Block keys, BatchConsumer consumer) {
    long[][] values = new long[numbers.length][];
    List<StringField> strings = new ArrayList<>();
    for (int column = 0; column < numbers.length; column++) {
      if (numbers[column] == null) {
        strings.add(new StringField(types.get(column), keys.column(column)));
      } else {
        values[column] = KeyTable.words(types.get(column), keys.column(column));
      }
    }
    for (int from = 0; from < keys.rows(); from += BATCH_ROWS) {
      int count = Math.min(BATCH_ROWS, keys.rows() - from);
      if (isOneWord()) {
        pack(0, keys, values, from, count);
        writeOneWord(count);
      } else {
        layOut(strings, from, count);
        Arrays.fill(hashes, 0, count, 0);
        for (int word = 0; word < numberWords; word++) {
          pack(word, keys, values, from, count);
          writePacked(1 + word, count);
        }
        for (StringField string : strings) {
          string.write(from, count, words, cursors, hashes);
        }
        writeHeaders(count);
      }
      consumer.accept(words, starts, from, count);
    }
  }

  /** The columns of the keys at these addresses, without those whose types it does not restore. */
  public List<Column> decode(long[] source, int[] addresses, int count) {
    int[] positions = new int[count];
    for (int row = 0; row < count; row++) {
      positions[row] = addresses[row] + 1 + numberWords;
    }
    List<Column> columns = new ArrayList<>();
    for (int column = 0; column < numbers.length; column++) {
      NumberField field = numbers[column];
      Column values =
          field == null
              ? StringField.read(types.get(column), source, positions, count)
              : field.read(source, addresses, count);
      if (restores(types.get(column))) {
        columns.add(values);
      }
    }
    return columns;
  }

  /** Finds where each key starts, and puts its cursor where its strings do. */
  private void layOut(List<StringField> strings, int from, int count) {
    int fixed = 1 + numberWords;
    Arrays.fill(cursors, 0, count, fixed);
    for (StringField string : strings) {
      string.measure(from, count, cursors);
    }
    long total = 0;
    for (int index = 0; index < count; index++) {
      int length = cursors[index];
      starts[index] = (int) total;
      cursors[index] = (int) total + fixed;
      total += Integer.toUnsignedLong(length);
    }
    if (total > KeyHeader.MOST_WORDS) {
      throw new WeftException(
          ErrorCode.MEMORY_LIMIT_EXCEEDED,
          "The grouping keys of one block would exceed 2 GiB; lower mpp_block_rows");
    }
    words = memory.ensure(words, total);
  }

  private void pack(int word, Block keys, long[][] values, int from, int count) {
    Arrays.fill(packed, 0, count, 0);
    for (int column = 0; column < numbers.length; column++) {
      NumberField field = numbers[column];
      if (field != null) {
        field.pack(word, values[column], keys.column(column).nulls(), from, count, packed);
      }
    }
  }

  /** The commonest keys need one pass instead of three. */
  private void writeOneWord(int count) {
    words = memory.ensure(words, 2L * count);
    long[] target = words;
    for (int index = 0; index < count; index++) {
      starts[index] = 2 * index;
      target[2 * index] = KeyHeader.of(Hashing.mix(0, packed[index]), 2);
      target[2 * index + 1] = packed[index];
    }
  }

  private void writePacked(int word, int count) {
    long[] target = words;
    for (int index = 0; index < count; index++) {
      target[starts[index] + word] = packed[index];
      hashes[index] = Hashing.mix(hashes[index], packed[index]);
    }
  }

  private void writeHeaders(int count) {
    long[] target = words;
    for (int index = 0; index < count; index++) {
      target[starts[index]] = KeyHeader.of(hashes[index], cursors[index] - starts[index]);
    }
  }
}
