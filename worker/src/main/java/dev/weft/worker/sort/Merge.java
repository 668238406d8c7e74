package dev.weft.worker.sort;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Step;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * A k-way merge of sorted streams, which holds one block of each. No later row can sort before the
 * smallest of their last rows, so each round emits all rows up to that one, and uses up at least
 * one block.
 */
public final class Merge implements Operator {
  /** The rows of a stream's block that have not been given yet. */
  private static final class Cursor {
    final Operator input;
    Block block = new Block(List.of(), 0);
    int position;

    Cursor(Operator input) {
      this.input = input;
    }
  }

  private final List<Operator> inputs;
  private final List<Cursor> open;
  private final RowOrder order;

  public Merge(List<Operator> inputs, List<Type> types, List<SortKey> keys) {
    this.inputs = inputs;
    this.open = new ArrayList<>(inputs.stream().map(Cursor::new).toList());
    this.order = new RowOrder(types, keys);
  }

  @Override
  public Step next() {
    for (Iterator<Cursor> cursors = open.iterator(); cursors.hasNext(); ) {
      Cursor cursor = cursors.next();
      if (cursor.position == cursor.block.rows()) {
        switch (cursor.input.next()) {
          case Step.Rows(Block block) -> {
            cursor.block = order.comparable(block);
            cursor.position = 0;
          }
          case Step.End _ -> cursors.remove();
          case Step.Wait wait -> {
            return wait;
          }
        }
      }
    }
    return open.isEmpty() ? Step.END : Step.of(round());
  }

  private Block round() {
    Block bound = open.getFirst().block;
    for (Cursor cursor : open) {
      if (order.compare(cursor.block, cursor.block.rows() - 1, bound, bound.rows() - 1) < 0) {
        bound = cursor.block;
      }
    }
    List<Block> parts = new ArrayList<>();
    for (Cursor cursor : open) {
      int low = cursor.position;
      int high = cursor.block.rows();
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (order.compare(cursor.block, middle, bound, bound.rows() - 1) <= 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      if (low > cursor.position) {
        parts.add(cursor.block.slice(cursor.position, low - cursor.position));
        cursor.position = low;
      }
    }
    Block all = Block.concatenate(parts);
    return parts.size() == 1 ? all : all.take(order.sort(all), all.rows());
  }

  @Override
  public void close() {
    open.clear();
    inputs.forEach(Operator::close);
  }
}
