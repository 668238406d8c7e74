package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.WindowCall;
import dev.weft.worker.aggregate.Aggregator;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * An aggregate over any frames, in logarithmic time for each. Level 0 of a tree holds the aggregate
 * of each row, and each further level merges {@link #FANOUT} nodes of the one below. A frame is the
 * merge of its ragged ends on each level.
 */
final class FrameAggregate implements WindowFunction {
  private static final int FANOUT = 4;

  private final AggregateCall merging;
  private final IntUnaryOperator starts;
  private final IntUnaryOperator ends;
  private final Reservation scratch;
  private final List<Column> levels = new ArrayList<>();

  /** The scratch reservation is cleared after each use. */
  FrameAggregate(
      WindowCall.Aggregated aggregated, Frames frames, Reservation memory, Reservation scratch) {
    AggregateCall call = aggregated.call();
    this.merging = new AggregateCall(merger(call.function()), List.of(0), null, call.type());
    this.starts = frames.starts(aggregated.frame());
    this.ends = frames.ends(aggregated.frame());
    this.scratch = scratch;
    Block nodes = frames.sorted();
    Aggregator aggregator = new Aggregator(call, frames.types(), scratch);
    for (int fanout = 1; levels.isEmpty() || nodes.rows() >= FANOUT; fanout = FANOUT) {
      int size = Math.ceilDiv(nodes.rows(), fanout);
      int[] parents = scratch.ints(nodes.rows());
      for (int node = 0; node < parents.length; node++) {
        parents[node] = node / fanout;
      }
      aggregator.add(parents, size, nodes);
      Column level = aggregator.result(0, size);
      scratch.clear();
      memory.grow(level.bytes());
      levels.add(level);
      nodes = new Block(List.of(level), size);
      aggregator = new Aggregator(merging, List.of(call.type()), scratch);
    }
  }

  @Override
  public Column compute(int from, int count) {
    int[] lows = new int[count];
    int[] highs = new int[count];
    int[] frameOfRow = new int[count];
    int frames = 0;
    for (int index = 0; index < count; index++) {
      int low = starts.applyAsInt(from + index);
      int high = ends.applyAsInt(from + index);
      if (frames == 0 || low != lows[frames - 1] || high != highs[frames - 1]) {
        lows[frames] = low;
        highs[frames++] = high;
      }
      frameOfRow[index] = frames - 1;
    }
    Aggregator aggregator = new Aggregator(merging, List.of(merging.type()), scratch);
    int[] nodes = new int[2 * FANOUT * frames];
    int[] owners = new int[nodes.length];
    for (Column level : levels) {
      int size = 0;
      for (int frame = 0; frame < frames; frame++) {
        int low = lows[frame];
        int high = highs[frame];
        while (low < high && low % FANOUT != 0) {
          owners[size] = frame;
          nodes[size++] = low++;
        }
        while (low < high && high % FANOUT != 0) {
          owners[size] = frame;
          nodes[size++] = --high;
        }
        lows[frame] = low / FANOUT;
        highs[frame] = high / FANOUT;
      }
      aggregator.add(
          Arrays.copyOf(owners, size), frames, new Block(List.of(level.take(nodes, size)), size));
    }
    Column result = aggregator.result(0, frames).take(frameOfRow, count);
    scratch.clear();
    return result;
  }

  private static AggregateCall.Function merger(AggregateCall.Function function) {
    return switch (function) {
      case COUNT -> AggregateCall.Function.SUM_OF_COUNTS;
      case MOMENTS -> AggregateCall.Function.MERGED_MOMENTS;
      case SUM_OF_COUNTS, SUM, MIN, MAX, ANY_VALUE, MERGED_MOMENTS -> function;
    };
  }
}
