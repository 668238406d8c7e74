package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.Concatenation;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Ordering;
import dev.weft.worker.vector.Positions;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps for each group the value, of any type, that comes first in an order, as for MIN or MAX.
 * Each block's new best values are copied into a chunk, and the chunks are compacted when half of
 * their values have been superseded.
 */
final class ChosenValue implements Accumulator {
  private final Type type;
  private final Ordering ordering;
  private final Reservation memory;
  private final List<Column> chunks = new ArrayList<>();

  /** For each group its chunk's index plus 1, or 0 if it has no value. */
  private int[] chunkOf = {};

  private int[] rowOf = {};
  private int groupCount;
  private long valuesHeld;
  private long bytesHeld;

  ChosenValue(Type type, Ordering ordering, Reservation memory) {
    this.type = type;
    this.ordering = ordering;
    this.memory = memory;
  }

  @Override
  public void ensure(int groups) {
    groupCount = Math.max(groupCount, groups);
    chunkOf = memory.ensure(chunkOf, groups);
    rowOf = memory.ensure(rowOf, groups);
  }

  @Override
  public void add(int[] groups, Block arguments) {
    Column values = arguments.column(0).flat();
    chunks.add(values);
    int chunk = chunks.size();
    int[] changed = new int[groups.length];
    int count = 0;
    for (int row = 0; row < groups.length; row++) {
      int group = groups[row];
      int held = chunkOf[group];
      if (held == 0 || ordering.compare(values, row, chunks.get(held - 1), rowOf[group]) < 0) {
        if (held != chunk) {
          changed[count++] = group;
        }
        chunkOf[group] = chunk;
        rowOf[group] = row;
      }
    }
    chunks.removeLast();
    if (count > 0) {
      keep(values, changed, count);
    }
    if (valuesHeld > 2L * groupCount) {
      compact();
    }
  }

  /** Copies the values of some groups, whose rows lie in this column, into a new chunk. */
  private void keep(Column values, int[] groups, int count) {
    int[] rows = new int[count];
    for (int index = 0; index < count; index++) {
      rows[index] = rowOf[groups[index]];
      rowOf[groups[index]] = index;
      chunkOf[groups[index]] = chunks.size() + 1;
    }
    Column chunk = values.take(rows, count);
    memory.grow(chunk.bytes());
    chunks.add(chunk);
    valuesHeld += count;
    bytesHeld += chunk.bytes();
  }

  private void compact() {
    int[] starts = new int[chunks.size() + 1];
    for (int chunk = 0; chunk < chunks.size(); chunk++) {
      starts[chunk + 1] = starts[chunk] + chunks.get(chunk).size();
    }
    int[] groups = new int[groupCount];
    int count = 0;
    for (int group = 0; group < groupCount; group++) {
      if (chunkOf[group] != 0) {
        rowOf[group] += starts[chunkOf[group] - 1];
        groups[count++] = group;
      }
    }
    long before = bytesHeld;
    memory.grow(before);
    Column all = Concatenation.of(chunks);
    chunks.clear();
    memory.shrink(before);
    valuesHeld = 0;
    bytesHeld = 0;
    keep(all, groups, count);
    memory.shrink(before);
  }

  @Override
  public Column result(int from, int count) {
    if (chunks.isEmpty()) {
      return Columns.repeat(type, Value.NULL, count);
    }
    if (chunks.size() > 1) {
      compact();
    }
    int[] rows = new int[count];
    for (int index = 0; index < count; index++) {
      rows[index] = chunkOf[from + index] == 0 ? -1 : rowOf[from + index];
    }
    return Positions.takeOrNull(type, chunks.getFirst(), rows);
  }
}
