package dev.weft.plan.message;

import dev.weft.block.type.Value;
import java.util.List;

/** What a node answers about its buckets. */
public sealed interface StorageReply extends Reply {
  record RowCount(long rows) implements StorageReply {}

  /**
   * @param sampledRows how many of the rows the sketches, NULLs and bytes come from
   * @param columns in the order asked for; none if there are no rows
   */
  record Measured(long rows, long sampledRows, List<ColumnFigures> columns)
      implements StorageReply {}

  /**
   * The statistics of one column on one node.
   *
   * @param sketch a state of {@link #SKETCH} over the hashes of the sample's values
   * @param halfSketch the same for the first half of the sample
   * @param minimum over all rows, as a number; NaN if there is none
   * @param quantiles the bounds between equal shares of the rows; or none
   */
  record ColumnFigures(
      byte[] sketch,
      byte[] halfSketch,
      long nulls,
      long bytes,
      double minimum,
      double maximum,
      List<Double> quantiles,
      List<Frequent> frequent) {
    /**
     * ClickHouse's distinct-count sketch, with a placeholder for its combinator. It takes 10 KB and
     * errs by about 1%.
     */
    public static final String SKETCH = "uniqCombined%s(14)";
  }

  /** A value that at least a hundredth of a node's rows have. */
  record Frequent(Value value, double share) {}
}
