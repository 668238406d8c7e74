package dev.weft.worker.window;

import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.LongColumn;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.WindowCall;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** The ranking functions, which depend on a row's position in its partition. */
final class Rankings {
  private Rankings() {}

  static WindowFunction of(WindowCall.Ranking call, Frames frames) {
    Runs partitions = frames.partitions();
    Runs peers = frames.peers();
    IntUnaryOperator size = row -> partitions.end(row) - partitions.start(row);
    return switch (call.rank()) {
      case ROW_NUMBER -> longs(row -> row - partitions.start(row) + 1L);
      case RANK -> longs(row -> peers.start(row) - partitions.start(row) + 1L);
      case DENSE_RANK -> longs(row -> peers.number(row) - peers.number(partitions.start(row)) + 1L);
      case PERCENT_RANK ->
          doubles(
              row ->
                  (peers.start(row) - partitions.start(row))
                      / Math.max(1.0, size.applyAsInt(row) - 1));
      case CUME_DIST ->
          doubles(row -> (peers.end(row) - partitions.start(row)) / (double) size.applyAsInt(row));
      case NTILE ->
          (from, count) -> {
            Column argument = frames.pages().slice(call.arguments().getFirst(), from, count);
            long[] tiles = Columns.widen(Types.INT64, argument);
            return longs(
                    row ->
                        argument.nullAt(row - from)
                            ? 0
                            : tile(
                                row - partitions.start(row),
                                size.applyAsInt(row),
                                tiles[row - from]))
                .compute(from, count)
                .withNulls(argument.nulls());
          };
    };
  }

  /** The first tiles take one row more than the others. */
  private static long tile(int index, int rows, long tiles) {
    if (tiles < 1) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "NTILE needs a positive number of groups, not " + tiles);
    }
    long small = rows / tiles;
    long largeTiles = rows % tiles;
    return 1
        + (index < largeTiles * (small + 1) ? index / (small + 1) : (index - largeTiles) / small);
  }

  private static WindowFunction longs(IntToLongFunction ofRow) {
    return (from, count) -> {
      long[] values = new long[count];
      for (int index = 0; index < count; index++) {
        values[index] = ofRow.applyAsLong(from + index);
      }
      return new LongColumn(values, null);
    };
  }

  private static WindowFunction doubles(IntToDoubleFunction ofRow) {
    return (from, count) -> {
      double[] values = new double[count];
      for (int index = 0; index < count; index++) {
        values[index] = ofRow.applyAsDouble(from + index);
      }
      return new DoubleColumn(values, null);
    };
  }
}
