package dev.weft.worker.sort;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.RowBuffer;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Workspace;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sort and top-N. Whenever it holds twice as many rows as the limit, it keeps the best and from
 * then on admits only rows that beat the worst of them. When memory is short, it spills a sorted
 * run.
 */
public final class Sort implements Operator {
  /** Below this, trimming would be too frequent to pay. */
  private static final int LEAST_ROWS_TO_TRIM = 1024;

  private final Operator input;
  private final RowOrder order;
  private final long limit;
  private final List<Type> types;
  private final List<SortKey> keys;
  private final Workspace space;
  private final Reservation memory;
  private final RowBuffer buffer;
  private @Nullable Block worstKept;
  private @Nullable Block all;
  private int[] positions = {};
  private int given;
  private @Nullable SortedRuns runs;
  private boolean merging;

  public Sort(Operator input, List<Type> types, List<SortKey> keys, long limit, Workspace space) {
    this.input = input;
    this.order = new RowOrder(types, keys);
    this.limit = limit;
    this.types = types;
    this.keys = keys;
    this.space = space;
    this.memory = space.reservation("a sort");
    this.buffer = new RowBuffer(types, this.memory);
  }

  @Override
  public Step next() {
    if (limit == 0) {
      return Step.END;
    }
    if (merging) {
      return requireNonNull(runs).next();
    }
    if (all == null) {
      Step step = input.next();
      if (step instanceof Step.Rows(Block block)) {
        add(block);
        return Step.AGAIN;
      }
      if (step instanceof Step.Wait) {
        return step;
      }
      if (runs != null) {
        spill();
        merging = true;
        return Step.AGAIN;
      }
      all = buffer.drain();
      positions = best(all);
      memory.settle();
    }
    int count = Math.min(space.blockRows(), positions.length - given);
    given += count;
    return count == 0
        ? Step.END
        : Step.of(all.take(Arrays.copyOfRange(positions, given - count, given), count));
  }

  private void add(Block block) {
    Block admitted = worstKept == null ? block : better(order.comparable(block), worstKept);
    if (admitted.rows() == 0) {
      return;
    }
    Block flat = RowBuffer.flat(admitted);
    if (!space.admits(memory, buffer.bytesWith(flat, order.workingBytes()))) {
      spill();
    }
    buffer.add(flat);
    if (buffer.rows() >= LEAST_ROWS_TO_TRIM && buffer.rows() / 2 >= limit) {
      Block held = buffer.drain();
      int[] best = best(held);
      Block kept = held.take(best, best.length);
      memory.clear();
      buffer.add(kept);
      worstKept = kept.slice(kept.rows() - 1, 1);
    }
  }

  private void spill() {
    if (runs == null) {
      runs = new SortedRuns(types, keys, limit, space);
    }
    if (buffer.rows() > 0) {
      Block held = buffer.drain();
      runs.add(held, best(held));
    }
    memory.clear();
  }

  private Block better(Block block, Block bound) {
    long boundPrefix = order.prefixes(bound)[0];
    long[] prefixes = order.prefixes(block);
    int[] admitted = new int[block.rows()];
    int count = 0;
    for (int row = 0; row < prefixes.length; row++) {
      if (prefixes[row] < boundPrefix
          || (prefixes[row] == boundPrefix && order.compare(block, row, bound, 0) < 0)) {
        admitted[count++] = row;
      }
    }
    return block.take(admitted, count);
  }

  private int[] best(Block block) {
    memory.grow(order.workingBytes() * block.rows());
    int[] sorted = order.sort(block);
    memory.shrink((order.workingBytes() - Integer.BYTES) * block.rows());
    return limit < sorted.length ? Arrays.copyOf(sorted, (int) limit) : sorted;
  }

  @Override
  public void close() {
    buffer.clear();
    all = null;
    positions = new int[0];
    memory.clear();
    input.close();
    if (runs != null) {
      runs.close();
    }
  }
}
