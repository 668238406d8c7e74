package dev.weft.worker.window;

import com.google.common.base.Suppliers;
import dev.weft.block.column.Column;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.WindowCall;
import dev.weft.worker.aggregate.Aggregator;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Positions;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * An aggregate over frames that start with their partition, for rows in memory. Each row's state is
 * merged into the next one's, so any such frame's result is that of its last row.
 */
final class RunningAggregate implements WindowFunction {
  private final Frames frames;
  private final IntUnaryOperator ends;
  private final Supplier<Aggregator> totals;

  RunningAggregate(WindowCall.Aggregated aggregated, Frames frames) {
    this.frames = frames;
    ends = frames.ends(aggregated.frame());
    totals = Suppliers.memoize(() -> accumulate(aggregated.call()));
  }

  static boolean computes(WindowCall.Aggregated aggregated, Pages pages) {
    return aggregated.frame().start() instanceof WindowCall.Bound.Unbounded
        && !pages.onDisk()
        && new Aggregator(aggregated.call(), pages.types(), pages.reservation()).merges();
  }

  @Override
  public Column compute(int from, int count) {
    int empty = frames.pages().rows();
    int[] lastRows = new int[count];
    for (int index = 0; index < count; index++) {
      int end = ends.applyAsInt(from + index);
      lastRows[index] = end > frames.partitions().start(from + index) ? end - 1 : empty;
    }
    return totals.get().result(lastRows);
  }

  /** Makes a group for each row, and one more that stays empty. */
  private Aggregator accumulate(AggregateCall call) {
    Pages pages = frames.pages();
    int rows = pages.rows();
    Reservation memory = pages.reservation();
    Aggregator aggregator = new Aggregator(call, pages.types(), memory);
    aggregator.add(Positions.all(rows), rows + 1, pages.block(0));
    int[] later = memory.ints(rows);
    int[] earlier = memory.ints(rows);
    int count = 0;
    for (int row = 1; row < rows; row++) {
      later[count] = row;
      earlier[count] = row - 1;
      count += frames.partitions().start(row) < row ? 1 : 0;
    }
    aggregator.merge(later, earlier, count);
    memory.shrink(2L * Integer.BYTES * rows);
    return aggregator;
  }
}
