package dev.weft.worker.key;

import dev.weft.block.column.BytesColumn;
import dev.weft.worker.memory.Reservation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A hash table that assigns dense ids to strings, which it stores end to end in one array. */
final class BytesTable extends TaggedCells {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] stored = {};
  private int[] offsets;
  private @Nullable BytesColumn knownDictionary;
  private int[] knownEntries = {};

  BytesTable(Reservation memory) {
    super(memory);
    offsets = memory.ints(1);
  }

  /**
   * Inserts dictionary-encoded rows. Each entry is looked up once, for as long as the same
   * dictionary keeps coming.
   */
  @SuppressWarnings("ReferenceEquality") // Columns never change.
  long[] insert(BytesColumn dictionary, int[] ids) {
    if (dictionary != knownDictionary) {
      knownDictionary = dictionary;
      knownEntries = memory.ensure(knownEntries, dictionary.size());
      Arrays.fill(knownEntries, 0, dictionary.size(), KeyTable.ABSENT);
    }
    long[] numbers = new long[ids.length];
    for (int row = 0; row < ids.length; row++) {
      if (knownEntries[ids[row]] == KeyTable.ABSENT) {
        knownEntries[ids[row]] = number(dictionary, ids[row], true);
      }
      numbers[row] = knownEntries[ids[row]];
    }
    return numbers;
  }

  int number(BytesColumn column, int row, boolean insert) {
    byte[] data = column.data();
    int from = column.offsets()[row];
    int to = column.offsets()[row + 1];
    long hash = hash(data, from, to);
    int cell = firstCell(hash);
    for (; cells[cell] != 0; cell = nextCell(cell)) {
      int number = (int) cells[cell] - 1;
      if (tagMatches(cells[cell], hash)
          && Arrays.equals(data, from, to, stored, offsets[number], offsets[number + 1])) {
        return number;
      }
    }
    if (!insert) {
      return KeyTable.ABSENT;
    }
    int end = offsets[size()];
    stored = memory.ensure(stored, (long) end + to - from);
    offsets = memory.ensure(offsets, size() + 2L);
    System.arraycopy(data, from, stored, end, to - from);
    offsets[size() + 1] = end + to - from;
    return occupy(cell, hash);
  }

  private static long hash(byte[] data, int from, int to) {
    long hash = (long) (to - from) << 56;
    if (to - from < Long.BYTES) {
      long word = 0;
      for (int index = from; index < to; index++) {
        word = (word << Byte.SIZE) | (data[index] & 0xFF);
      }
      return Hashing.mix(hash, word);
    }
    for (int index = from; index < to - Long.BYTES; index += Long.BYTES) {
      hash = Hashing.mix(hash, (long) WORD.get(data, index));
    }
    return Hashing.mix(hash, (long) WORD.get(data, to - Long.BYTES));
  }
}
