package dev.weft.worker.window;

import com.google.common.base.Suppliers;
import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Concatenation;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.WindowCall;
import dev.weft.worker.aggregate.Aggregator;
import dev.weft.worker.memory.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * An aggregate over any frames. A frame is the merge of its part in the page where it starts, its
 * part in the page where it ends, and the totals of the pages between.
 */
final class FrameAggregate implements WindowFunction {
  private final Pages pages;
  private final AggregateCall merging;
  private final IntUnaryOperator starts;
  private final IntUnaryOperator ends;
  private final Reservation scratch;
  private final IntFunction<SegmentTree> trees;
  private final Supplier<SegmentTree> ofTotals;

  FrameAggregate(WindowCall.Aggregated aggregated, Frames frames) {
    AggregateCall call = aggregated.call();
    pages = frames.pages();
    merging = SegmentTree.merging(call);
    starts = frames.starts(aggregated.frame());
    ends = frames.ends(aggregated.frame());
    scratch = pages.reservation();
    Reservation building = pages.reservation();
    trees =
        pages.cached(
            (page, memory) ->
                new SegmentTree(call, pages.block(page), pages.types(), memory, building));
    Reservation memory = pages.reservation();
    List<Column> totals = new ArrayList<>();
    if (pages.onDisk()) {
      pages.onPage(
          page -> {
            Aggregator total = new Aggregator(call, pages.types(), scratch);
            total.add(new int[pages.block(page).rows()], 1, pages.block(page));
            totals.add(total.result(1));
            scratch.clear();
          });
    }
    ofTotals =
        Suppliers.memoize(
            () ->
                new SegmentTree(
                    merging,
                    new Block(List.of(Concatenation.of(totals)), totals.size()),
                    List.of(call.type()),
                    memory,
                    building));
  }

  @Override
  public Column compute(int from, int count) {
    int[] lows = new int[count];
    int[] highs = new int[count];
    int[] frameOfRow = new int[count];
    int frames = 0;
    for (int index = 0; index < count; index++) {
      int low = starts.applyAsInt(from + index);
      int high = Math.max(low, ends.applyAsInt(from + index));
      if (frames == 0 || low != lows[frames - 1] || high != highs[frames - 1]) {
        lows[frames] = low;
        highs[frames++] = high;
      }
      frameOfRow[index] = frames - 1;
    }
    Aggregator merger = new Aggregator(merging, List.of(merging.type()), scratch);
    if (pages.onDisk()) {
      foldAcrossPages(lows, highs, frames, merger);
    } else {
      trees.apply(0).fold(lows, highs, 0, frames, merger);
    }
    Column result = merger.result(frames).take(frameOfRow, count);
    scratch.clear();
    return result;
  }

  private void foldAcrossPages(int[] lows, int[] highs, int frames, Aggregator merger) {
    int[] headEnds = new int[frames];
    int[] tailStarts = new int[frames];
    int[] firstPages = new int[frames];
    int[] endPages = new int[frames];
    for (int frame = 0; frame < frames; frame++) {
      firstPages[frame] = Math.ceilDiv(lows[frame], pages.pageRows());
      endPages[frame] = Math.max(firstPages[frame], pages.pageOf(highs[frame]));
      headEnds[frame] = (int) Math.min(highs[frame], (long) firstPages[frame] * pages.pageRows());
      tailStarts[frame] = (int) Math.min(highs[frame], (long) endPages[frame] * pages.pageRows());
    }
    foldWithinPages(lows, headEnds, frames, merger);
    ofTotals.get().fold(firstPages, endPages, 0, frames, merger);
    foldWithinPages(tailStarts, highs, frames, merger);
  }

  /** No range leaves its page, and neighbours mostly share one. */
  private void foldWithinPages(int[] lows, int[] highs, int frames, Aggregator merger) {
    for (int from = 0, to; from < frames; from = to) {
      to = from + 1;
      if (lows[from] < highs[from]) {
        int page = pages.pageOf(lows[from]);
        for (to = from; to < frames && pages.pageOf(lows[to]) == page; to++) {
          lows[to] -= pages.firstRow(page);
          highs[to] -= pages.firstRow(page);
        }
        trees.apply(page).fold(lows, highs, from, to, merger);
      }
    }
  }
}
