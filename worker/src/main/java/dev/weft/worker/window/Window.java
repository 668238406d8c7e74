package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.RowBuffer;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.sort.RowOrder;
import dev.weft.worker.spill.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The window operator: it takes whole partitions of sorted rows, and emits them with a column for
 * each call.
 */
public final class Window implements Operator {
  /**
   * The bytes for each row that partitions and peer groups take, and the most that one call takes.
   */
  private static final int RUN_BYTES = 16;

  private static final int CALL_BYTES = 64;

  private final PlanNode.Window plan;
  private final List<Type> types;
  private final List<SortKey> partitionKeys;
  private final List<SortKey> keys;
  private final Workspace space;
  private final Reservation memory;
  private final RowBuffer buffer;
  private final List<WindowFunction> functions = new ArrayList<>();

  /** The sorted input; null once it has ended. */
  private @Nullable Operator sorted;

  private @Nullable Pages pages;
  private int given;

  public Window(Operator sorted, PlanNode.Window plan, Workspace space) {
    this.plan = plan;
    this.space = space;
    types = plan.input().types();

    keys = sortKeys(plan);
    partitionKeys = keys.subList(0, plan.partitionKeys().size());
    memory = space.reservation("a window function");
    buffer = new RowBuffer(types, memory);
    this.sorted = sorted;
  }

  /** The order that the input must have: by partition, and within each by the window's order. */
  public static List<SortKey> sortKeys(PlanNode.Window plan) {
    return Stream.concat(
            plan.partitionKeys().stream().map(key -> new SortKey(key, false, false)),
            plan.order().stream())
        .toList();
  }

  @Override
  public Step next() {
    if (sorted != null) {
      Step step = sorted.next();
      if (step instanceof Step.Rows(Block block)) {
        add(RowBuffer.flat(block));
      } else if (step instanceof Step.End) {
        sorted.close();
        sorted = null;
        finish();
      }
      return step instanceof Step.Wait ? step : Step.AGAIN;
    }
    if (pages == null || given == pages.rows()) {
      return Step.END;
    }
    Block page = pages.block(pages.pageOf(given));
    int position = given % pages.pageRows();
    int count = Math.min(space.blockRows(), page.rows() - position);
    List<Column> columns = new ArrayList<>(page.slice(position, count).columns());
    for (WindowFunction function : functions) {
      columns.add(function.compute(given, count));
    }
    given += count;
    return Step.of(new Block(columns, count));
  }

  private void add(Block block) {
    if (pages == null
        && !space.admits(
            memory, buffer.bytesWith(block, RUN_BYTES + (long) CALL_BYTES * plan.calls().size()))) {
      pages = open(space.pageRows(block), true);
    }
    buffer.add(block);
    if (pages != null && buffer.rows() >= pages.pageRows()) {
      Block held = buffer.drain();
      int whole = held.rows() - held.rows() % pages.pageRows();
      for (int from = 0; from < whole; from += pages.pageRows()) {
        pages.add(held.slice(from, pages.pageRows()));
      }
      memory.clear();
      buffer.add(held.slice(whole, held.rows() - whole));
    }
  }

  private void finish() {
    if (buffer.rows() > 0) {
      Block rest = buffer.drain();
      memory.settle();
      if (pages == null) {
        pages = open(rest.rows(), false);
      }
      pages.add(rest);
    }
  }

  private Pages open(int pageRows, boolean onDisk) {
    Pages opened = new Pages(types, pageRows, space, onDisk);
    Frames frames =
        new Frames(
            opened,
            plan.order(),
            new Runs(opened, new RowOrder(types, partitionKeys)),
            new Runs(opened, new RowOrder(types, keys)));
    for (WindowCall call : plan.calls()) {
      functions.add(
          switch (call) {
            case WindowCall.Ranking ranking -> Rankings.of(ranking, frames);
            case WindowCall.Offset offset -> Navigation.of(offset, frames);
            case WindowCall.ValueAt valueAt -> Navigation.of(valueAt, frames);
            case WindowCall.Aggregated aggregated ->
                RunningAggregate.computes(aggregated, opened)
                    ? new RunningAggregate(aggregated, frames)
                    : new FrameAggregate(aggregated, frames);
          });
    }
    return opened;
  }

  @Override
  public void close() {
    buffer.clear();
    functions.clear();
    memory.clear();
    if (sorted != null) {
      sorted.close();
    }
    if (pages != null) {
      pages.close();
      pages = null;
    }
  }
}
