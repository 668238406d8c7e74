package dev.weft.plan.message;

import java.util.List;
import java.util.Map;

/** What a node answers about an INSERT. */
public sealed interface IngestReply extends Reply {
  /**
   * @param rows how many rows the node's task gave
   * @param staged how many of them each node has taken, by its name
   */
  record Written(long rows, Map<String, Long> staged, List<QueryReply.TaskReport> tasks)
      implements IngestReply {}

  /**
   * @param shared the buckets whose staged rows are in the object store
   */
  record Prepared(long time, List<Integer> shared) implements IngestReply {}
}
