package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.worker.vector.Ordering;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Finds each row's frame among the sorted rows. */
record Frames(Block sorted, List<Type> types, List<SortKey> order, Runs partitions, Runs peers) {
  /** For each row, the first row of its frame. */
  IntUnaryOperator starts(WindowCall.Frame frame) {
    return edge(frame.start(), false);
  }

  /** For each row, the first row after its frame. It may lie before the start. */
  IntUnaryOperator ends(WindowCall.Frame frame) {
    return edge(frame.end(), true);
  }

  private IntUnaryOperator edge(WindowCall.Bound bound, boolean end) {
    IntUnaryOperator peerEdge = end ? peers::end : peers::start;
    return switch (bound) {
      case WindowCall.Bound.Unbounded _ -> end ? partitions::end : partitions::start;
      case WindowCall.Bound.Peer _ -> peerEdge;
      case WindowCall.Bound.Rows(long distance) -> {
        long shift = Math.clamp(distance, Integer.MIN_VALUE, Integer.MAX_VALUE) + (end ? 1L : 0L);
        yield row -> Math.clamp(row + shift, partitions.start(row), partitions.end(row));
      }
      case WindowCall.Bound.Range(int key, int limit) -> {
        Column keys = sorted.column(key);
        Column limits = sorted.column(limit);
        Ordering ordering = Ordering.of(types.get(key));
        yield row ->
            keys.nullAt(row) || limits.nullAt(row)
                ? peerEdge.applyAsInt(row)
                : search(keys, limits, ordering, row, end);
      }
    };
  }

  /**
   * The first row of the partition whose key sorts after the row's limit, or as a start ties with
   * it.
   */
  private int search(Column keys, Column limits, Ordering ordering, int row, boolean end) {
    SortKey sortKey = order.getFirst();
    int low = partitions.start(row);
    int high = partitions.end(row);
    while (low < high) {
      int middle = (low + high) >>> 1;
      int comparison;
      if (keys.nullAt(middle)) {
        comparison = sortKey.nullsFirst() ? -1 : 1;
      } else {
        comparison = ordering.compare(keys, middle, limits, row) * (sortKey.descending() ? -1 : 1);
      }
      if (comparison < 0 || (end && comparison == 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
