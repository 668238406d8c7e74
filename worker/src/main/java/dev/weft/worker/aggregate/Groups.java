package dev.weft.worker.aggregate;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.PlanNode;
import dev.weft.worker.key.KeyTable;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Positions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The hash table and accumulators of an aggregation: all that it holds between two flushes. */
final class Groups {
  private final PlanNode.Aggregate plan;
  private final Reservation memory;
  private final @Nullable KeyTable table;
  private final List<Aggregator> aggregators;

  /** The groups' keys, in the order of the groups' numbers. */
  private final Deque<Block> keys = new ArrayDeque<>();

  private int size;
  private int given;

  /**
   * Starts with no groups, or with the one that an aggregation without keys has.
   *
   * @param merging false makes each row a group of its own
   */
  Groups(PlanNode.Aggregate plan, List<Type> inputTypes, boolean merging, Reservation memory) {
    this.plan = plan;
    this.memory = memory;
    table =
        merging && !plan.keys().isEmpty()
            ? new KeyTable(plan.keys().stream().map(inputTypes::get).toList(), memory)
            : null;
    aggregators =
        plan.calls().stream().map(call -> new Aggregator(call, inputTypes, memory)).toList();
    if (plan.keys().isEmpty()) {
      keys.add(new Block(List.of(), 1));
      size = 1;
    }
  }

  int size() {
    return size;
  }

  void add(Block block) {
    int[] groups =
        plan.keys().isEmpty() ? new int[block.rows()] : number(block.select(plan.keys()));
    for (Aggregator aggregator : aggregators) {
      aggregator.add(groups, size, block);
    }
  }

  /** Accumulates the rows whose groups already exist, and returns the other rows. */
  Block addKnown(Block block) {
    int[] found = requireNonNull(table).find(block.select(plan.keys()));
    byte[] absent = new byte[found.length];
    for (int row = 0; row < found.length; row++) {
      absent[row] = (byte) (found[row] >>> 31);
    }
    int[] known = Positions.where(absent, false);
    int[] groups = Positions.take(found, known);
    Block rows = Positions.keep(block, known);
    for (Aggregator aggregator : aggregators) {
      aggregator.add(groups, size, rows);
    }
    return Positions.keep(block, Positions.where(absent, true));
  }

  /** The next groups with their results, or null after the last. */
  @Nullable Block poll() {
    Block next = keys.poll();
    if (next == null) {
      return null;
    }
    List<Column> columns = new ArrayList<>(next.columns());
    for (Aggregator aggregator : aggregators) {
      columns.add(aggregator.result(given, next.rows()));
    }
    given += next.rows();
    return new Block(columns, next.rows());
  }

  private int[] number(Block blockKeys) {
    if (table == null) {
      keys.add(blockKeys);
      size = blockKeys.rows();
      return Positions.all(size);
    }
    int[] groups = table.insert(blockKeys);
    if (table.size() > size) {
      int[] firstRows = new int[table.size() - size];
      for (int row = 0, found = 0; found < firstRows.length; row++) {
        firstRows[found] = row;
        found += groups[row] == size + found ? 1 : 0;
      }
      List<Column> columns = Positions.keep(blockKeys, firstRows).columns();
      Block added = new Block(columns.stream().map(Column::flat).toList(), firstRows.length);
      memory.grow(added.bytes());
      keys.add(added);
      size = table.size();
    }
    return groups;
  }
}
