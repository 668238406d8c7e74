package dev.weft.worker.window;

import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Finds each row's frame among the sorted rows. */
record Frames(Pages pages, List<SortKey> order, Runs partitions, Runs peers) {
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
      case WindowCall.Bound.Range range -> {
        RangeEdge edge = new RangeEdge(pages, range, order.getFirst(), end);
        yield row ->
            edge.isNull(row)
                ? peerEdge.applyAsInt(row)
                : edge.search(row, partitions.start(row), partitions.end(row));
      }
    };
  }
}
