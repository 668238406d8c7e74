package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.OrderedLongs;
import java.util.Arrays;

/** MIN or MAX of values that fit a long. */
final class NarrowExtreme implements Accumulator {
  private final Type type;
  private final boolean greatest;
  private final Reservation memory;
  private long[] best = {};
  private byte[] seen = {};

  NarrowExtreme(Type type, boolean greatest, Reservation memory) {
    this.type = type;
    this.greatest = greatest;
    this.memory = memory;
  }

  @Override
  public void ensure(int groups) {
    best = memory.ensure(best, groups);
    seen = memory.ensure(seen, groups);
  }

  @Override
  public void add(int[] groups, Block arguments) {
    long[] values = OrderedLongs.encode(type, arguments.column(0));
    for (int row = 0; row < groups.length; row++) {
      int group = groups[row];
      long held = seen[group] == 0 ? values[row] : best[group];
      best[group] = greatest ? Math.max(held, values[row]) : Math.min(held, values[row]);
      seen[group] = 1;
    }
  }

  @Override
  public Column result(int from, int count) {
    return OrderedLongs.decode(type, Arrays.copyOfRange(best, from, from + count))
        .withNulls(Accumulator.unseen(seen, from, count));
  }
}
