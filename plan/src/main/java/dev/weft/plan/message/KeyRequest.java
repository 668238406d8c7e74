package dev.weft.plan.message;

import java.util.List;

/**
 * How a write to a table with unique keys finds and removes rows. Its sender has the table's turn,
 * so no other write commits meanwhile.
 */
public sealed interface KeyRequest<R extends Reply> extends Request<R> {
  /**
   * Some rows of some buckets.
   *
   * @param key ClickHouse's SQL for a value or a tuple that must be among the keys; empty if the
   *     condition is all
   * @param keys one Native block
   */
  record Search(List<Integer> buckets, String condition, String key, byte[] keys) {
    public Search(List<Integer> buckets, String condition) {
      this(buckets, condition, "", new byte[0]);
    }

    /** The whole condition, given a table that holds the keys. */
    public String where(String keyTable) {
      return key.isEmpty()
          ? condition
          : "(%s) AND (%s) IN (SELECT * FROM %s)".formatted(condition, key, keyTable);
    }
  }

  /**
   * Reads rows as they would be if an insert committed now. Its staged rows must be on disk.
   *
   * @param columns a select list, which is computed for each bucket apart
   * @param mostRows how many to read of one bucket at the most
   */
  record Find(
      String insert,
      long tableId,
      long catalogVersion,
      List<Search> searches,
      String columns,
      long mostRows)
      implements KeyRequest<IngestReply.Found> {}

  /**
   * Has an insert delete rows as it commits, whether they are the table's or its own. Its staged
   * rows must be on disk.
   */
  record Remove(String insert, long tableId, long catalogVersion, List<Search> searches)
      implements KeyRequest<Reply.Done> {}
}
