package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.worker.vector.BytesBuilder;
import dev.weft.worker.vector.Positions;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * MIN or MAX of strings. The best short one lies in the state, in big-endian words that end in its
 * length plus one, and so moves with its group at no further cost. Longer ones go to a {@link
 * ChosenValue}.
 */
record TextExtreme(int offset, boolean greatest, ChosenValue longer) implements Accumulator.Inline {
  static final int WORDS = 3;

  private static final int LONGEST = WORDS * Long.BYTES - 1;
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  @Override
  public int words() {
    return WORDS + longer.words();
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    BytesColumn texts = (BytesColumn) arguments.column(0).flat();
    byte[] data = texts.data();
    int[] skipped = null;
    int count = 0;
    for (int row = 0; row < texts.size(); row++) {
      int start = texts.offsets()[row];
      int length = texts.length(row);
      if (length <= LONGEST) {
        offer(
            states,
            groups[row] + offset,
            word(data, start, length),
            word(data, start + Long.BYTES, length - Long.BYTES),
            word(data, start + 2 * Long.BYTES, length - 2 * Long.BYTES) | (length + 1));
      } else {
        skipped = skipped == null ? new int[texts.size()] : skipped;
        skipped[count++] = row;
      }
    }
    if (skipped != null) {
      longer.add(
          states,
          Positions.take(groups, Arrays.copyOf(skipped, count)),
          new Block(List.of(texts.take(skipped, count)), count));
    }
  }

  @Override
  public void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (int index = 0; index < count; index++) {
      int source = sources[index] + offset;
      if (others[source + 2] != 0) {
        offer(
            states, groups[index] + offset, others[source], others[source + 1], others[source + 2]);
      }
    }
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    BytesColumn others =
        longer.bytes() == 0 ? null : (BytesColumn) longer.result(states, groups, count).flat();
    BytesBuilder best = new BytesBuilder(count);
    byte[] own = new byte[WORDS * Long.BYTES];
    byte[] nulls = null;
    for (int index = 0; index < count; index++) {
      for (int word = 0; word < WORDS; word++) {
        WORD.set(own, word * Long.BYTES, states[groups[index] + offset + word]);
      }
      int length = own[LONGEST] - 1;
      if (others != null
          && !others.nullAt(index)
          && (length < 0
              || greatest
                  == Arrays.compareUnsigned(
                          others.data(),
                          others.offsets()[index],
                          others.offsets()[index + 1],
                          own,
                          0,
                          length)
                      > 0)) {
        best.append(others, index);
      } else if (length >= 0) {
        best.append(own, 0, length);
      } else {
        nulls = nulls == null ? new byte[count] : nulls;
        nulls[index] = 1;
      }
      best.endRow();
    }
    return best.build().withNulls(nulls);
  }

  private void offer(long[] states, int state, long first, long second, long third) {
    int order =
        first != states[state]
            ? Long.compareUnsigned(first, states[state])
            : second != states[state + 1]
                ? Long.compareUnsigned(second, states[state + 1])
                : Long.compareUnsigned(third, states[state + 2]);
    if (states[state + 2] == 0 || (greatest ? order > 0 : order < 0)) {
      states[state] = first;
      states[state + 1] = second;
      states[state + 2] = third;
    }
  }

  /** Up to eight bytes, followed by zeros. */
  private static long word(byte[] data, int from, int length) {
    if (length <= 0) {
      return 0;
    }
    if (from <= data.length - Long.BYTES) {
      return (long) WORD.get(data, from)
          & (-1L << (Long.SIZE - Byte.SIZE * Math.min(length, Long.BYTES)));
    }
    long word = 0;
    for (int index = 0; index < length; index++) {
      word |= (data[from + index] & 0xFFL) << (Long.SIZE - Byte.SIZE * (index + 1));
    }
    return word;
  }
}
