package dev.weft.worker.vector;

import dev.weft.block.column.Column;
import dev.weft.block.column.DoubleColumn;
import dev.weft.block.column.FloatColumn;
import dev.weft.block.type.Type;

/** Float32 and Float64 columns as doubles. */
public final class Floats {
  private Floats() {}

  /** The result may be the column's own array. */
  public static double[] doubles(Column column) {
    Column flat = column.flat();
    if (flat instanceof DoubleColumn doubles) {
      return doubles.values();
    }
    float[] floats = ((FloatColumn) flat).values();
    double[] values = new double[floats.length];
    for (int row = 0; row < values.length; row++) {
      values[row] = floats[row];
    }
    return values;
  }

  /** Fails if a finite value is too large for the type. */
  public static Column column(Type type, double[] values) {
    if (type.width() == Double.BYTES) {
      return new DoubleColumn(values, null);
    }
    float[] floats = new float[values.length];
    for (int row = 0; row < values.length; row++) {
      floats[row] = (float) values[row];
      if (Float.isInfinite(floats[row]) && Double.isFinite(values[row])) {
        throw Exact.outOfRange(type);
      }
    }
    return new FloatColumn(floats, null);
  }
}
