package dev.weft.catalog;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The names of the ClickHouse tables that hold an embedded node's buckets. They are part of the
 * stored format.
 */
public final class BucketTables {
  public static final String DATABASE = "weft_buckets";

  /**
   * The database for the rows of uncommitted inserts, and for the snapshot copies that queries
   * keep.
   */
  public static final String STAGING = "weft_staging";

  /**
   * Ends the names of the tables in {@link #DATABASE} that are no buckets yet. What a crash leaves
   * of them is dropped at the next start.
   */
  public static final String UNFINISHED = "_next";

  /** The bucket number of a broadcast table's copy. */
  public static final int COPY = 0;

  /** One of Weft's own tables as ClickHouse's errors write it, perhaps with its UUID. */
  private static final Pattern MENTION =
      Pattern.compile(
          "`?weft_(buckets|scratch|staging)`?\\.`?[a-z]+\\d\\w*`?( \\([-0-9a-f]{36}\\))?");

  private BucketTables() {}

  /**
   * Rewrites ClickHouse's error so that it names the user's table instead of a bucket or scratch
   * table.
   */
  public static WeftException hideNames(WeftException failure, String shownName) {
    return new WeftException(
        failure.clickHouseNumber(),
        failure.clickHouseName(),
        MENTION.matcher(failure.getMessage()).replaceAll(Matcher.quoteReplacement(shownName)));
  }

  public static String name(long tableId, int bucket) {
    return "t" + tableId + "_" + bucket;
  }

  public static String qualifiedName(long tableId, int bucket) {
    return DATABASE + "." + name(tableId, bucket);
  }

  /** The table in which a change's mutation looks up what a query found. */
  public static String lookup(String change) {
    return DATABASE + ".k0" + change + UNFINISHED;
  }

  /** A table expression for the rows of some buckets. */
  public static String over(long tableId, List<Integer> buckets) {
    return over(DATABASE, "", tableId, buckets);
  }

  /** Like {@link #over(long, List)}, for copies of the buckets whose names have a prefix. */
  public static String over(String database, String prefix, long tableId, List<Integer> buckets) {
    if (buckets.size() == 1) {
      return database + "." + prefix + name(tableId, buckets.getFirst());
    }
    String names =
        buckets.stream()
            .map(bucket -> prefix + name(tableId, bucket))
            .collect(Collectors.joining("|", "^(", ")$"));
    return "merge(" + SqlText.string(database) + ", " + SqlText.string(names) + ")";
  }
}
