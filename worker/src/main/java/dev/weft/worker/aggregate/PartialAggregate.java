package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One lane of a partial aggregation with keys. It never spills, but emits its groups early when
 * memory is short. While grouping does not pay, each row passes as a group of its own, with its key
 * columns untouched.
 */
final class PartialAggregate implements Operator {
  private static final long MOST_BYTES = 64 << 20;

  private final Operator input;
  private final List<Integer> keys;
  private final Groups groups;
  private final ReductionTrial trial = new ReductionTrial();
  private final Reservation rowMemory;
  private final Accumulators ofRows;
  private long[] rowStates = {};
  private int[] rowAddresses = {};
  private boolean emitting;
  private boolean ended;

  PartialAggregate(Operator input, PlanNode.Aggregate plan, Workspace space) {
    this.input = input;
    keys = plan.keys();
    groups = new Groups(plan, space);
    rowMemory = space.reservation("an aggregation");
    ofRows = new Accumulators(plan.calls(), plan.input().types(), rowMemory);
  }

  @Override
  public Step next() {
    if (emitting) {
      Block block = groups.poll();
      if (block != null) {
        return Step.of(block);
      }
      trial.emptied(groups.size());
      groups.release();
      emitting = false;
    }
    if (ended) {
      return Step.END;
    }
    switch (input.next()) {
      case Step.Rows(Block block) -> {
        if (trial.bypasses(block.rows())) {
          return Step.of(ungrouped(block));
        }
        groups.add(block);
        emitting =
            !trial.goesOn(block.rows(), groups.size())
                || groups.bytes() > MOST_BYTES
                || !groups.mayGrow();
      }
      case Step.End _ -> {
        groups.settle();
        ended = true;
        emitting = true;
      }
      case Step.Wait wait -> {
        return wait;
      }
    }
    return Step.AGAIN;
  }

  private Block ungrouped(Block block) {
    int rows = block.rows();
    int words = ofRows.words();
    rowStates = rowMemory.ensure(rowStates, (long) rows * words);
    rowAddresses = rowMemory.ensure(rowAddresses, rows);
    for (int row = 0; row < rows; row++) {
      rowAddresses[row] = (row + 1) * words;
    }
    ofRows.add(rowStates, rowAddresses, block);
    List<Column> columns = new ArrayList<>(block.select(keys).columns());
    columns.addAll(ofRows.results(rowStates, rowAddresses, rows));
    Arrays.fill(rowStates, 0, rows * words, 0);
    ofRows.clear();
    return new Block(columns, rows);
  }

  @Override
  public void close() {
    groups.close();
    rowMemory.clear();
    input.close();
  }
}
