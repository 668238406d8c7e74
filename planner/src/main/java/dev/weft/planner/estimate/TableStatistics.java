package dev.weft.planner.estimate;

import dev.weft.block.type.Value;
import java.util.List;
import java.util.Map;

/** A table's row count, and the statistics of some of its columns, by name. */
public record TableStatistics(double rows, Map<String, ColumnStatistics> columns) {
  /**
   * The statistics of one column.
   *
   * @param distinct NULL is not counted
   * @param minimum a number's value, a date's days or a time's seconds since 1970; NaN for other
   *     types
   * @param quantiles the bounds between equal shares of the rows, from the minimum to the maximum,
   *     without those two
   * @param averageBytes of one value in a block
   * @param frequent the commonest values, with their shares of all rows
   */
  public record ColumnStatistics(
      double distinct,
      double nullShare,
      double minimum,
      double maximum,
      List<Double> quantiles,
      double averageBytes,
      Map<Value, Double> frequent) {}
}
