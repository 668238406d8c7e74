package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.worker.aggregate.Aggregator;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A segment tree, which aggregates any range of rows in logarithmic time. Level 0 holds the
 * aggregate of each row, and each further level merges {@link #FANOUT} nodes of the one below. A
 * range is the merge of its ragged ends on each level.
 */
final class SegmentTree {
  private static final int FANOUT = 4;

  private final List<Column> levels = new ArrayList<>();

  /** The scratch reservation is cleared. */
  SegmentTree(
      AggregateCall call, Block rows, List<Type> types, Reservation memory, Reservation scratch) {
    Block nodes = rows;
    Aggregator aggregator = new Aggregator(call, types, scratch);
    for (int fanout = 1; levels.isEmpty() || nodes.rows() >= FANOUT; fanout = FANOUT) {
      int size = Math.ceilDiv(nodes.rows(), fanout);
      int[] parents = scratch.ints(nodes.rows());
      for (int node = 0; node < parents.length; node++) {
        parents[node] = node / fanout;
      }
      aggregator.add(parents, size, nodes);
      Column level = aggregator.result(size);
      scratch.clear();
      memory.grow(level.bytes());
      levels.add(level);
      nodes = new Block(List.of(level), size);
      aggregator = new Aggregator(merging(call), List.of(call.type()), scratch);
    }
  }

  /** Returns the aggregate call that merges partial results of {@code call}. */
  static AggregateCall merging(AggregateCall call) {
    AggregateCall.Function function =
        switch (call.function()) {
          case COUNT -> AggregateCall.Function.SUM_OF_COUNTS;
          case MOMENTS -> AggregateCall.Function.MERGED_MOMENTS;
          case SUM_OF_COUNTS, SUM, MIN, MAX, ANY_VALUE, MERGED_MOMENTS -> call.function();
        };
    return new AggregateCall(function, List.of(0), null, call.type());
  }

  /**
   * Aggregates the ranges at indexes {@code from} up to {@code to} into the groups of those
   * numbers. It overwrites the ranges.
   */
  void fold(int[] lows, int[] highs, int from, int to, Aggregator merger) {
    int[] nodes = new int[2 * FANOUT * (to - from)];
    int[] owners = new int[nodes.length];
    boolean unfinished = true;
    for (int height = 0; unfinished && height < levels.size(); height++) {
      Column level = levels.get(height);
      unfinished = false;
      int size = 0;
      for (int range = from; range < to; range++) {
        int low = lows[range];
        int high = highs[range];
        while (low < high && low % FANOUT != 0) {
          owners[size] = range;
          nodes[size++] = low++;
        }
        while (low < high && high % FANOUT != 0) {
          owners[size] = range;
          nodes[size++] = --high;
        }
        lows[range] = low / FANOUT;
        highs[range] = high / FANOUT;
        unfinished |= low < high;
      }
      merger.add(
          Arrays.copyOf(owners, size), to, new Block(List.of(level.take(nodes, size)), size));
    }
  }
}
