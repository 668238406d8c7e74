package dev.weft.catalog;

import dev.weft.block.SqlText;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The names of the ClickHouse tables that hold an embedded node's buckets. They are part of the
 * stored format.
 */
public final class BucketTables {
  public static final String DATABASE = "weft_buckets";

  /** The bucket number of a broadcast table's copy. */
  public static final int COPY = 0;

  private BucketTables() {}

  public static String name(long tableId, int bucket) {
    return "t" + tableId + "_" + bucket;
  }

  public static String qualifiedName(long tableId, int bucket) {
    return DATABASE + "." + name(tableId, bucket);
  }

  /** A table expression for the rows of some buckets. */
  public static String over(long tableId, List<Integer> buckets) {
    if (buckets.size() == 1) {
      return qualifiedName(tableId, buckets.getFirst());
    }
    String names =
        buckets.stream()
            .map(bucket -> name(tableId, bucket))
            .collect(Collectors.joining("|", "^(", ")$"));
    return "merge(" + SqlText.string(DATABASE) + ", " + SqlText.string(names) + ")";
  }
}
