package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.TupleColumn;
import dev.weft.worker.vector.Floats;
import java.util.ArrayList;
import java.util.List;

/**
 * The state of variance, covariance and correlation: the count, means and centred sums of two
 * variables. It merges by the formulas of Chan, Golub and LeVeque, which avoid catastrophic
 * cancellation; a row is a sample of one.
 */
record Moments(int offset) implements Accumulator.Inline {
  private static final int COUNT = 0;
  private static final int MEAN_X = 1;
  private static final int MEAN_Y = 2;
  private static final int SQUARES_X = 3;
  private static final int SQUARES_Y = 4;
  private static final int PRODUCTS = 5;
  private static final int FIELDS = 6;

  @Override
  public int words() {
    return FIELDS;
  }

  @Override
  public void add(long[] states, int[] groups, Block arguments) {
    int rows = arguments.rows();
    if (arguments.column(0) instanceof TupleColumn tuples) {
      double[][] parts = tuples.elements().stream().map(Floats::doubles).toArray(double[][]::new);
      for (int row = 0; row < rows; row++) {
        if (parts[COUNT][row] > 0) {
          int state = groups[row] + offset;
          addSample(states, state, parts[COUNT][row], parts[MEAN_X][row], parts[MEAN_Y][row]);
          for (int field = SQUARES_X; field < FIELDS; field++) {
            increase(states, state + field, parts[field][row]);
          }
        }
      }
      return;
    }
    double[] x = Floats.doubles(arguments.column(0));
    double[] y = Floats.doubles(arguments.column(1));
    for (int row = 0; row < rows; row++) {
      addSample(states, groups[row] + offset, 1, x[row], y[row]);
    }
  }

  @Override
  public void merge(long[] states, int[] groups, long[] others, int[] sources, int count) {
    for (int index = 0; index < count; index++) {
      int state = groups[index] + offset;
      int source = sources[index] + offset;
      if (get(others, source + COUNT) > 0) {
        addSample(
            states,
            state,
            get(others, source + COUNT),
            get(others, source + MEAN_X),
            get(others, source + MEAN_Y));
        for (int field = SQUARES_X; field < FIELDS; field++) {
          increase(states, state + field, get(others, source + field));
        }
      }
    }
  }

  private static void addSample(
      long[] states, int state, double count, double meanX, double meanY) {
    double before = get(states, state + COUNT);
    double share = count / (before + count);
    double deltaX = meanX - get(states, state + MEAN_X);
    double deltaY = meanY - get(states, state + MEAN_Y);
    double weight = before * share;
    increase(states, state + COUNT, count);
    increase(states, state + MEAN_X, deltaX * share);
    increase(states, state + MEAN_Y, deltaY * share);
    increase(states, state + SQUARES_X, weight * deltaX * deltaX);
    increase(states, state + SQUARES_Y, weight * deltaY * deltaY);
    increase(states, state + PRODUCTS, weight * deltaX * deltaY);
  }

  @Override
  public Column result(long[] states, int[] groups, int count) {
    List<Column> fields = new ArrayList<>();
    for (int field = 0; field < FIELDS; field++) {
      double[] values = new double[count];
      for (int index = 0; index < count; index++) {
        values[index] = get(states, groups[index] + offset + field);
      }
      fields.add(new DoubleColumn(values, null));
    }
    return new TupleColumn(fields, count, null);
  }

  private static double get(long[] states, int index) {
    return Double.longBitsToDouble(states[index]);
  }

  private static void increase(long[] states, int index, double amount) {
    states[index] = Double.doubleToRawLongBits(get(states, index) + amount);
  }
}
