package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.TupleColumn;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.vector.Floats;
import java.util.ArrayList;
import java.util.List;

/**
 * The state of variance, covariance and correlation: the count, means and centred sums of two
 * variables. It merges by the formulas of Chan, Golub and LeVeque, which avoid catastrophic
 * cancellation; a row is a sample of one.
 */
final class Moments implements Accumulator {
  private static final int COUNT = 0;
  private static final int MEAN_X = 1;
  private static final int MEAN_Y = 2;
  private static final int SQUARES_X = 3;
  private static final int SQUARES_Y = 4;
  private static final int PRODUCTS = 5;
  private static final int FIELDS = 6;

  private final Reservation memory;
  private double[] state = {};

  Moments(Reservation memory) {
    this.memory = memory;
  }

  @Override
  public void ensure(int groups) {
    state = memory.ensure(state, (long) FIELDS * groups);
  }

  @Override
  public void add(int[] groups, Block arguments) {
    if (arguments.column(0) instanceof TupleColumn tuples) {
      double[][] parts = tuples.elements().stream().map(Floats::doubles).toArray(double[][]::new);
      for (int row = 0; row < groups.length; row++) {
        if (parts[COUNT][row] > 0) {
          int base = FIELDS * groups[row];
          merge(base, parts[COUNT][row], parts[MEAN_X][row], parts[MEAN_Y][row]);
          for (int field = SQUARES_X; field < FIELDS; field++) {
            state[base + field] += parts[field][row];
          }
        }
      }
      return;
    }
    double[] x = Floats.doubles(arguments.column(0));
    double[] y = Floats.doubles(arguments.column(1));
    for (int row = 0; row < groups.length; row++) {
      merge(FIELDS * groups[row], 1, x[row], y[row]);
    }
  }

  private void merge(int base, double count, double meanX, double meanY) {
    double before = state[base + COUNT];
    double share = count / (before + count);
    double deltaX = meanX - state[base + MEAN_X];
    double deltaY = meanY - state[base + MEAN_Y];
    double weight = before * share;
    state[base + COUNT] += count;
    state[base + MEAN_X] += deltaX * share;
    state[base + MEAN_Y] += deltaY * share;
    state[base + SQUARES_X] += weight * deltaX * deltaX;
    state[base + SQUARES_Y] += weight * deltaY * deltaY;
    state[base + PRODUCTS] += weight * deltaX * deltaY;
  }

  @Override
  public Column result(int from, int count) {
    List<Column> fields = new ArrayList<>();
    for (int field = 0; field < FIELDS; field++) {
      double[] values = new double[count];
      for (int group = 0; group < count; group++) {
        values[group] = state[FIELDS * (from + group) + field];
      }
      fields.add(new DoubleColumn(values, null));
    }
    return new TupleColumn(fields, count, null);
  }
}
