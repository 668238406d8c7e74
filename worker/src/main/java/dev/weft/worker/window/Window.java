package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.QueryMemory;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.RowBuffer;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.sort.RowOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts all its rows by partition and order, and gives them with a column for each call. */
public final class Window implements Operator {
  private final Operator input;
  private final PlanNode.Window plan;
  private final List<Type> types;
  private final int blockRows;
  private final Reservation memory;
  private final Reservation scratch;
  private final RowBuffer buffer;
  private final List<WindowFunction> functions = new ArrayList<>();
  private @Nullable Block sorted;
  private int given;

  public Window(Operator input, PlanNode.Window plan, int blockRows, QueryMemory memory) {
    this.input = input;
    this.plan = plan;
    this.types = plan.input().types();
    this.blockRows = blockRows;
    this.memory = memory.reservation("a window function");
    this.scratch = memory.reservation("a window function");
    this.buffer = new RowBuffer(types, this.memory);
  }

  @Override
  public Step next() {
    if (sorted == null) {
      Step step = input.next();
      if (step instanceof Step.Rows(Block block)) {
        buffer.add(block);
        return Step.AGAIN;
      }
      if (step instanceof Step.Wait || buffer.rows() == 0) {
        return step;
      }
      sorted = prepare();
    }
    int count = Math.min(blockRows, sorted.rows() - given);
    if (count == 0) {
      return Step.END;
    }
    List<Column> columns = new ArrayList<>(sorted.slice(given, count).columns());
    for (WindowFunction function : functions) {
      columns.add(function.compute(given, count));
    }
    given += count;
    return Step.of(new Block(columns, count));
  }

  private Block prepare() {
    List<SortKey> partitionKeys =
        plan.partitionKeys().stream().map(key -> new SortKey(key, false, false)).toList();
    RowOrder order =
        new RowOrder(types, Stream.concat(partitionKeys.stream(), plan.order().stream()).toList());
    Block rows = sort(buffer.drain(), order);
    Runs partitions = new Runs(rows, new RowOrder(types, partitionKeys), memory);
    Frames frames =
        new Frames(rows, types, plan.order(), partitions, new Runs(rows, order, memory));
    for (WindowCall call : plan.calls()) {
      functions.add(
          switch (call) {
            case WindowCall.Ranking ranking -> Rankings.of(ranking, frames);
            case WindowCall.Offset offset -> Navigation.of(offset, frames, memory);
            case WindowCall.ValueAt valueAt -> Navigation.of(valueAt, frames, memory);
            case WindowCall.Aggregated aggregated ->
                new FrameAggregate(aggregated, frames, memory, scratch);
          });
    }
    return rows;
  }

  private Block sort(Block rows, RowOrder order) {
    scratch.grow(rows.bytes() + order.workingBytes() * rows.rows());
    Block result = rows.take(order.sort(rows), rows.rows());
    scratch.clear();
    return result;
  }

  @Override
  public void close() {
    buffer.clear();
    functions.clear();
    sorted = null;
    memory.clear();
    scratch.clear();
    input.close();
  }
}
