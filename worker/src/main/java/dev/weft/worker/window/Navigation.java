package dev.weft.worker.window;

import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.Concatenation;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.WindowCall;
import dev.weft.worker.vector.Positions;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The functions that pick another row's value: LEAD, LAG, and the values at a frame's positions.
 */
final class Navigation {
  private static final int NO_ROW = -1;

  /** The index of non-NULL rows under IGNORE NULLS; otherwise null. */
  private final @Nullable NonNullRows present;

  private Navigation(Pages pages, int column, boolean ignoreNulls) {
    present = ignoreNulls ? new NonNullRows(pages, column) : null;
  }

  static WindowFunction of(WindowCall.ValueAt call, Frames frames) {
    Navigation navigation = new Navigation(frames.pages(), call.value(), call.ignoreNulls());
    IntUnaryOperator starts = frames.starts(call.frame());
    IntUnaryOperator ends = frames.ends(call.frame());
    return (from, count) -> {
      int[] found = new int[count];
      for (int index = 0; index < count; index++) {
        found[index] =
            navigation.nth(
                starts.applyAsInt(from + index),
                ends.applyAsInt(from + index),
                call.position(),
                call.fromLast());
      }
      return frames.pages().take(call.value(), call.type(), found);
    };
  }

  static WindowFunction of(WindowCall.Offset call, Frames frames) {
    Pages pages = frames.pages();
    Navigation navigation = new Navigation(pages, call.value(), call.ignoreNulls());
    return (from, count) -> {
      Column distanceColumn = pages.slice(call.distance(), from, count);
      long[] distances = Columns.widen(Types.INT64, distanceColumn);
      int[] found = new int[count];
      int[] sources = new int[count];
      for (int index = 0; index < count; index++) {
        found[index] =
            navigation.away(from + index, distances[index], call.backward(), frames.partitions());
        sources[index] =
            distanceColumn.nullAt(index) ? NO_ROW : found[index] == NO_ROW ? count + index : index;
      }
      Column both =
          Concatenation.of(
              List.of(
                  pages.take(call.value(), call.type(), found),
                  pages.slice(call.fallback(), from, count)));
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
    int low = present == null ? start : present.before(start);
    int high = present == null ? end : present.before(end);
    if (position < 1 || position > high - low) {
      return NO_ROW;
    }
    int counted = (int) (fromLast ? high - position : low + position - 1);
    return present == null ? counted : present.row(counted);
  }
}
