package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.Concatenation;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.WindowCall;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Positions;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The functions that pick another row's value: LEAD, LAG, and the values at a frame's positions.
 */
final class Navigation {
  private static final int NO_ROW = -1;

  private final Column values;

  /** The rows that count, and for each row how many of those lie before it. */
  private final int[] counted;

  private final int[] countedBefore;

  private Navigation(Column values, boolean ignoreNulls, Reservation memory) {
    this.values = values;
    counted = memory.ints(values.size());
    countedBefore = memory.ints(values.size() + 1L);
    int count = 0;
    for (int row = 0; row < values.size(); row++) {
      if (!ignoreNulls || !values.nullAt(row)) {
        counted[count++] = row;
      }
      countedBefore[row + 1] = count;
    }
  }

  static WindowFunction of(WindowCall.ValueAt call, Frames frames, Reservation memory) {
    Navigation navigation =
        new Navigation(frames.sorted().column(call.value()), call.ignoreNulls(), memory);
    IntUnaryOperator starts = frames.starts(call.frame());
    IntUnaryOperator ends = frames.ends(call.frame());
    return (from, count) ->
        Positions.takeOrNull(
            call.type(),
            navigation.values,
            IntStream.range(from, from + count)
                .map(
                    row ->
                        navigation.nth(
                            starts.applyAsInt(row),
                            ends.applyAsInt(row),
                            call.position(),
                            call.fromLast()))
                .toArray());
  }

  static WindowFunction of(WindowCall.Offset call, Frames frames, Reservation memory) {
    Block sorted = frames.sorted();
    Navigation navigation = new Navigation(sorted.column(call.value()), call.ignoreNulls(), memory);
    Column distanceColumn = sorted.column(call.distance());
    long[] distances = Columns.widen(Types.INT64, distanceColumn);
    return (from, count) -> {
      int[] found = new int[count];
      int[] sources = new int[count];
      for (int index = 0; index < count; index++) {
        int row = from + index;
        int other = navigation.away(row, distances[row], call.backward(), frames.partitions());
        found[index] = Math.max(other, 0);
        sources[index] =
            distanceColumn.nullAt(row) ? NO_ROW : other == NO_ROW ? count + index : index;
      }
      Column both =
          Concatenation.of(
              List.of(
                  navigation.values.take(found, count),
                  sorted.column(call.fallback()).slice(from, count)));
      return Positions.takeOrNull(call.type(), both, sources);
    };
  }

  private int away(int row, long distance, boolean backward, Runs partitions) {
    if (distance == 0) {
      return row;
    }
    long steps = Math.abs(Math.max(distance, -Long.MAX_VALUE));
    return backward == (distance > 0)
        ? nth(partitions.start(row), row, steps, true)
        : nth(row + 1, partitions.end(row), steps, false);
  }

  private int nth(int start, int end, long position, boolean fromLast) {
    if (position < 1 || position > countedBefore[end] - countedBefore[start]) {
      return NO_ROW;
    }
    return counted[
        (int) (fromLast ? countedBefore[end] - position : countedBefore[start] + position - 1)];
  }
}
