package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.worker.vector.OrderedLongs;

/**
 * MIN or MAX of values that fit a long. The state is {@code [best][1 if seen]}, where the best is
 * transformed so that it is the greatest unsigned number, and an empty state loses to any value.
 */
record NarrowExtreme(int offset, Type type, boolean greatest) implements Accumulator.Inline {
  @Override
  public int words() {
    return 2;
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    long[] values = OrderedLongs.encode(type, arguments.column(0));
    long flip = flip();
    for (int row = 0, rows = arguments.rows(); row < rows; row++) {
      int state = groups[row] + offset;
      states[state] = greater(states[state], values[row] ^ flip);
      states[state + 1] = 1;
    }
  }

  @Override
  public void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (int index = 0; index < count; index++) {
      int state = groups[index] + offset;
      states[state] = greater(states[state], others[sources[index] + offset]);
      states[state + 1] |= others[sources[index] + offset + 1];
    }
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    byte[] nulls = Accumulator.unseen(states, groups, count, offset + 1);
    long[] best = new long[count];
    for (int index = 0; index < count; index++) {
      best[index] =
          nulls != null && nulls[index] != 0 ? 0 : states[groups[index] + offset] ^ flip();
    }
    return OrderedLongs.decode(type, best).withNulls(nulls);
  }

  private long flip() {
    return greatest ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  private static long greater(long left, long right) {
    return Math.max(left ^ Long.MIN_VALUE, right ^ Long.MIN_VALUE) ^ Long.MIN_VALUE;
  }
}
