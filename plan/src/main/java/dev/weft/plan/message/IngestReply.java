package dev.weft.plan.message;

import java.util.List;
import java.util.Map;

/** What a node answers about an INSERT or a change. */
public sealed interface IngestReply extends Reply {
  /**
   * @param rows how many rows the node's task gave
   * @param staged for each table's id, how many rows each node has taken, by its name
   */
  record Written(long rows, Map<Long, Map<String, Long>> staged, List<QueryReply.TaskReport> tasks)
      implements IngestReply {}

  /**
   * @param sealed whether a change of the table is about to commit, so that the insert is not
   *     prepared, and must ask again
   * @param shared the buckets whose rows are in the object store
   */
  record Prepared(boolean sealed, long time, List<Integer> shared) implements IngestReply {}

  /**
   * @param matched the rows that meet a mutation's condition
   * @param changed those of them that it deletes or gives another value
   * @param buckets those of which the node has made a copy to alter
   */
  record Copied(long matched, long changed, List<Integer> buckets) implements IngestReply {}

  /**
   * @param blocks each in Native
   * @param whole false if more rows match than one reply holds
   */
  record Found(List<byte[]> blocks, boolean whole) implements IngestReply {}
}
