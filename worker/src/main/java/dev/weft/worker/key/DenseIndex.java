package dev.weft.worker.key;

import dev.weft.block.Block;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.OrderedLongs;
import java.util.List;
import java.util.Optional;

/**
 * A perfect index of dense integer keys: a bitmap over their range, with a rank. A key's number is
 * the count of set bits before its own. Six million values take about a megabyte, so lookups stay
 * in the cache.
 */
public final class DenseIndex implements KeyIndex {
  /** At 12 bytes for 64 values, a key then takes no more than it would in a hash table. */
  private static final long MOST_VALUES_PER_KEY = 256;

  /** A range that is cheap however few keys it has. */
  private static final long SMALL_RANGE = 1 << 18;

  private final Type type;
  private final long least;
  private final long[] bits;
  private final int[] keysBefore;
  private final int size;

  private DenseIndex(Type type, long[] keys, long least, long span, Reservation memory) {
    this.type = type;
    this.least = least;
    bits = memory.longs(span / Long.SIZE + 1);
    keysBefore = memory.ints(bits.length);
    for (long key : keys) {
      bits[(int) ((key - least) >>> 6)] |= 1L << (key - least);
    }
    int count = 0;
    for (int word = 0; word < bits.length; word++) {
      keysBefore[word] = count;
      count += Long.bitCount(bits[word]);
    }
    size = count;
  }

  /** An index of the keys, if they are dense integers of a type that has no NULL. */
  public static Optional<KeyIndex> of(List<Type> types, Block keys, Reservation memory) {
    if (types.size() != 1 || keys.rows() == 0) {
      return Optional.empty();
    }
    Type type = types.getFirst();
    if (type.allowsNull() || type instanceof Type.Floating || !OrderedLongs.supports(type)) {
      return Optional.empty();
    }
    long[] values = Columns.widen(type, keys.column(0));
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (long value : values) {
      least = value < least ? value : least;
      most = value > most ? value : most;
    }
    long span = most - least;
    return span >= 0 && span <= Math.max(SMALL_RANGE, MOST_VALUES_PER_KEY * values.length)
        ? Optional.of(new DenseIndex(type, values, least, span, memory))
        : Optional.empty();
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int[] find(Block keys) {
    long[] values = Columns.widen(type, keys.column(0));
    int[] numbers = new int[values.length];
    for (int row = 0; row < values.length; row++) {
      long offset = values[row] - least;
      long word = offset >>> 6;
      int number = ABSENT;
      if (word < bits.length) {
        // The key's own bit becomes the sign, with the bits of smaller keys below it.
        long upToKey = bits[(int) word] << ~offset;
        number = (keysBefore[(int) word] + Long.bitCount(upToKey) - 1) | (int) ~(upToKey >> 63);
      }
      numbers[row] = number;
    }
    return numbers;
  }
}
