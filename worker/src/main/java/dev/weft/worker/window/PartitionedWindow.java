package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Barrier;
import dev.weft.worker.pipeline.Chain;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Replay;
import dev.weft.worker.pipeline.RowBuffer;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.sort.Sort;
import dev.weft.worker.spill.Workspace;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A window with partition keys, in all lanes. Any row may come in any lane: each divides its own
 * among the parts of {@link RadixRows}, and then all take parts, sort them and compute their
 * windows.
 */
public final class PartitionedWindow {
  /** Rows are divided in batches this large, so that a part's piece has hundreds of them. */
  private static final int BATCH_BYTES = 4 << 20;

  private PartitionedWindow() {}

  /** Returns a lane for each of the input's. Each needs a driver of its own. */
  public static List<Operator> lanes(List<Operator> inputs, PlanNode.Window plan, Workspace space) {
    RadixRows rows = new RadixRows(plan, space);
    Supplier<@Nullable Operator> windows =
        () -> {
          Operator part = rows.claim();
          return part == null
              ? null
              : new Window(
                  new Sort(
                      part, plan.input().types(), Window.sortKeys(plan), Long.MAX_VALUE, space),
                  plan,
                  space);
        };
    return Barrier.between(
        inputs.stream()
            .<Operator>map(
                input -> new Divide(input, plan.input().types(), rows, space, inputs.size() == 1))
            .toList(),
        () -> new Chain(new Replay(List.of()), windows, () -> {}),
        rows::close);
  }

  /** The first phase, which gives no rows. */
  private static final class Divide implements Operator {
    private final Operator input;
    private final RadixRows rows;
    private final Reservation memory;
    private final RowBuffer batch;

    /** Whether the batch has every row of the window so far. */
    private boolean complete;

    Divide(Operator input, List<Type> types, RadixRows rows, Workspace space, boolean onlyLane) {
      this.input = input;
      this.rows = rows;
      memory = space.reservation("a window function");
      batch = new RowBuffer(types, memory);
      complete = onlyLane;
    }

    @Override
    public Step next() {
      Step step = input.next();
      if (step instanceof Step.Rows(Block block)) {
        batch.add(block);
        // Draining copies the batch, and the next block may double it.
        if (memory.bytes() >= BATCH_BYTES || !memory.promise(4 * memory.bytes())) {
          complete = false;
          flush();
        }
        return Step.AGAIN;
      }
      if (step instanceof Step.End && batch.rows() > 0) {
        flush();
      }
      return step;
    }

    private void flush() {
      Block all = batch.drain();
      memory.settle();
      if (complete) {
        rows.addOnly(all);
      } else {
        rows.add(all);
      }
      memory.clear();
    }

    @Override
    public void close() {
      batch.clear();
      memory.clear();
      input.close();
    }
  }
}
