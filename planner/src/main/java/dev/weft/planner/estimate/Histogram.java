package dev.weft.planner.estimate;

import com.google.common.collect.ImmutableList;
import java.util.List;

/**
 * An equi-depth histogram. Within a bucket, values are taken to be spread evenly.
 *
 * @param bounds from the minimum to the maximum; none if those are unknown
 */
public record Histogram(List<Double> bounds) {
  static final Histogram UNKNOWN = new Histogram(List.of());

  static Histogram of(TableStatistics.ColumnStatistics column) {
    return Double.isNaN(column.minimum() + column.maximum())
        ? UNKNOWN
        : new Histogram(
            ImmutableList.<Double>builder()
                .add(column.minimum())
                .addAll(column.quantiles())
                .add(column.maximum())
                .build());
  }

  /** The share of the rows that are below a value, or NaN. */
  double below(double value, boolean orEqual) {
    if (bounds.isEmpty() || Double.isNaN(value)) {
      return Double.NaN;
    }
    int passed =
        (int) bounds.stream().filter(bound -> orEqual ? bound <= value : bound < value).count();
    if (passed == 0 || passed == bounds.size()) {
      return Math.min(passed, 1);
    }
    double start = bounds.get(passed - 1);
    return (passed - 1 + (value - start) / (bounds.get(passed) - start)) / (bounds.size() - 1);
  }
}
