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
import java.util.Arrays;
import java.util.List;

/**
 * Keeps for each group the value, of any type, that comes first in an order, as for MIN or MAX.
 * Each block's new best values are copied into a chunk, and the chunks are compacted when half of
 * their values have been superseded. The state is a pointer, {@code [chunk's index + 1 | row]}.
 */
final class ChosenValue implements Accumulator {
  /** Some values, and for each the address of the group that it was kept for. */
  private record Chunk(Column values, int[] groups) {}

  private final int offset;
  private final Type type;
  private final Ordering ordering;
  private final Reservation memory;
  private final List<Chunk> chunks = new ArrayList<>();
  private int groupsWithValue;
  private long valuesHeld;
  private long bytesHeld;

  ChosenValue(int offset, Type type, Ordering ordering, Reservation memory) {
    this.offset = offset;
    this.type = type;
    this.ordering = ordering;
    this.memory = memory;
  }

  Type type() {
    return type;
  }

  long bytes() {
    return bytesHeld;
  }

  @Override
  public int words() {
    return 1;
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    Column values = arguments.column(0).flat();
    int[] changed = new int[arguments.rows()];
    int count = 0;
    int current = chunks.size();
    for (int row = 0; row < changed.length; row++) {
      long held = states[groups[row] + offset];
      int chunk = (int) (held >>> Integer.SIZE) - 1;
      if (held == 0
          || ordering.compare(
                  values, row, chunk == current ? values : chunks.get(chunk).values(), (int) held)
              < 0) {
        if (chunk != current) {
          changed[count++] = groups[row];
        }
        groupsWithValue += held == 0 ? 1 : 0;
        states[groups[row] + offset] = pointer(current, row);
      }
    }
    if (count > 0) {
      int[] rows = new int[count];
      for (int index = 0; index < count; index++) {
        rows[index] = (int) states[changed[index] + offset];
      }
      keep(states, values.take(rows, count), Arrays.copyOf(changed, count));
    }
    if (valuesHeld > 2L * groupsWithValue) {
      compact(states);
    }
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    if (chunks.isEmpty()) {
      return Columns.repeat(type, Value.NULL, count);
    }
    if (chunks.size() > 1) {
      compact(states);
    }
    int[] rows = new int[count];
    for (int index = 0; index < count; index++) {
      long held = states[groups[index] + offset];
      rows[index] = held == 0 ? -1 : (int) held;
    }
    return Positions.takeOrNull(type, chunks.getFirst().values(), rows);
  }

  /** Forgets all values, since the states have been zeroed. */
  void clear() {
    memory.shrink(bytesHeld);
    chunks.clear();
    groupsWithValue = 0;
    valuesHeld = 0;
    bytesHeld = 0;
  }

  private void keep(long[] states, Column values, int[] groups) {
    long bytes = values.bytes() + (long) Integer.BYTES * groups.length;
    memory.grow(bytes);
    for (int row = 0; row < groups.length; row++) {
      states[groups[row] + offset] = pointer(chunks.size(), row);
    }
    chunks.add(new Chunk(values, groups));
    valuesHeld += groups.length;
    bytesHeld += bytes;
  }

  private void compact(long[] states) {
    long before = bytesHeld;
    memory.grow(before);
    List<Column> parts = new ArrayList<>();
    int[] groups = new int[groupsWithValue];
    int count = 0;
    for (int index = 0; index < chunks.size(); index++) {
      Chunk chunk = chunks.get(index);
      int[] live = new int[chunk.groups().length];
      int first = count;
      for (int row = 0; row < live.length; row++) {
        if (states[chunk.groups()[row] + offset] == pointer(index, row)) {
          live[count - first] = row;
          groups[count++] = chunk.groups()[row];
        }
      }
      parts.add(
          count - first == live.length ? chunk.values() : chunk.values().take(live, count - first));
    }
    clear();
    groupsWithValue = count;
    keep(states, Concatenation.of(parts).flat(), groups);
    memory.shrink(before);
  }

  private static long pointer(int chunk, int row) {
    return (chunk + 1L) << Integer.SIZE | row;
  }
}
